package view

import (
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// HasFolds reports whether an estimate comes from a cross-validation.
func HasFolds(e metrics.Estimate) bool { return len(e.Folds) > 0 && e.SD != nil }

// FoldSpread returns the mean of the folds' scores and their standard deviation.
func FoldSpread(e metrics.Estimate) (mean, deviation float64, ok bool) {
	if !HasFolds(e) {
		return 0, 0, false
	}
	for _, value := range e.Folds {
		mean += value
	}
	return mean / float64(len(e.Folds)), *e.SD, true
}

// overFolds returns the cell as papers report it under cross-validation: with the
// mean of the folds' scores, which can be far from a pooled macro-F1. The interval
// moves with the score.
func overFolds(cell *results.Cell, metric string) *results.Cell {
	e := cell.Metrics[metric]
	mean, _, ok := FoldSpread(e)
	if !ok {
		return cell
	}
	shift := mean - e.Value
	e.Value, e.CI95 = mean, [2]float64{max(0, e.CI95[0]+shift), min(1, e.CI95[1]+shift)}
	moved := *cell
	moved.Metrics = map[string]metrics.Estimate{metric: e}
	return &moved
}
