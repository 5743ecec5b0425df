package bundles

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/results"
)

const tolerance = 1e-9

// compare returns a line for each figure of s that the repeated run does not give.
func (s *storedRun) compare(repeated *storedRun) ([]string, error) {
	again := map[string]results.Cell{}
	for _, cell := range repeated.summary.Cells {
		again[cell.Name()] = cell
	}
	var lines []string
	for _, stored := range s.summary.Cells {
		cell, ok := again[stored.Name()]
		if !ok {
			lines = append(lines, stored.Name()+": the config does not make this cell")
			continue
		}
		found := differences(figures(stored), figures(cell))
		item, err := firstItemDifference(results.ItemsFS[itemScores](s.name, s.folder, stored.ID),
			results.ItemsFS[itemScores](repeated.name, repeated.folder, cell.ID))
		if err != nil {
			return nil, err
		}
		if cell.Incomplete != "" && len(found) > 0 {
			found[0] += " (" + cell.Incomplete + ")"
		}
		for _, line := range append(found, item...) {
			lines = append(lines, stored.Name()+": "+line)
		}
	}
	return lines, nil
}

// figures returns every number that a cell reports, by name.
func figures(cell results.Cell) map[string]float64 {
	all := map[string]float64{
		"n": float64(cell.N), "failed": float64(cell.Failed), "items": float64(cell.Items),
		"input tokens": float64(cell.Usage.InputTokens), "output tokens": float64(cell.Usage.OutputTokens), "cost": cell.Usage.Cost,
	}
	for name, n := range cell.Counts {
		all["count of "+name] = float64(n)
	}
	for name, estimate := range cell.Metrics {
		all[name], all[name+" n"] = estimate.Value, float64(estimate.N)
		all[name+" interval, low end"], all[name+" interval, high end"] = estimate.CI95[0], estimate.CI95[1]
		if estimate.Ties != nil {
			all[name+" worst tie order"], all[name+" best tie order"] = estimate.Ties[0], estimate.Ties[1]
		}
	}
	return all
}

// differences compares the stored figures. The repeat may have more, as a later
// version's could.
func differences(stored, repeated map[string]float64) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if value, ok := repeated[name]; !ok {
			lines = append(lines, fmt.Sprintf("%s was %v, and is now absent", name, stored[name]))
		} else if math.Abs(value-stored[name]) > tolerance {
			lines = append(lines, fmt.Sprintf("%s was %v, and is now %v", name, stored[name], value))
		}
	}
	return lines
}

type itemScores struct {
	ID     string
	Scores map[string]float64
}

// firstItemDifference returns one line for the first item whose scores differ, or none.
func firstItemDifference(stored, repeated iter.Seq2[itemScores, error]) ([]string, error) {
	next, stop := iter.Pull2(stored)
	defer stop()
	for item, err := range repeated {
		before, storedErr, _ := next()
		if err != nil {
			return nil, err
		} else if storedErr != nil {
			return nil, storedErr
		}
		if before.ID != item.ID {
			return []string{fmt.Sprintf("item %s is not in its place among the stored items", item.ID)}, nil
		}
		if lines := differences(before.Scores, item.Scores); len(lines) > 0 {
			return []string{fmt.Sprintf("item %s: %s", item.ID, lines[0])}, nil
		}
	}
	if extra, _, more := next(); more {
		return []string{fmt.Sprintf("the stored item %s is not in the data", extra.ID)}, nil
	}
	return nil, nil
}
