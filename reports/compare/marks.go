package compare

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// A CellTest is the test of one cell of a view against its reference. Either may be a mean over languages.
type CellTest struct {
	Cell, Reference *results.Cell
	Findings        map[string]*Finding // by metric
	Undefined       []string            // the metrics that were not tested because this program does not define them
	Err             error               // the first reason why any other metric that both have was not tested
}

// TestView makes the tests behind the significance marks of the results in dir. They are those
// of Compare with its defaults, on the scores as they are stored. Incomplete cells are not tested.
// It calls read at most once for a cell, and for several cells at a time.
func TestView(ctx context.Context, v *view.View, dir string, read ReadFunc, definitions []metrics.Definition) ([]CellTest, error) {
	run, isReference := &Run{dir, v.Summary, read}, referenceRule(v)
	systemOf, cellOf := map[*results.Cell]*system{}, map[*system]*results.Cell{}
	var families []*family
	for _, g := range v.WithMeans {
		var systems []*system
		for _, cell := range g.Cells {
			s := &system{run: run, cells: view.Cells{cell}, repeats: v.Repeats[cell]}
			if g.Languages > 0 {
				var members []*system
				for _, part := range v.Parts[cell] {
					members = append(members, systemOf[part])
				}
				s = meanOf(members)
			}
			systemOf[cell], cellOf[s] = s, cell
			systems = append(systems, s)
		}
		pairs := slices.DeleteFunc(pairWithReferences(systems, where(systems, isReference)), func(p *pair) bool {
			cell := cellOf[p.system]
			return !view.IsScored(cell) || view.IsIncomplete(cell) || view.IsIncomplete(cellOf[p.reference])
		})
		families = append(families, &family{pairs: pairs})
	}
	options := Options{Definitions: definitions, Test: metrics.Test{Seed: v.Summary.Seed}, Alpha: DefaultAlpha}
	if err := testFamilies(ctx, families, v.Metrics, options); err != nil {
		return nil, err
	}
	var tests []CellTest
	for _, f := range families {
		for _, p := range f.pairs {
			tests = append(tests, CellTest{cellOf[p.system], cellOf[p.reference], p.findings, p.undefined, p.err})
		}
	}
	return tests, nil
}

// referenceRule returns a function that says whether a system is a reference. The references are the cells
// that "against" matches or, if it has no terms, the cells with the same label as the view's first system.
// A dataset that lacks such a cell is not tested, because one note names the reference for the whole table.
func referenceRule(v *view.View) func(*system) bool {
	systems := v.Cells.Where(view.IsSystem)
	return func(s *system) bool {
		switch {
		case v.Against.None || len(systems) == 0:
			return false
		case len(v.Against.Terms) > 0:
			return v.Against.Terms.Matches(s.cell())
		}
		return s.cell().Label() == systems[0].Label()
	}
}
