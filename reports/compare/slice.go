package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
)

// withinSlice returns the runs as if they had scored only one of their stored slices, given as FIELD=VALUE.
// The warnings name the splits that lack the slice, and so are left out.
func withinSlice(runs []*Run, term string) (narrow []*Run, warnings []string, err error) {
	field, value, ok := strings.Cut(term, "=")
	if !ok {
		return nil, nil, fault.Inputf("--slice takes FIELD=VALUE, as in party=democrat, or FIELD= for the items without a value")
	}
	for _, run := range runs {
		summary := *run.Summary
		summary.Cells = nil
		for _, cell := range run.Summary.Cells {
			at := slices.IndexFunc(cell.ByField, func(s results.Slice) bool { return s.Field == field && s.Value == value && s.Others == 0 })
			if at >= 0 {
				slice := cell.ByField[at]
				cell.Metrics, cell.N, cell.Failed = slice.Metrics, slice.N, slice.Failed
				summary.Cells = append(summary.Cells, cell)
			} else if cell.N > 0 {
				warnings = lists.AppendNew(warnings,
					fmt.Sprintf("%s %s in %s has no slice %s, and is left out", cell.Dataset, cell.Split, run.Dir, term))
			}
		}
		if summary.Cells == nil {
			return nil, nil, fault.Inputf("--slice: %s: %w", run.Dir, whyNoSlice(run.Summary.Cells, field, value))
		}
		narrow = append(narrow, &Run{Dir: run.Dir, Summary: &summary, read: readerWithin(run.Dir, field, value)})
	}
	return narrow, warnings, nil
}

// whyNoSlice says what some cells have in place of a slice that none of them has.
func whyNoSlice(cells []results.Cell, field, value string) error {
	var fields, values []string
	pooled := false
	for _, cell := range cells {
		for _, slice := range cell.ByField {
			fields = append(fields, slice.Field)
			if slice.Field == field && slice.Value != "" {
				values = append(values, slice.Value)
			}
			pooled = pooled || slice.Field == field && slice.Others > 0
		}
	}
	switch {
	case fields == nil:
		return fmt.Errorf(`it has no slices: run it again with the dataset's key slices = [%q], or score it with --slice`, field)
	case !slices.Contains(fields, field):
		return suggest.Unknown("field", field, fields)
	case value == "":
		return fmt.Errorf("every item has a value of %s", field)
	case pooled:
		return fmt.Errorf("only the commonest values of %s have slices: %w", field, suggest.Unknown("value", value, values))
	}
	return fmt.Errorf("%s: %w", field, suggest.Unknown("value", value, values))
}
