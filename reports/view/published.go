package view

import (
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// An Outcome says whether a published figure lies in the measured interval, or
// why the two cannot be compared.
type Outcome string

// The outcomes, as a table has them under the heading "Inside".
const (
	Inside         Outcome = "yes"
	Outside        Outcome = "no"
	NotRun         Outcome = "not run"
	NoGold         Outcome = "no gold"
	CutByLimit     Outcome = "cut by --limit"
	Incomplete     Outcome = "incomplete"
	FewerLanguages Outcome = "fewer languages"
	Deduplicated   Outcome = "deduplicated"
)

// A Figure is a published score with what the run measured for it.
type Figure struct {
	results.Figure
	Parts    Cells         // the cells that measure it: one, or one for each language
	Measured *results.Cell // that cell or their mean; nil if there is no score
	Outcome  Outcome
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
		f := Figure{Figure: published, Outcome: NotRun}
		for _, id := range published.Cells {
			f.Parts = append(f.Parts, byID[id])
		}
		hiddenMetric := slices.Contains(v.Summary.Metrics, f.Metric) && !slices.Contains(v.Metrics, f.Metric)
		if hiddenMetric || slices.Contains(f.Parts, nil) || f.Parts == nil && filtered {
			continue
		}
		if f.Parts != nil {
			f.Measured = measure(f.Parts, f.Metric)
			f.Outcome = f.judge(v.Summary.Published)
		}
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

// judge compares the scores only if every item of the split was tried. A figure
// stands for all the values that round to it.
func (f Figure) judge(all []results.Figure) Outcome {
	interval, rounding := f.Estimate().CI95, math.Pow10(-f.Digits)/2
	switch {
	case f.Measured == nil:
		return NoGold
	case f.Parts.Any(MergesDuplicates):
		return Deduplicated
	case f.Parts.Any(mayBeCut):
		return CutByLimit
	case IsIncomplete(f.Measured):
		return Incomplete
	case slices.ContainsFunc(all, f.lacksLanguageOf):
		return FewerLanguages
	case f.Value+rounding >= interval[0] && f.Value-rounding <= interval[1]:
		return Inside
	}
	return Outside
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
func (f Figure) IsCompared() bool { return f.Outcome == Inside || f.Outcome == Outside }
