package search

import (
	"math"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A candidate is a document of the current segment that may yet reach the top.
type candidate struct {
	sum      float64
	document uint16
}

// finish does the remaining steps for some documents, and offers them to the top.
func (s *scan) finish(segment *index.Segment, documents []uint16, remaining []step) {
	candidates := s.dropPenalised(segment, s.gather(documents, s.needed(remaining)), remaining)
	for j := range remaining {
		candidates = keepAbove(candidates, s.needed(remaining[j:]))
		remaining[j].table.addTo(candidates, segment)
	}
	for i := range candidates {
		h := &candidates[i]
		switch {
		case math.Float64bits(h.sum) == unscored:
			h.sum = math.NaN() // so that keepAbove drops it
		case s.norms == nil:
			h.sum += s.base
		default:
			h.sum = min(1, h.sum/(s.queryNorm*s.norms[segment.First+int(h.document)]))
		}
	}
	s.top.add(segment.First, keepAbove(candidates, s.top.floor))
}

// gather returns the documents whose sum is needed or more.
func (s *scan) gather(documents []uint16, needed float64) []candidate {
	candidates, sums, n := s.candidates, s.sums, 0
	for _, document := range documents {
		sum := sums[document]
		candidates[n] = candidate{sum, document}
		if sum >= needed {
			n++
		}
	}
	return candidates[:n]
}

// dropPenalised tries the last steps out of turn if they can only lower a sum,
// since they rule out the most documents. The sums are then put back.
func (s *scan) dropPenalised(segment *index.Segment, candidates []candidate, remaining []step) []candidate {
	j := len(remaining)
	for ; j > 0 && remaining[j-1].table.highest < 0; j-- {
		remaining[j-1].table.addTo(candidates, segment)
		candidates = keepAbove(candidates, s.needed(remaining))
	}
	if j < len(remaining) {
		for i := range candidates {
			candidates[i].sum = s.sums[candidates[i].document]
		}
	}
	return candidates
}

// keepAbove keeps the candidates whose sum is floor or more.
func keepAbove(candidates []candidate, floor float64) []candidate {
	n := 0
	for _, h := range candidates {
		candidates[n] = h
		if h.sum >= floor {
			n++
		}
	}
	return candidates[:n]
}

func (t *table) addTo(candidates []candidate, segment *index.Segment) {
	shapes, scores := t.shapes[segment.First:], t.scores
	for i := range candidates {
		candidates[i].sum += scores[shapes[candidates[i].document]]
	}
}
