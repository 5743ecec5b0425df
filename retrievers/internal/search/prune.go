package search

import (
	"math"
)

// A term is frequent if it is in one document of this many. Frequent terms
// hold most of a query's postings and decide little, so they are the ones to
// skip. They are also few enough for each to have a column.
const frequentShare = 16

// A table is a column with one model's scores.
type table struct {
	*column
	scores []float64 // by the numbers in shapes

	// These bounds are found by scoring each shape that the term has, so they
	// hold for any model, even one whose scores fall as the count rises.
	highest, magnitude float64
}

// planPruning gives tables to the last steps, as far as their terms are frequent. With keep, later queries reuse them.
func (r *Ranker) planPruning(s *scan, keep bool) {
	s.rare = len(s.steps)
	if r.model.Cosine { // a score is then not a sum that tables could bound
		return
	}
	var reach, magnitude float64
	for ; s.rare > 0; s.rare-- {
		step := &s.steps[s.rare-1]
		step.table = r.table(step, keep)
		if step.table == nil {
			return
		}
		reach += max(0, step.table.highest)
		magnitude += step.table.magnitude
		step.reach = reach + float64(slack*magnitude)
	}
}

// slack widens a bound by far more than rounding can move a sum.
const slack = 1e-9

// needed returns the least sum from which the remaining steps could take a
// document into the top.
func (s *scan) needed(remaining []step) float64 {
	if s.norms != nil {
		return math.Inf(-1)
	}
	needed := s.top.floor - float64(slack*(math.Abs(s.top.floor)+math.Abs(s.base))) - s.base
	if len(remaining) > 0 {
		needed -= remaining[0].reach
	}
	return needed
}

// admitExempt handles a last term that counts against nearly all documents,
// as under a negative idf. The few that lack it join the segment's matches at
// once. The rest then have a penalty to make up for, which it returns.
func (s *scan) admitExempt(segment int) (penalty float64) {
	if s.rare == len(s.steps) {
		return 0
	}
	last := s.steps[len(s.steps)-1].table
	if last.highest >= 0 || last.lacking == nil {
		return 0
	}
	exempt := last.lacking[segment]
	for _, document := range exempt {
		s.sums[document], s.seen[document] = math.Float64frombits(unscored), 1
	}
	s.matches, s.read = append(s.matches, exempt...), append(s.read, exempt)
	return -last.highest
}

// skippable returns the first of the steps whose postings are to go unread, and
// the sum that a document which is not exempt needs from the steps before it.
//
// It is safe to skip steps while they cannot supply all that is needed. It
// pays only while they supply a small part, since otherwise nearly every
// document stays a candidate, and a look-up costs more than a posting.
func (s *scan) skippable(penalty float64) (first int, bar float64) {
	for first = s.rare; first < len(s.steps); first++ {
		if s.steps[first].reach < 0.35*(s.needed(nil)+penalty) {
			return first, s.needed(s.steps[first:]) + penalty
		}
	}
	return first, s.needed(nil)
}

// table returns nil unless the step's term is frequent.
func (r *Ranker) table(step *step, keep bool) *table {
	x := r.pool.Index
	if int(x.Documents[step.term.number]) < x.Len()/frequentShare {
		return nil
	}
	if t, known := r.tables.Load(step.term); known {
		return t.(*table)
	}
	column := r.pool.column(step.term.number)
	if column == nil {
		return nil
	}
	t := &table{column: column, scores: make([]float64, 1+len(column.distinct)), highest: math.Inf(-1)}
	t.scores[0] = math.Float64frombits(unscored)
	for i, shape := range column.distinct {
		score := step.score(shape)
		t.scores[1+i], t.highest, t.magnitude = score, max(t.highest, score), max(t.magnitude, math.Abs(score))
	}
	if keep {
		key := step.term
		key.text = x.Term(key.number) // not a part of the query, which would then be kept
		r.tables.Store(key, t)
	}
	return t
}
