package search

import "math"

// A term is frequent if it is in one document of this many. Frequent terms
// hold most of a query's postings and decide little, so they are the ones to
// look up. They are also few enough for each to have a bitmap.
const frequentShare = 16

// lookUpCost is how many postings can be added in the time of one look-up.
const lookUpCost = 8

// slack widens a bound by far more than rounding can move a sum.
const slack = 1e-9

// bound sets each step's reach, once the scan has them all.
func (s *scan) bound() {
	var reach, magnitude float64
	s.rare = len(s.steps)
	for i := len(s.steps) - 1; i >= 0; i-- {
		step := &s.steps[i]
		reach += max(0, step.highest)
		magnitude += step.magnitude
		step.reach = reach + float64(slack*magnitude)
		if s.rare == i+1 && len(step.postings.All) >= s.index.Len()/frequentShare {
			s.rare = i
		}
	}
}

// needed returns the least sum from which the remaining steps could take a
// document into the top.
func (s *scan) needed(remaining []step) float64 {
	if s.norms != nil { // a cosine is not a sum that could be bounded
		return math.Inf(-1)
	}
	needed := s.top.floor - float64(slack*(math.Abs(s.top.floor)+math.Abs(s.base))) - s.base
	if len(remaining) > 0 {
		needed -= remaining[0].reach
	}
	return needed
}

// essential returns the first steps, without whose terms no document can reach the top, and their postings in the segment.
func (s *scan) essential() (steps []step, postings int) {
	n, needed := 0, s.needed(nil)
	for ; n < len(s.steps) && !(s.steps[n].reach < needed); n++ {
		postings += len(s.steps[n].here)
	}
	return s.steps[:n], postings
}

// seeds returns how many of the first steps are likely to fill the top, and their postings in the segment.
// It counts on twice the postings that are lacking, since a document may hold several of the terms.
func (s *scan) seeds() (steps, postings int) {
	for ; steps < len(s.steps) && postings < 2*(s.top.limit-len(s.top.kept)); steps++ {
		postings += len(s.steps[steps].here)
	}
	return steps, postings
}

// toAdd returns how many steps are to be added from their postings, which is at least so many. The rest are looked up.
//
// The larger the share of the needed sum that the rest can supply, the more of
// the documents in question stay candidates. Its square is a rough estimate of them.
func (s *scan) toAdd(least, documents int) int {
	added, needed := max(least, s.rare), s.needed(nil)
	for ; added < len(s.steps); added++ {
		share := 1.0
		if reach := s.steps[added].reach; reach < needed {
			share = reach / needed
		}
		if lookUpCost*share*share*float64(documents) < float64(len(s.steps[added].here)) {
			break
		}
	}
	return added
}
