package vector

import (
	"cmp"
	"math"
	"slices"
)

// A candidate is a row with an estimate of its score.
type candidate struct {
	row      uint32
	estimate float32
}

// A shortlist keeps every row that may be among the best limit.
//
// Let each estimate lie within e of its score, and let t be the limit-th best
// estimate. Then limit rows score at least t − e, and a row whose estimate is
// below t − 2e scores less than all of them. Such rows alone are dropped, so
// ties at the cut survive to be broken by id.
type shortlist struct {
	limit int
	slack float32 // 2e
	floor float32 // rows with a lower estimate are out
	rows  []candidate
	full  int // the length at which to prune next
}

func newShortlist(limit, dim int) shortlist {
	return shortlist{limit: limit, slack: 2 * estimateError(dim), floor: float32(math.Inf(-1)), full: 2 * limit}
}

// estimateError bounds the distance between a row's score and any float32
// evaluation of its dot product with a query, both being of unit length.
//
// With u = 2⁻²⁴, a dot product of d terms summed in any order errs by at most
// du/(1 − du) times the product of the lengths (Higham, Accuracy and Stability
// of Numerical Algorithms, section 3.1), which is under 2du while du < ½. The
// other 16u cover the lengths, each within u of 1, the rounding of the floor,
// underflow, and the score's own float64 error.
func estimateError(dim int) float32 {
	const u = 1.0 / (1 << 24)
	if dim >= 1<<23 {
		return float32(math.Inf(1))
	}
	return float32(2*dim+16) * u
}

func (s *shortlist) offer(c candidate) {
	if c.estimate < s.floor {
		return
	}
	s.rows = append(s.rows, c)
	if len(s.rows) >= s.full {
		s.prune()
	}
}

// prune raises the floor as far as the rows seen allow.
func (s *shortlist) prune() {
	if len(s.rows) < s.limit {
		return
	}
	slices.SortFunc(s.rows, func(a, b candidate) int { return cmp.Compare(b.estimate, a.estimate) })
	s.floor = s.rows[s.limit-1].estimate - s.slack
	for s.rows[len(s.rows)-1].estimate < s.floor {
		s.rows = s.rows[:len(s.rows)-1]
	}
	s.full = 2 * len(s.rows)
}
