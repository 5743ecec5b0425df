package experiments

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// checkReport refuses a name in the [report] table that the config's grid lacks.
// Flags may have taken cells out, and the tables then warn of what no longer fits.
func (e *Experiment) checkReport() error {
	if len(e.report) == 0 || e.reshaped() || len(e.options.Splits) > 0 {
		return nil
	}
	spec, err := settings.Decode("report", folders.ReportKeys(), e.report, nil)
	if err != nil {
		return fmt.Errorf("report: %w", err)
	}
	var cells []*results.Cell
	for _, j := range e.jobs {
		for i := range j.cells {
			cells = append(cells, &j.cells[i])
		}
	}
	for _, key := range []string{"rows", "columns", "only", "against", "metrics"} {
		if err := e.checkReportNames(key, spec.Texts(key), cells); err != nil {
			return fmt.Errorf("report: key %q: %w", key, err)
		}
	}
	return nil
}

func (e *Experiment) checkReportNames(key string, names []string, cells []*results.Cell) (err error) {
	switch {
	case key == "rows" || key == "columns":
		_, err = filter.Dimensions(names, cells)
	case key == "metrics": // which of them the cells will have depends on the data's labels
		for i := 0; i < len(names) && err == nil; i++ {
			_, err = e.metricName(names[i])
		}
	case key == "only" || !slices.Equal(names, []string{filter.None}):
		err = filter.Parse(names).Check(cells)
	}
	return err
}
