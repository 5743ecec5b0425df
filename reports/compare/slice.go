package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// withinSlice returns the runs as if they had scored only one of their stored slices, given as FIELD=VALUE.
func withinSlice(runs []*Run, term string) ([]*Run, error) {
	field, value, ok := strings.Cut(term, "=")
	if !ok {
		return nil, fault.Inputf("--slice takes FIELD=VALUE, as in party=democrat, or FIELD= for the items without a value")
	}
	narrow := make([]*Run, len(runs))
	for i, run := range runs {
		var err error
		narrow[i], err = run.within(field, value)
		if err != nil {
			return nil, fault.Inputf("--slice: %s: %w", run.Dir, err)
		}
	}
	return narrow, nil
}

// within leaves out the cells that lack the slice.
func (r *Run) within(field, value string) (*Run, error) {
	summary := *r.Summary
	summary.Cells = nil
	var fields, values []string
	for _, cell := range r.Summary.Cells {
		for _, slice := range cell.ByField {
			fields = append(fields, slice.Field)
			if slice.Field != field || slice.Others > 0 {
				continue
			}
			values = append(values, slice.Value)
			if slice.Value == value {
				cell.Metrics, cell.N, cell.Failed = slice.Metrics, slice.N, slice.Failed
				summary.Cells = append(summary.Cells, cell)
			}
		}
	}
	switch {
	case fields == nil:
		return nil, fmt.Errorf(`it has no slices: run it again with the dataset's key slices = [%q], or score it with --slice`, field)
	case values == nil:
		return nil, suggest.Unknown("field", field, fields)
	case summary.Cells == nil:
		return nil, fmt.Errorf("only the commonest values of %s have slices: %w", field, suggest.Unknown("value", value, values))
	}
	isOutside := func(a folders.Answer) bool {
		own := a.SliceValues[field]
		if value == "" {
			return len(own) > 0
		}
		return !slices.Contains(own, value)
	}
	return &Run{r.Dir, &summary, func(cell *results.Cell, predictions bool) ([]folders.Answer, error) {
		all, err := r.read(cell, predictions)
		return slices.DeleteFunc(all, isOutside), err
	}}, nil
}
