package search

import (
	"math"
	"sync"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A term is frequent if it is in one document of this many. Frequent terms
// hold most of a query's postings and decide little, so they are the ones to
// skip. They are also few enough for each to have a column.
const frequentShare = 16

// A column gives a frequent term's shape in any document, in one step.
type column struct {
	shapes   []uint16      // by document: 0 if the term is absent, else 1 + a place in distinct
	distinct []index.Shape // of the term's postings
}

// A table is a column with one model's scores.
type table struct {
	shapes []uint16
	scores []float64

	// These bounds include 0, for an absent term. They are found by scoring
	// each shape that the term has, so they hold for any model, even one
	// whose scores are negative or fall as the count rises.
	highest, magnitude float64
}

// planPruning gives tables to the last steps, as far as their terms are frequent.
func (r *Ranker) planPruning(s *scan) {
	s.rare = len(s.steps)
	if r.model.Cosine { // a score is then not a sum that tables could bound
		return
	}
	var reach, magnitude float64
	for ; s.rare > 0; s.rare-- {
		step := &s.steps[s.rare-1]
		if step.table = r.table(step); step.table == nil {
			return
		}
		reach += step.table.highest
		magnitude += step.table.magnitude
		step.reach = reach + float64(slack*magnitude)
	}
}

// slack widens a bound by far more than rounding can move a sum.
const slack = 1e-9

// needed returns the least sum that a document must have to reach the top, if
// the steps that remain can add at most reach.
func (s *scan) needed(reach float64) float64 {
	return s.top.floor - float64(slack*(math.Abs(s.top.floor)+math.Abs(s.base))) - s.base - reach
}

// skippable returns the first of the steps whose postings can go unread, and
// the sum that a document needs from the steps before it.
//
// It is safe to skip steps while they cannot supply all that is needed. It
// pays only while they cannot supply most of it, since otherwise nearly every
// document stays hopeful, and a look-up costs more than a posting.
func (s *scan) skippable() (first int, bar float64) {
	if s.norms != nil {
		return len(s.steps), math.Inf(-1)
	}
	for first = s.rare; first < len(s.steps); first++ {
		if reach := s.steps[first].reach; reach < 0.5*s.needed(0) {
			return first, s.needed(reach)
		}
	}
	return first, s.needed(0)
}

// table returns nil unless the step's term is frequent.
func (r *Ranker) table(step *step) *table {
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
	t := &table{shapes: column.shapes, scores: make([]float64, 1+len(column.distinct))}
	for i, shape := range column.distinct {
		score := step.score(shape)
		t.scores[1+i], t.highest, t.magnitude = score, max(t.highest, score), max(t.magnitude, math.Abs(score))
	}
	key := step.term
	key.text = x.Term(key.number) // not a part of the query, which would then be kept
	r.tables.Store(key, t)
	return t
}

// column builds a term's column on first use. It returns nil if the term has
// more shapes than a column can number.
func (c *Collection) column(term uint32) *column {
	build, _ := c.columns.LoadOrStore(term, sync.OnceValue(func() *column { return newColumn(c.Index, term) }))
	return build.(func() *column)()
}

func newColumn(x *index.Index, term uint32) *column {
	c := &column{shapes: make([]uint16, x.Len())}
	numbers := map[index.Shape]uint16{}
	for i := range x.Segments {
		segment := &x.Segments[i]
		var number uint16
		for _, word := range segment.Postings(term) {
			if word < index.ShapeFlag {
				c.shapes[segment.First+int(word)] = number
				continue
			}
			shape := segment.Shapes[word-index.ShapeFlag]
			if number = numbers[shape]; number == 0 {
				if len(c.distinct) == math.MaxUint16 {
					return nil
				}
				c.distinct = append(c.distinct, shape)
				number = uint16(len(c.distinct))
				numbers[shape] = number
			}
		}
	}
	return c
}
