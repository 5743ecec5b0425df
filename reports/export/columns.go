package export

import (
	"maps"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/parquet-go/parquet-go"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// A column takes its values either from a cell or from each of its items.
type column struct {
	name   string
	kind   parquet.Kind // ByteArray stands for text
	ofCell func(storedCell) parquet.Value
	ofItem func(storedCell, *item) parquet.Value
}

// columnsOf returns the table's columns. Those with a dot in their names are there only if some cell or item fills them.
func columnsOf(cells []storedCell, found *survey) []column {
	var scored []string
	for _, cell := range cells {
		for _, metric := range cell.order {
			if _, ok := scoreOf(cell, found.scores, metric); ok {
				scored = lists.AppendNew(scored, metric)
			}
		}
	}
	return slices.Concat(
		cellColumns(), axisColumns(cells), inputColumns(), sliceColumns(found), partColumns(found),
		statusColumns(), scoreColumns(scored), usageColumns(),
	)
}

// text returns null for an empty text.
func text(s string) parquet.Value { return when(s != "", parquet.ByteArrayValue([]byte(s))) }

func integer(n int) parquet.Value { return parquet.Int64Value(int64(n)) }

// when returns a value if it is known, and otherwise null.
func when(known bool, value parquet.Value) parquet.Value {
	if !known {
		return parquet.NullValue()
	}
	return value
}

func cellText(name string, of func(storedCell) string) column {
	return column{name: name, kind: parquet.ByteArray, ofCell: func(c storedCell) parquet.Value { return text(of(c)) }}
}

func itemColumn(name string, kind parquet.Kind, of func(*item) parquet.Value) column {
	return column{name: name, kind: kind, ofItem: func(_ storedCell, i *item) parquet.Value { return of(i) }}
}

func itemText(name string, of func(*item) string) column {
	return itemColumn(name, parquet.ByteArray, func(i *item) parquet.Value { return text(of(i)) })
}

func cellColumns() []column {
	return []column{
		cellText("run", func(c storedCell) string { return c.run }),
		cellText("cell", func(c storedCell) string { return c.ID }),
		cellText("dataset", func(c storedCell) string { return c.Dataset }),
		cellText("language", func(c storedCell) string { return c.Language }),
		cellText("split", func(c storedCell) string { return c.Split }),
		cellText("system", func(c storedCell) string { return c.System }),
		cellText("output", func(c storedCell) string { return c.Output }),
	}
}

func inputColumns() []column {
	return []column{
		itemText("id", func(i *item) string { return i.ID }),
		itemColumn("fold", parquet.Int64, func(i *item) parquet.Value { return when(i.Fold > 0, integer(i.Fold)) }),
		itemText("slice", func(i *item) string { return i.Slice }),
		itemText("input", func(i *item) string { return i.Input }),
	}
}

func statusColumns() []column {
	return []column{itemText("status", func(i *item) string { return i.Status }), itemText("error", func(i *item) string { return i.Error })}
}

func usageColumns() []column {
	of := func(name string, kind parquet.Kind, value func(int, trace.Usage) parquet.Value) column {
		return itemColumn(name, kind, func(i *item) parquet.Value { return value(i.spent()) })
	}
	return []column{
		of("calls", parquet.Int64, func(calls int, _ trace.Usage) parquet.Value { return integer(calls) }),
		of("input_tokens", parquet.Int64, func(_ int, u trace.Usage) parquet.Value { return integer(u.InputTokens) }),
		of("output_tokens", parquet.Int64, func(_ int, u trace.Usage) parquet.Value { return integer(u.OutputTokens) }),
		of("cost", parquet.Double, func(_ int, u trace.Usage) parquet.Value { return when(u.CostKnown(), parquet.DoubleValue(u.Cost)) }),
	}
}

// sliceColumns gives a slice's value as a text. If any item has several, each has a JSON list, since a value may hold a comma.
func sliceColumns(found *survey) (columns []column) {
	for _, name := range slices.Sorted(maps.Keys(found.slices)) {
		columns = append(columns, itemColumn("slices."+name, parquet.ByteArray, func(i *item) parquet.Value {
			values, sliced := i.Slices[name]
			if !found.slices[name] {
				return when(sliced, parquet.ByteArrayValue([]byte(strings.Join(values, ""))))
			}
			list, _ := jsonv2.Marshal(values) // the texts came from JSON
			return when(sliced, parquet.ByteArrayValue(list))
		}))
	}
	return columns
}

func partColumns(found *survey) (columns []column) {
	for i, object := range objects {
		for _, name := range slices.Sorted(maps.Keys(found.parts[i])) {
			columns = append(columns, itemColumn(object.prefix+name, parquet.ByteArray, func(item *item) parquet.Value {
				value, ok := object.of(item).get(name)
				return when(ok, parquet.ByteArrayValue(value))
			}))
		}
	}
	return columns
}

func scoreColumns(names []string) (columns []column) {
	for _, name := range names {
		columns = append(columns, column{name: "scores." + name, kind: parquet.Double, ofItem: func(c storedCell, i *item) parquet.Value {
			score, ok := scoreOf(c, i.Scores, name)
			return when(ok, parquet.DoubleValue(score))
		}})
	}
	return columns
}

// scoreOf finds an item's score by the name that its cell has for the metric.
func scoreOf(cell storedCell, scores map[string]float64, metric string) (score float64, found bool) {
	if _, ok := cell.Metrics[metric]; !ok {
		return 0, false
	}
	return metrics.StoredScore(scores, metric)
}

// axisColumns gives each axis the type of its values. It is a number if they are
// integers and numbers, and a text if they are of any other mix of types.
func axisColumns(cells []storedCell) (columns []column) {
	var keys []string
	kinds := map[string]parquet.Kind{}
	isNumber := func(kind parquet.Kind) bool { return kind == parquet.Int64 || kind == parquet.Double }
	for _, cell := range cells {
		for _, axis := range cell.Axes {
			own := kindOf(axis)
			switch others, seen := kinds[axis.Key]; {
			case !seen:
				keys, kinds[axis.Key] = append(keys, axis.Key), own
			case own == others:
			case isNumber(own) && isNumber(others):
				kinds[axis.Key] = parquet.Double
			default:
				kinds[axis.Key] = parquet.ByteArray
			}
		}
	}
	for _, key := range keys {
		columns = append(columns, column{name: "grid." + key, kind: kinds[key], ofCell: func(c storedCell) parquet.Value {
			at := slices.IndexFunc(c.Axes, func(axis results.Axis) bool { return axis.Key == key })
			if at < 0 {
				return parquet.NullValue()
			}
			return axisValue(c.Axes[at], kinds[key])
		}})
	}
	return columns
}

func kindOf(axis results.Axis) parquet.Kind {
	switch axis.Value.(type) {
	case int64:
		return parquet.Int64
	case float64:
		return parquet.Double
	case bool:
		return parquet.Boolean
	}
	return parquet.ByteArray
}

func axisValue(axis results.Axis, kind parquet.Kind) parquet.Value {
	if kind == parquet.ByteArray {
		return parquet.ByteArrayValue([]byte(axis.Text()))
	}
	if whole, ok := axis.Value.(int64); ok && kind == parquet.Double {
		return parquet.DoubleValue(float64(whole))
	}
	return parquet.ValueOf(axis.Value)
}
