package view

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// Choices are the values of folders.ReportKeys.
type Choices struct {
	Rows, Columns []string
	Only          filter.Filter
	Against       References
	Numbers       table.Numbers
	Intervals     *bool // nil leaves it to the table's width
	Caption       string
}

// References is the value of the key "against": the cells that the others are tested against.
type References struct {
	Terms filter.Filter // if empty, the first system is the reference
	None  bool          // the tables have no significance marks
}

func parseReferences(words []string) References {
	if slices.Equal(words, []string{filter.None}) {
		return References{None: true}
	}
	return References{Terms: filter.Parse(words)}
}

// ReferencesOf returns those that a run's [report] table names. A value of the wrong type names none.
func ReferencesOf(summary *results.Summary) References {
	spec, err := decode("against", summary.Report["against"])
	if err != nil {
		return References{}
	}
	return parseReferences(spec.Texts("against"))
}

// decode checks the value of one key.
func decode(name string, value any) (*settings.Spec, error) {
	return settings.Decode("report", folders.ReportKeys(), map[string]any{name: value}, nil)
}

// choose applies the config's [report] table, and flags in place of its keys.
// A flag that does not fit the results is an error. A key that does not fit is
// only a warning, since a run may hold just a part of its config's grid.
func (v *View) choose(flags map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if _, err := decode(name, flags[name]); err != nil {
			// Decode wraps the reason in the name of the key, for which that of the flag stands here.
			return fault.Inputf("--%s: %w", name, cmp.Or(errors.Unwrap(err), err))
		}
	}
	given := map[string]any{}
	maps.Copy(given, v.Summary.Report)
	if flags["scale"] != nil { // the config's digits were meant for its own scale
		delete(given, "digits")
	}
	maps.Copy(given, flags)

	v.Numbers = numbersAt(1)
	for _, name := range settings.Names(folders.ReportKeys()) {
		value, ok := given[name]
		if !ok {
			continue
		}
		err := v.apply(name, value)
		if err == nil {
			continue
		}
		if _, isFlag := flags[name]; isFlag {
			return fault.Inputf("--%s: %w", name, err)
		}
		v.Warnings = append(v.Warnings, fmt.Sprintf("[report] %s does not fit these results: %v", name, err))
	}
	return v.separateSides(flags["rows"] != nil, flags["columns"] != nil)
}

// apply takes as much of one key's value as fits. It is called in the order in which the keys are declared.
func (v *View) apply(key string, value any) error {
	spec, err := decode(key, value)
	if err != nil {
		return err
	}
	switch key {
	case "rows":
		v.Rows, err = filter.Dimensions(spec.Texts(key), v.Cells)
	case "columns":
		v.Columns, err = filter.Dimensions(spec.Texts(key), v.Cells)
	case "only":
		only := filter.Parse(spec.Texts(key))
		err = only.Check(v.Cells)
		if v.Cells.Any(only.Matches) {
			v.Only, v.Cells = only, v.Cells.Where(only.Shows)
		}
	case "metrics":
		v.Metrics, err = keepMetrics(v.Metrics, spec.Texts(key))
	case "scale":
		v.Numbers = numbersAt(spec.Float(key))
	case "digits":
		v.Numbers.Digits, v.Numbers.BoundDigits = spec.Int(key), spec.Int(key)
	case "intervals":
		v.Intervals = new(spec.Bool(key))
	case "against":
		v.Against = parseReferences(spec.Texts(key))
		err = v.Against.Terms.Check(v.Cells)
		if err != nil {
			v.Against = References{None: true}
		}
	case "caption":
		v.Caption = spec.Text(key)
	}
	return err
}

// numbersAt keeps the precision of four decimals at any scale.
func numbersAt(scale float64) table.Numbers {
	digits := 4 - int(math.Round(math.Log10(scale)))
	return table.Numbers{Scale: scale, Digits: digits, BoundDigits: digits - 1}
}

// separateSides settles a dimension that is named for both rows and columns. A flag wins over a key.
func (c *Choices) separateSides(rowsByFlag, columnsByFlag bool) error {
	for _, dimension := range slices.Clone(c.Rows) {
		if !slices.Contains(c.Columns, dimension) {
			continue
		}
		same := func(name string) bool { return name == dimension }
		switch {
		case rowsByFlag && columnsByFlag:
			return fault.Inputf("--rows and --columns both name %s", dimension)
		case columnsByFlag:
			c.Rows = slices.DeleteFunc(c.Rows, same)
		default:
			c.Columns = slices.DeleteFunc(c.Columns, same)
		}
	}
	return nil
}

// keepMetrics returns the stored metrics that are asked for, or all of them if none is.
func keepMetrics(stored, asked []string) (kept []string, err error) {
	for _, name := range asked {
		at := slices.IndexFunc(stored, func(metric string) bool { return strings.EqualFold(metric, name) })
		if at >= 0 {
			kept = lists.AppendNew(kept, stored[at])
		} else if name != "" {
			err = errors.Join(err, suggest.Unknown("metric", name, stored))
		}
	}
	if kept == nil {
		return stored, err
	}
	return kept, err
}
