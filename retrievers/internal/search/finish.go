package search

import (
	"math"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A hopeful is a document of the current segment that may yet reach the top.
type hopeful struct {
	sum      float64
	document uint16
}

// finish does the remaining steps for some documents, and offers them to the top.
func (s *scan) finish(segment *index.Segment, documents []uint16, remaining []step) {
	hopefuls := s.dropPenalised(segment, s.gather(documents, s.needed(remaining)), remaining)
	for j := range remaining {
		hopefuls = keepAbove(hopefuls, s.needed(remaining[j:]))
		remaining[j].table.addTo(hopefuls, segment)
	}
	for i := range hopefuls {
		switch h := &hopefuls[i]; {
		case math.Float64bits(h.sum) == nothing:
			h.sum = math.NaN() // is above no floor
		case s.norms == nil:
			h.sum += s.base
		default:
			h.sum = min(1, h.sum/(s.queryNorm*s.norms[segment.First+int(h.document)]))
		}
	}
	s.top.add(segment.First, keepAbove(hopefuls, s.top.floor))
}

// gather returns the documents whose sum is needed or more.
func (s *scan) gather(documents []uint16, needed float64) []hopeful {
	hopefuls, sums, n := s.hopefuls, s.sums, 0
	for _, document := range documents {
		sum := sums[document]
		hopefuls[n] = hopeful{sum, document}
		if sum >= needed {
			n++
		}
	}
	return hopefuls[:n]
}

// dropPenalised tries the last steps out of turn if they can only lower a sum,
// since they rule out the most documents. The sums are then put back.
func (s *scan) dropPenalised(segment *index.Segment, hopefuls []hopeful, remaining []step) []hopeful {
	j := len(remaining)
	for ; j > 0 && remaining[j-1].table.highest < 0; j-- {
		remaining[j-1].table.addTo(hopefuls, segment)
		hopefuls = keepAbove(hopefuls, s.needed(remaining))
	}
	if j < len(remaining) {
		for i := range hopefuls {
			hopefuls[i].sum = s.sums[hopefuls[i].document]
		}
	}
	return hopefuls
}

// keepAbove keeps the hopefuls whose sum is floor or more.
func keepAbove(hopefuls []hopeful, floor float64) []hopeful {
	n := 0
	for _, h := range hopefuls {
		hopefuls[n] = h
		if h.sum >= floor {
			n++
		}
	}
	return hopefuls[:n]
}

func (t *table) addTo(hopefuls []hopeful, segment *index.Segment) {
	shapes, scores := t.shapes[segment.First:], t.scores
	for i := range hopefuls {
		hopefuls[i].sum += scores[shapes[hopefuls[i].document]]
	}
}
