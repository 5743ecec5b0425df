package experiments

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/internal/rehearsal"
	"github.com/claimgrid/claimgrid/results"
)

// PayOnlyFor lets a cell pay for the calls of just the items with these ids. Its other
// items are answered from the cache or are not cached, as in an offline run.
func (e *Experiment) PayOnlyFor(cell *results.Cell, ids []string) {
	if e.payable == nil {
		e.payable = map[*job]map[string]bool{}
	}
	j := e.jobWith(cell)
	e.payable[j] = map[string]bool{}
	for _, id := range ids {
		e.payable[j][id] = true
	}
}

// PaysInPart reports whether PayOnlyFor was called for a cell, or for another output of its system.
func (e *Experiment) PaysInPart(cell results.Cell) bool { return e.payable[e.jobWith(&cell)] != nil }

func (e *Experiment) jobWith(cell *results.Cell) *job {
	for _, j := range e.jobs {
		if slices.ContainsFunc(j.cells, func(c results.Cell) bool { return c.Name() == cell.Name() }) {
			return j
		}
	}
	return nil
}

// sparing returns the sink of a pass, changed so that it keeps to PayOnlyFor.
func (e *Experiment) sparing(p *pass, whole sink[[]scored]) sink[[]scored] {
	if e.payable[p.job] == nil {
		return whole
	}
	return sparingSink{whole, p, e.payable[p.job]}
}

type sparingSink struct {
	sink[[]scored]
	pass    *pass
	payable map[string]bool
}

func (s sparingSink) work(ctx context.Context, i int) ([]scored, error) {
	if !s.payable[s.pass.items[i].Input.ID] {
		ctx = rehearsal.Begin(ctx) // which withholds the item's own calls
	}
	return s.sink.work(ctx, i)
}
