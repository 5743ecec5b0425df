package predictions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// A goldColumn is something of the gold that a prediction file may repeat. It has a value for each item.
type goldColumn struct {
	column
	role  role
	usual records.Field // further names under which it is repeated
}

// A role is the part of the items that a column holds.
type role int

const (
	otherRole role = iota
	idRole
	inputRole
	referenceRole
	labelRole
)

// holdsIDs reports whether the column could serve as ids, whether or not it is read as them.
func (c *goldColumn) holdsIDs() bool {
	return c.role == idRole || c.role == otherRole && c.IsUnique() && !slices.ContainsFunc(c.Values, isProse)
}

func (c *goldColumn) holdsTexts() bool { return c.role == inputRole || c.role == referenceRole }

// goldColumns are the columns of the gold file, and the parts of its items that are not among them.
type goldColumns struct {
	all []*goldColumn
	ids *goldColumn // the items' ids, even if those are only row numbers

	// numbered is set when the ids are only row numbers. They are then not in all.
	numbered bool
}

func goldColumnsOf(gold *datasets.Split, f *predictionFields) (*goldColumns, error) {
	g := &goldColumns{numbered: gold.Numbered}
	if gold.FileColumns != nil {
		file, err := gold.FileColumns()
		if err != nil {
			return nil, err
		}
		g.addFile(file, gold)
	}
	g.ids = rowNumberColumn(0, len(gold.Items))
	if !gold.Numbered || !slices.Equal(g.ids.Values, gold.IDs()) {
		g.ids, g.numbered = g.addPart(gold, idRole, f.id, func(item datasets.Item) string { return item.Input.ID }), false
	}
	g.addPart(gold, inputRole, f.input, func(item datasets.Item) string { return item.Input.Text })
	g.addPart(gold, referenceRole, f.reference, func(item datasets.Item) string { return item.Gold.Text })
	g.markLabels(gold, f.goldLabel)
	return g, nil
}

// addFile adds the file's columns, for those of its rows that the split still has.
func (g *goldColumns) addFile(file datasets.FileColumns, gold *datasets.Split) {
	rows := records.PlacesOf(file.IDs).Order(gold.IDs())
	for _, c := range file.Columns {
		if rows == nil || c.Values == nil {
			continue
		}
		own := &goldColumn{column: column{Column: records.Column{Name: c.Name, Folded: c.Folded, Unnamed: c.Unnamed}}}
		for _, row := range rows {
			own.Values = append(own.Values, c.Values[row])
		}
		g.all = append(g.all, own)
	}
}

// addPart gives a role to the column that holds a part of the items, or adds such a column.
func (g *goldColumns) addPart(gold *datasets.Split, part role, usual records.Field, of func(datasets.Item) string) *goldColumn {
	values := make([]string, len(gold.Items))
	for i, item := range gold.Items {
		values[i] = strings.TrimSpace(of(item))
	}
	c := unnamedColumn(values)
	if i := slices.IndexFunc(g.all, func(c *goldColumn) bool { return c.role == otherRole && slices.Equal(c.Values, values) }); i >= 0 {
		c = g.all[i]
	} else if hasAny(values) {
		g.all = append(g.all, c)
	}
	c.role, c.usual = part, usual
	return c
}

func hasAny(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return value != "" })
}

// markLabels finds the columns that spell the items' labels.
func (g *goldColumns) markLabels(gold *datasets.Split, usual records.Field) {
	spellings := gold.Spellings()
	for _, c := range g.all {
		spells := func(value string, item datasets.Item) bool {
			return value != "" && spellings[datasets.FoldLabel(value)] == item.Gold.Label
		}
		if c.role == otherRole && gold.Items[0].Gold.Label != "" && slices.EqualFunc(c.Values, gold.Items, spells) {
			c.role, c.usual = labelRole, usual
		}
	}
}

func unnamedColumn(values []string) *goldColumn {
	return &goldColumn{column: column{Column: records.Column{Unnamed: true, Values: values}}}
}

func rowNumberColumn(first, rows int) *goldColumn {
	c := unnamedColumn(make([]string, rows))
	for i := range c.Values {
		c.Values[i] = strconv.Itoa(first + i)
	}
	return c
}

// namesake returns the column with the name of a prediction file's, or nil.
func (g *goldColumns) namesake(own *column) *goldColumn {
	if i := slices.IndexFunc(g.all, func(c *goldColumn) bool { return c.hasNameOf(own) }); i >= 0 {
		return g.all[i]
	}
	return nil
}

// idColumns returns the names and the values of the columns that hold ids.
func (g *goldColumns) idColumns() (records.Field, []records.Places) {
	var names []string
	var values []records.Places
	for _, c := range g.all {
		if !c.holdsIDs() {
			continue
		}
		values = append(values, records.PlacesOf(c.Values))
		if !c.Unnamed && !c.isFrameIndex() && !records.IsDigits(c.Folded) {
			names = append(names, c.Name)
		}
	}
	return records.Named(names...), values
}
