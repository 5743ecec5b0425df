package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// A Verdict says whether a run reproduces a published figure. The measured interval has no part in it.
type Verdict string

// The verdicts.
const (
	Matches       Verdict = "matches"
	Differs       Verdict = "differs"
	NotComparable Verdict = "not comparable"
)

// Why a figure is not comparable, unless its config gives a reason.
const (
	NotRun         = "not run"
	OtherSplit     = "another split"
	NotScored      = "not scored"
	CutByLimit     = "cut by --limit"
	Incomplete     = "unrun items"
	FailedItems    = "failed items"
	FewerLanguages = "fewer languages"
	Deduplicated   = "merged duplicates"
)

// A Figure is a published score with what the run measured for it.
type Figure struct {
	results.Figure
	Parts    Cells         // the cells that measure it: one, or one for each language
	Measured *results.Cell // that cell or their mean; nil if there is no score
	Reason   string        // why the two are not comparable; empty if they are
}

// Figures returns the published figures whose metric and cells are shown. Under a
// filter, one that no cell measures is left out, since no term can be tried on it.
func Figures(v *View) []Figure {
	byID := map[string]*results.Cell{}
	cells, _ := AverageRepeats(v.Cells) // even if the tables show each repeat
	for _, cell := range cells {
		byID[cell.ID] = cell
	}
	filtered := len(v.Chosen) < len(v.Summary.Cells)
	var figures []Figure
	for _, published := range v.Summary.Published {
		f := Figure{Figure: published}
		for _, id := range published.Cells {
			f.Parts = append(f.Parts, byID[id])
		}
		hiddenMetric := slices.Contains(v.Summary.Metrics, f.Metric) && !slices.Contains(v.Metrics, f.Metric)
		if hiddenMetric || slices.Contains(f.Parts, nil) || f.Parts == nil && filtered {
			continue
		}
		if f.Parts != nil {
			f.Measured = measure(f.Parts, f.Metric)
		}
		f.Reason = f.obstacle(v)
		figures = append(figures, f)
	}
	return figures
}

// measure returns a cell with the score that a paper would report for the parts, or nil if they have none.
func measure(parts Cells, metric string) *results.Cell {
	if !parts.HaveScores(metric) {
		return nil
	}
	reported := make(Cells, len(parts))
	for i, cell := range parts {
		reported[i] = overFolds(cell, metric)
	}
	if len(reported) == 1 {
		return reported[0]
	}
	return meanOf(reported)
}

// obstacle returns the first reason not to compare the figure with its score, or "" if there is none.
func (f Figure) obstacle(v *View) string {
	switch {
	case f.Parts == nil && !v.Chosen.Any(func(cell *results.Cell) bool { return cell.Split == f.Split }):
		return OtherSplit
	case f.Parts == nil && f.Incomparable != results.SeveralCells:
		return NotRun
	case f.Incomparable != "":
		return f.Incomparable
	case f.Parts.Any(IsIncomplete):
		return Incomplete
	case f.Measured == nil:
		return NotScored
	case f.Parts.Any(MergesDuplicates):
		return Deduplicated
	case f.Parts.Any(mayBeCut):
		return CutByLimit
	case f.Parts.Any(HasFailures):
		return FailedItems
	case slices.ContainsFunc(v.Summary.Published, f.lacksLanguageOf):
		return FewerLanguages
	case f.Items > 0 && f.Estimate().N != f.Items:
		return fmt.Sprintf("other data, with %d items for %d", f.Estimate().N, f.Items)
	}
	return ""
}

// Allowed returns how far a score may lie from the figure and match: its tolerance, or else half a unit of its last digit.
func (f Figure) Allowed() float64 { return cmp.Or(f.Tolerance, math.Pow10(-f.Digits)/2) }

// Difference returns the measured score less the published one.
func (f Figure) Difference() float64 { return f.Estimate().Value - f.Value }

// Verdict compares the figure with the measured score.
func (f Figure) Verdict() Verdict {
	const roundingError = 1e-14 // so that a score just at the tolerance matches
	switch {
	case !f.IsCompared():
		return NotComparable
	case math.Abs(f.Difference()) <= f.Allowed()+roundingError:
		return Matches
	}
	return Differs
}

// mayBeCut reports whether --limit may have left out items. It did not if the split is known to be shorter.
func mayBeCut(cell *results.Cell) bool {
	return cell.Limit > 0 && (cell.Items >= cell.Limit || cell.Prepared != "")
}

// lacksLanguageOf reports whether f is a mean, and the other figure is for a
// language that the source averaged and the run did not.
func (f Figure) lacksLanguageOf(other results.Figure) bool {
	return other.Source == f.Source && other.Split == f.Split && strings.HasPrefix(other.Dataset, f.Dataset+"/") &&
		!f.Parts.Any(func(cell *results.Cell) bool { return cell.Dataset == other.Dataset })
}

// Estimate returns the measured score. It has no items if nothing measures the figure.
func (f Figure) Estimate() metrics.Estimate {
	if f.Measured == nil {
		return metrics.Estimate{}
	}
	return f.Measured.Metrics[f.Metric]
}

// IsCompared reports whether the figure could be compared with the measured score.
func (f Figure) IsCompared() bool { return f.Reason == "" }
