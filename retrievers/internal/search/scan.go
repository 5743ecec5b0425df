package search

import (
	"math"
	"sync"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A step adds one query term to the scores.
type step struct {
	*table
	reach float64     // the most that it and the later steps can add
	runs  []index.Run // those still to come

	// These are for the current segment.
	here       []index.Posting
	scoresHere []float64
}

// A scan is the state of one search. It goes segment by segment, and within a
// segment term by term.
type scan struct {
	index *index.Index
	top   top

	steps []step
	rare  int     // how many steps come before the last ones, whose terms are all frequent
	base  float64 // what every document is paid for the terms that it lacks

	norms     []float64 // for a cosine
	queryNorm float64

	// These are for the current segment. Only the sums of the documents in question
	// are set before terms are added to them. The others hold anything.
	first      int
	added      int // how many steps are in the sums
	sums       *[index.SegmentSize]float64
	candidates []scored
}

var scans = sync.Pool{New: func() any {
	return &scan{sums: new([index.SegmentSize]float64), candidates: make([]scored, 0, index.SegmentSize+1)}
}}

// newScan returns a scan without steps, which the caller must release.
func newScan(x *index.Index, limit int, norms []float64) *scan {
	s := scans.Get().(*scan)
	s.index, s.base, s.norms = x, 0, norms
	s.top.start(x, limit)
	return s
}

func (s *scan) release() {
	clear(s.steps)
	s.index, s.top.index, s.norms, s.steps = nil, nil, nil, s.steps[:0]
	scans.Put(s)
}

// searchAll is MaxScore (Turtle and Flood, 1995), a segment at a time. A document can reach the top only if it has
// the term of one of the first, essential steps. The last steps are looked up for the best of those documents only.
func (s *scan) searchAll() {
	for segment := 0; segment*s.index.SegmentSize < s.index.Len(); segment++ {
		s.enter(segment)
		essential, postings := s.essential()
		if postings == 0 {
			continue
		}
		s.zero(essential, postings)
		s.added = 0

		// Nothing can be skipped before the top is full, so the documents with the rarest terms fill it first.
		seeds, documents := s.seeds()
		s.offer(0, seeds, documents)
		if seeds > 0 {
			essential, postings = s.essential()
		}
		s.offer(seeds, len(essential), postings)
	}
}

// offer scores the documents, at most so many, that hold the terms of the steps from first up to end.
// Those with the rarest terms are likely to be good. They go first, and may leave no room for the rest.
func (s *scan) offer(first, end, documents int) {
	if first >= end {
		return
	}
	added := s.toAdd(max(s.added, end), documents)
	s.add(s.steps[s.added:added])
	s.added = added
	remaining := s.steps[added:]
	for i := first; i < end && !(s.steps[i].reach < s.needed(nil)); i++ {
		s.take(s.steps[i].here, s.needed(remaining))
		if len(s.candidates) >= s.top.limit {
			s.finish(remaining)
		}
	}
	s.finish(remaining)
}

// unscored is the bits of −0. Adding any score to it gives that score, so a sum that is still −0 has met no term.
const unscored = 1 << 63

// searchAmong scores some documents, which are distinct and in ascending order.
func (s *scan) searchAmong(documents []int) {
	for size := s.index.SegmentSize; len(documents) > 0; {
		s.enter(documents[0] / size)
		n := 0
		for ; n < len(documents) && documents[n] < s.first+size; n++ {
			s.sums[documents[n]-s.first] = math.Float64frombits(unscored)
		}
		added := s.toAdd(0, n)
		s.add(s.steps[:added])
		for _, document := range documents[:n] {
			s.candidates = append(s.candidates, scored{s.sums[document-s.first], document})
		}
		s.finish(s.steps[added:])
		documents = documents[n:]
	}
}

// enter moves each step on to a segment.
func (s *scan) enter(segment int) {
	s.first = segment * s.index.SegmentSize
	for i := range s.steps {
		step := &s.steps[i]
		for len(step.runs) > 0 && int(step.runs[0].Segment) < segment {
			step.runs = step.runs[1:]
		}
		step.here = nil
		if len(step.runs) > 0 && int(step.runs[0].Segment) == segment {
			run := step.runs[0]
			step.here, step.scoresHere = step.postings.All[run.Start:run.End], step.scores[run.FirstShape:]
		}
	}
}

// zero sets the sums of the documents that hold the steps' terms, one by one if they are few.
func (s *scan) zero(steps []step, postings int) {
	sums := s.sums
	if size := min(s.index.SegmentSize, s.index.Len()-s.first); postings > size/8 {
		clear(sums[:size])
		return
	}
	for i := range steps {
		for _, posting := range steps[i].here {
			sums[posting.Document%index.SegmentSize] = 0
		}
	}
}

// add adds each step's scores to the sums of the documents that hold its term. The remainder spares a check of the bounds.
func (s *scan) add(steps []step) {
	sums := s.sums
	for i := range steps {
		scores := steps[i].scoresHere
		for _, posting := range steps[i].here {
			sums[posting.Document%index.SegmentSize] += scores[posting.Shape]
		}
	}
}

// take makes candidates of the documents whose sum is needed or more. It leaves NaN in their place, so each is taken once.
// To spare a branch that cannot be predicted, each is written to the candidates, and then kept there or not.
func (s *scan) take(postings []index.Posting, needed float64) {
	sums, first, taken := s.sums, s.first, math.NaN()
	candidates, n := s.candidates[:cap(s.candidates)], len(s.candidates)
	for _, posting := range postings {
		document := posting.Document % index.SegmentSize
		sum := sums[document]
		sums[document] = taken
		candidates[n] = scored{sum, first + int(document)}
		if sum >= needed {
			n++
		}
	}
	s.candidates = candidates[:n]
}

// finish looks up the remaining steps for the candidates, and offers them to the top.
func (s *scan) finish(remaining []step) {
	candidates := s.candidates
	s.candidates = candidates[:0]
	for i := 0; i < len(remaining) && len(candidates) > 0; i++ {
		remaining[i].lookUp(candidates)
		candidates = keepAbove(candidates, s.needed(remaining[i+1:]))
	}
	for i := range candidates {
		c := &candidates[i]
		switch {
		case math.Float64bits(c.score) == unscored:
			c.score = math.NaN() // so that the top drops it
		case s.norms == nil:
			c.score += s.base
		default:
			c.score = min(1, c.score/(s.queryNorm*s.norms[c.document]))
		}
	}
	s.top.add(candidates)
}

// lookUp adds the step's scores to the candidates that hold its term.
func (s *step) lookUp(candidates []scored) {
	bitmap, all, scores := s.postings.Bitmap(), s.postings.All, s.scoresHere
	for i := range candidates {
		if place, found := bitmap.Find(uint32(candidates[i].document)); found {
			candidates[i].score += scores[all[place].Shape]
		}
	}
}
