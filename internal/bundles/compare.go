package bundles

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
)

const tolerance = 1e-9

// facts are what a cell or an item states, by name: numbers as float64, and texts.
type facts map[string]any

// compare returns a line for each fact of s that the repeated run does not give.
func (s *storedRun) compare(repeated *storedRun) ([]string, error) {
	again := map[string]results.Cell{}
	for _, cell := range repeated.summary.Cells {
		again[cell.Name()] = cell
	}
	var lines []string
	for _, stored := range s.summary.Cells {
		cell, ok := again[stored.Name()]
		if !ok {
			lines = append(lines, stored.Name()+": the config does not make this cell, or makes it once only")
			continue
		}
		delete(again, stored.Name())
		found := cellFacts(stored).differences(cellFacts(cell))
		if cell.Incomplete != "" && len(found) > 0 {
			found[0] += " (" + cell.Incomplete + ")"
		}
		for _, records := range []func(*storedRun, string) iter.Seq2[record, error]{(*storedRun).items, (*storedRun).hits} {
			line, err := firstDifference(records(s, stored.ID), records(repeated, cell.ID))
			if err != nil {
				return nil, err
			} else if line != "" {
				found = append(found, line)
			}
		}
		for _, line := range found {
			lines = append(lines, stored.Name()+": "+line)
		}
	}
	return lines, nil
}

func cellFacts(cell results.Cell) facts {
	all := facts{
		"n": float64(cell.N), "failed": float64(cell.Failed), "items": float64(cell.Items), "limit": float64(cell.Limit),
		"input tokens": float64(cell.Usage.InputTokens), "output tokens": float64(cell.Usage.OutputTokens), "cost": cell.Usage.Cost,
	}
	for name, value := range cell.Params {
		all["setting "+name] = results.Axis{Value: value}.Text()
	}
	for status, n := range cell.Statuses {
		if name, answered := failure(status); answered {
			all["count of "+name] = float64(n)
		}
	}
	for name, n := range cell.Counts {
		all["count of "+name] = float64(n)
	}
	for name, estimate := range cell.Metrics {
		all[name], all[name+" n"], all[name+" signature"] = estimate.Value, float64(estimate.N), estimate.Signature
		all[name+" interval, low end"], all[name+" interval, high end"] = estimate.CI95[0], estimate.CI95[1]
		if estimate.Ties != nil {
			all[name+" worst tie order"], all[name+" best tie order"] = estimate.Ties[0], estimate.Ties[1]
		}
	}
	return all
}

// failure gives one name to the statuses of an item that got no reply, since a
// repeat knows only that the reply is missing.
func failure(status string) (name string, answered bool) {
	if slices.Contains([]models.Status{models.Errored, models.Stopped, models.NotCached}, models.Status(status)) {
		return "no reply", false
	}
	return status, true
}

// differences compares stored facts with the repeat's, which may be more, as a
// later version's could.
func (f facts) differences(repeated facts) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		before, isNumber := f[name].(float64)
		after, _ := repeated[name].(float64)
		switch value, ok := repeated[name]; {
		case !ok:
			lines = append(lines, fmt.Sprintf("%s was %v, and is now absent", name, f[name]))
		case isNumber && !(math.Abs(after-before) <= tolerance): // so that NaN differs
			lines = append(lines, fmt.Sprintf("%s was %v, and is now %v", name, before, after))
		case !isNumber && value != f[name]:
			lines = append(lines, fmt.Sprintf("%s was %.60q, and is now %.60q", name, f[name], value))
		}
	}
	return lines
}
