package search

import (
	"math"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// A step adds one query term to the scores.
type step struct {
	term   queryTerm
	scorer weighting.Scorer
	absent float64 // what scan.base holds for the term

	// A step with a table can be left until last and done document by
	// document. Reach is then the most that it and the later steps can add.
	table *table
	reach float64
}

// score is never −0, which stands for no score.
func (s *step) score(shape index.Shape) float64 {
	return s.scorer(float64(shape.Count), float64(shape.Length)) + (0 - s.absent)
}

// unscored is the bits of −0. Adding it changes no sum, and adding any score to
// it gives that score, so a sum that is still −0 has met no term.
const unscored = 1 << 63

// A scan is the state of one search. It goes segment by segment, and within a
// segment term by term.
type scan struct {
	index *index.Index
	top   top

	steps []step
	rare  int     // how many steps come before those with tables
	base  float64 // what every document is paid for the terms that it lacks

	norms     []float64 // for a cosine
	queryNorm float64

	// These are for the current segment. Between segments they are all zero.
	sums       []float64
	read       [][]uint16 // the postings that went into sums
	matches    []uint16   // the documents to finish, each once
	seen       []uint8    // 1 for each of matches
	candidates []candidate
}

func newScan(x *index.Index) *scan {
	size := 0
	for _, segment := range x.Segments {
		size = max(size, segment.Size)
	}
	return &scan{
		index: x, top: top{index: x}, sums: make([]float64, size), seen: make([]uint8, size),
		matches: make([]uint16, 0, size+1), candidates: make([]candidate, size),
	}
}

func (s *scan) start(limit int, norms []float64) {
	s.steps, s.base, s.norms = s.steps[:0], 0, norms
	s.top.start(limit)
}

// searchAll is MaxScore (Turtle and Flood, 1995), a segment at a time. When
// the last steps cannot lift a document into the top on their own, their
// postings go unread, and they are looked up for the candidates only.
func (s *scan) searchAll() {
	for i := range s.index.Segments {
		segment := &s.index.Segments[i]
		penalty := s.admitExempt(i)
		done, finished := 0, 0
		if !s.top.full() {
			// Nothing can be skipped before the top is full. Exempt documents,
			// and those with the rarest terms, are likely to be good and go first.
			seeds := len(s.matches) + 2*s.top.limit
			s.accumulate(segment, s.steps[:s.rare], math.Inf(-1))
			done, finished = s.rare, min(len(s.matches), seeds)
			s.finish(segment, s.matches[:finished], s.steps[done:])
		}
		skipped, bar := s.skippable(penalty)
		s.accumulate(segment, s.steps[done:skipped], bar)
		s.finish(segment, s.matches[finished:], s.steps[skipped:])
		s.reset()
	}
}

// searchAmong scores some documents, which are in ascending order.
func (s *scan) searchAmong(documents []int) {
	for i := range s.index.Segments {
		segment := &s.index.Segments[i]
		end := segment.First + segment.Size
		if len(documents) == 0 || documents[0] >= end {
			continue
		}
		s.accumulate(segment, s.steps, math.Inf(-1))
		var matches []uint16
		for ; len(documents) > 0 && documents[0] < end; documents = documents[1:] {
			if document := documents[0] - segment.First; s.seen[document] == 1 {
				matches = append(matches, uint16(document))
			}
		}
		s.finish(segment, matches, nil)
		s.reset()
	}
}

// accumulate adds each step's score to the sums of the documents that hold its
// term. A document joins the matches when its sum is bar or more.
func (s *scan) accumulate(segment *index.Segment, steps []step, bar float64) {
	for i := range steps {
		postings := segment.Postings(steps[i].term.number)
		s.read = append(s.read, postings)
		for len(postings) > 0 {
			score := steps[i].score(segment.Shapes[postings[0]-index.ShapeFlag])
			postings = s.addToGroup(postings[1:], score, bar)
		}
	}
}

// addToGroup adds a score to the documents at the start of postings, and
// returns the rest. It is the inner loop. To spare it a branch that cannot be
// predicted, a document is written to matches, and kept there only if it is new.
func (s *scan) addToGroup(postings []uint16, score, bar float64) []uint16 {
	sums, seen := s.sums, s.seen[:len(s.sums)]
	matches, n := s.matches[:cap(s.matches)], len(s.matches)
	i := 0
	for ; i < len(postings) && postings[i] < index.ShapeFlag; i++ {
		document := postings[i]
		sum := sums[document] + score
		sums[document] = sum
		if sum >= bar {
			matches[n] = document
			n += 1 - int(seen[document])
			seen[document] = 1
		}
	}
	s.matches = s.matches[:n]
	return postings[i:]
}

// reset zeroes the sums, one by one if few were touched.
func (s *scan) reset() {
	touched := 0
	for _, postings := range s.read {
		touched += len(postings)
	}
	if touched > len(s.sums)/16 {
		clear(s.sums)
		clear(s.seen)
		s.read = s.read[:0]
	}
	for _, postings := range s.read {
		for _, word := range postings {
			if word < index.ShapeFlag {
				s.sums[word], s.seen[word] = 0, 0
			}
		}
	}
	s.read, s.matches = s.read[:0], s.matches[:0]
}
