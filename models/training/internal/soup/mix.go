// Package soup averages the weights of models (Wortsman et al., 2022).
package soup

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/training/internal/safetensors"
)

// chunk is how many bytes of each member are in memory at once.
const chunk = 256 << 10

// A mixer writes the weighted mean of its members, a chunk at a time.
type mixer struct {
	members []*safetensors.Folder
	weights []float64

	chunks [][]byte // one for each member
	sums   []float64
}

func newMixer(members []*safetensors.Folder, weights []float64) *mixer {
	m := &mixer{members: members, weights: weights, sums: make([]float64, chunk/2)}
	for range members {
		m.chunks = append(m.chunks, make([]byte, chunk))
	}
	return m
}

// writeFile writes the soup's counterpart of one of the first member's files.
func (m *mixer) writeFile(ctx context.Context, w io.Writer, file *safetensors.File) error {
	if _, err := w.Write(file.Header); err != nil {
		return err
	}
	for _, t := range file.Tensors {
		if err := m.writeTensor(ctx, w, t); err != nil {
			return err
		}
	}
	return nil
}

func (m *mixer) writeTensor(ctx context.Context, w io.Writer, t safetensors.Tensor) error {
	readers := make([]io.Reader, len(m.members))
	for i, member := range m.members {
		readers[i] = member.Tensors[t.Name].Reader()
	}
	float, isFloat := safetensors.FloatOf(t.Type)
	for left := t.Size(); left > 0 && ctx.Err() == nil; left -= chunk {
		for i, reader := range readers {
			m.chunks[i] = m.chunks[i][:min(left, chunk)]
			if _, err := io.ReadFull(reader, m.chunks[i]); err != nil {
				return fmt.Errorf("%s: tensor %q: %w", m.members[i].Dir, t.Name, err)
			}
		}
		if odd := slices.IndexFunc(m.chunks, func(c []byte) bool { return !bytes.Equal(c, m.chunks[0]) }); odd >= 0 {
			if !isFloat {
				return fault.Inputf("tensor %q is of type %s, which is not averaged, and its values differ between %s and %s",
					t.Name, t.Type, m.members[0].Dir, m.members[odd].Dir)
			}
			m.average(float)
		}
		if _, err := w.Write(m.chunks[0]); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// average leaves the mean of the chunks in the first. It sums in float64 and
// in the members' order, so a soup has the same bytes on any machine.
func (m *mixer) average(float safetensors.Float) {
	sums := m.sums[:len(m.chunks[0])/float.Width]
	clear(sums)
	for i, c := range m.chunks {
		if weight := m.weights[i]; weight != 0 { // 0 × ∞ is not 0
			for k := range sums {
				sums[k] += float64(weight * float.Get(c[k*float.Width:])) // the conversion forbids a fused multiply-add
			}
		}
	}
	for k, sum := range sums {
		float.Put(m.chunks[0][k*float.Width:], sum)
	}
}
