package experiments

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// scoreParts adds to a cell the scores of its slices and of its folds.
func (s *scorer) scoreParts(t *tally) {
	if s.seen != nil {
		t.cell.Slices = map[string]map[string]metrics.Estimate{}
		for _, name := range []string{results.GoldSeen, results.GoldUnseen} {
			part := t.sheet.Subset(func(i int) bool { return s.slice(i) == name }).Summarize(s.run.seed, s.run.resamples)
			if part.N > 0 {
				t.cell.Slices[name] = part.Estimates
			}
		}
	}
	for _, fold := range slices.Compact(slices.Sorted(slices.Values(s.folds))) {
		part := t.sheet.Subset(func(i int) bool { return s.folds[i] == fold }).Summarize(s.run.seed, 0)
		for name, own := range part.Estimates {
			pooled := t.cell.Metrics[name]
			if pooled.Folds = append(pooled.Folds, own.Value); len(pooled.Folds) > 1 {
				pooled.SD = new(stat.StdDev(pooled.Folds, nil))
			}
			t.cell.Metrics[name] = pooled
		}
	}
}
