package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

const (
	absent           = "–"
	incompleteSuffix = " (incomplete)"
	incompleteNote   = "Incomplete: some items were not tried and score zero, so the scores are lower bounds."
	intervalNote     = "Brackets hold 95% bootstrap intervals."
)

// The marks that may follow a score, beside view.MarkIncomplete.
const (
	markAbove        = "↑"
	markBelow        = "↓"
	markFailures     = "‡"
	markUnreliable   = "?"
	markDiffers      = "!"
	markIncomparable = "~"
)

// interval writes an estimate's interval, with a mark if it may be too narrow.
func interval(n table.Numbers, e metrics.Estimate) string {
	text := "[" + n.Bound(e.CI95[0]) + ", " + n.Bound(e.CI95[1]) + "]"
	if e.Caution != "" {
		text += markUnreliable
	}
	return text
}

// cautionNotes explains the mark on the intervals of some estimates.
func cautionNotes(estimates []metrics.Estimate) []string {
	reasons := view.Cautions(estimates)
	return notesIf(reasons != "", "An interval with a question mark is likely too narrow: "+reasons+".")
}

// estimateEntry is a score that is compared with no other.
func estimateEntry(n table.Numbers, e metrics.Estimate) table.Entry {
	if e.N == 0 {
		return table.Entry{Text: absent}
	}
	return table.Entry{Text: n.Score(e.Value), Detail: interval(n, e)}
}

// estimateNotes explains a table of such entries.
func estimateNotes(n table.Numbers, shown []metrics.Estimate) []string {
	return slices.Concat(scaleNotes(n), []string{intervalNote}, cautionNotes(shown))
}

func scaleNotes(n table.Numbers) []string {
	return notesIf(n.Scale != 1, fmt.Sprintf("Scores are multiplied by %g.", n.Scale))
}

// spreadEntry is a mean with its standard deviation, if these are known.
func spreadEntry(n table.Numbers, mean, deviation float64, known bool) table.Entry {
	if !known {
		return table.Entry{Text: absent}
	}
	return table.Entry{Text: n.Score(mean), Detail: "± " + n.Score(deviation)}
}

// failureMark marks a score if some items of its cells failed or were not tried.
func failureMark(cells view.Cells) string {
	switch {
	case cells.Any(view.IsIncomplete):
		return view.MarkIncomplete
	case cells.Any(view.HasFailures):
		return markFailures
	}
	return ""
}

// failureNotes explains those marks.
func failureNotes(cells view.Cells) []string {
	failed := cells.Any(func(c *results.Cell) bool { return view.HasFailures(c) && !view.IsIncomplete(c) })
	return append(notesIf(failed, markFailures+" Some items failed, and score zero."),
		notesIf(cells.Any(view.IsIncomplete), view.MarkIncomplete+" "+incompleteNote)...)
}

// causes writes counts of failed items, as in "2 refused, 1 unreadable".
func causes(statuses map[string]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(statuses)) {
		parts = append(parts, fmt.Sprintf("%d %s", statuses[status], status))
	}
	return strings.Join(parts, ", ")
}

// notesIf returns the notes if they apply.
func notesIf(apply bool, notes ...string) []string {
	if !apply {
		return nil
	}
	return notes
}
