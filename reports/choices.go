package reports

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// choices are the values of folders.ReportKeys.
type choices struct {
	rows, columns []string
	only          filter.Filter
	against       filter.Filter
	untested      bool
	scale         float64
	digits        int
	finer         int   // the decimals of an interval's ends
	intervals     *bool // nil leaves it to the table's width
	caption       string
}

// choose applies the config's [report] table, and flags in place of its keys.
// A flag that does not fit the results is an error. A key that does not is only
// a warning, since a run may hold just a part of its config's grid.
func (v *view) choose(flags map[string]any) error {
	keys := folders.ReportKeys()
	if _, err := settings.Decode("report", keys, flags, nil); err != nil {
		return fault.Inputf("%s", strings.Replace(strings.Replace(err.Error(), `key "`, "--", 1), `":`, ":", 1))
	}
	given := map[string]any{}
	maps.Copy(given, v.summary.Report)
	if flags["scale"] != nil { // the config's digits were meant for its own scale
		delete(given, "digits")
	}
	maps.Copy(given, flags)

	v.scale, v.digits, v.finer = 1, 4, 3
	for _, key := range keys {
		value, ok := given[key.Name]
		if !ok {
			continue
		}
		spec, err := settings.Decode("report", []settings.Key{key}, map[string]any{key.Name: value}, nil)
		if err == nil {
			err = v.apply(key.Name, spec)
		}
		if _, isFlag := flags[key.Name]; err != nil && isFlag {
			return fault.Inputf("--%s: %w", key.Name, err)
		} else if err != nil {
			v.warnings = append(v.warnings, fmt.Sprintf("[report] %s does not fit these results: %v", key.Name, err))
		}
	}
	return v.separateSides(flags["rows"] != nil, flags["columns"] != nil)
}

// apply takes as much of one key as fits. Keys come in the order declared.
func (v *view) apply(key string, spec *settings.Spec) (err error) {
	switch key {
	case "rows":
		v.rows, err = filter.Dimensions(spec.Texts(key), v.cells)
	case "columns":
		v.columns, err = filter.Dimensions(spec.Texts(key), v.cells)
	case "only":
		return v.keepOnly(filter.Parse(spec.Texts(key)))
	case "metrics":
		return v.keepMetrics(spec.Texts(key))
	case "scale":
		v.scale = spec.Float(key)
		v.digits = 4 - int(math.Round(math.Log10(v.scale)))
		v.finer = v.digits - 1
	case "digits":
		v.digits, v.finer = spec.Int(key), spec.Int(key)
	case "intervals":
		v.intervals = new(spec.Bool(key))
	case "against":
		if v.untested = slices.Equal(spec.Texts(key), []string{filter.None}); !v.untested {
			v.against = filter.Parse(spec.Texts(key))
			err = v.against.Check(v.cells)
			v.untested = err != nil
		}
	case "caption":
		v.caption = spec.Text(key)
	}
	return err
}

// separateSides settles a dimension that is named for both rows and columns. A flag wins over a key.
func (v *view) separateSides(rowsByFlag, columnsByFlag bool) error {
	for _, d := range slices.Clone(v.rows) {
		switch at := slices.Index(v.columns, d); {
		case at < 0:
		case rowsByFlag && columnsByFlag:
			return fault.Inputf("--rows and --columns both name %s", d)
		case columnsByFlag:
			v.rows = slices.DeleteFunc(v.rows, func(name string) bool { return name == d })
		default:
			v.columns = slices.Delete(v.columns, at, at+1)
		}
	}
	return nil
}

func (v *view) keepOnly(f filter.Filter) error {
	err := f.Check(v.cells)
	if slices.ContainsFunc(v.cells, f.Matches) {
		v.only, v.cells = f, slices.DeleteFunc(v.cells, func(c *results.Cell) bool { return !f.Shows(c) })
	}
	return err
}

func (v *view) keepMetrics(names []string) (err error) {
	var kept []string
	for _, name := range names {
		if at := slices.IndexFunc(v.metrics, func(metric string) bool { return strings.EqualFold(metric, name) }); at >= 0 {
			kept = lists.AppendNew(kept, v.metrics[at])
		} else if name != "" {
			err = errors.Join(err, suggest.Unknown("metric", name, v.metrics))
		}
	}
	if kept != nil {
		v.metrics = kept
	}
	return err
}

// number writes a score at the chosen scale and digits.
func (c *choices) number(x float64) string { return fmt.Sprintf("%.*f", c.digits, x*c.scale) }

// bound writes one end of an interval or a range.
func (c *choices) bound(x float64) string { return fmt.Sprintf("%.*f", c.finer, x*c.scale) }

// scaled names a metric on an axis or in a title.
func (c *choices) scaled(metric string) string {
	if c.scale == 1 {
		return metric
	}
	return fmt.Sprintf("%s × %g", metric, c.scale)
}
