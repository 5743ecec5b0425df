package results

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
)

// A summary may list the cells of several commands: of an earlier run and a later one, or of shards.
// This file has the rules that both cases share.

// SplitsOf returns the splits of some cells, each once.
func SplitsOf(cells []Cell) []string {
	var splits []string
	for _, cell := range cells {
		splits = lists.AppendNew(splits, cell.Split)
	}
	return splits
}

// CompareFiles orders files as a provenance lists them.
func CompareFiles(a, b File) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// CheckServed refuses uses in which one identity answered under two names.
func CheckServed(uses []ModelUse) error {
	first := map[string]string{}
	for _, use := range uses {
		for _, identity := range slices.Sorted(maps.Keys(use.Served)) {
			name := use.Served[identity]
			if other, seen := first[identity]; seen && other != name {
				return fault.Inputf("model %q answered some cells as %q and others as %q, so one table would mix two models. "+
					"Run the shards again on one of them, or list both in served_as if they are the same weights", use.Name, other, name)
			}
			first[identity] = name
		}
	}
	return nil
}

// SameAs reports whether two records are of one model. A model that has no key yet is known by its label.
func (m DerivedModel) SameAs(other DerivedModel) bool {
	return m.Key == other.Key && m.Deployment == other.Deployment && (m.Key != "" || m.Label() == other.Label())
}

// AddDerived adds a record to a list that has each model once.
func AddDerived(list []DerivedModel, record DerivedModel) []DerivedModel {
	i := slices.IndexFunc(list, record.SameAs)
	if i < 0 {
		return append(list, record)
	}
	list[i].Outcome = cmp.Or(list[i].Outcome, record.Outcome)
	list[i].Cells = lists.AppendNew(list[i].Cells, record.Cells...)
	return list
}

// FiguresFor returns a config's published figures for a run that has the given cells.
// A figure keeps its cells only if the run has them all.
func FiguresFor(figures []Figure, cells []Cell) []Figure {
	byID := map[string]*Cell{}
	for i := range cells {
		byID[cells[i].ID] = &cells[i]
	}
	var list []Figure
	for _, f := range figures {
		if len(f.Cells) == 0 || slices.ContainsFunc(f.Cells, func(id string) bool { return byID[id] == nil }) {
			f.Cells = nil
		} else {
			for name := range byID[f.Cells[0]].Metrics { // a label in a metric's name is spelled as its dataset does
				if strings.EqualFold(name, f.Metric) {
					f.Metric = name
				}
			}
		}
		list = append(list, f)
	}
	return list
}
