package datasets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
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
	return c.role == idRole || c.role == otherRole && c.isUnique() && !slices.ContainsFunc(c.values, isProse)
}

func (c *goldColumn) holdsTexts() bool { return c.role == inputRole || c.role == referenceRole }

// A fileColumns is every column of a split's file, with the id that each row's item got.
type fileColumns struct {
	ids     []string
	columns []*column
}

// readFileColumns reads a split's file again. Only pairing needs the columns that no item holds.
func readFileColumns(spec *settings.Spec, layout records.Layout, ids []string) (fileColumns, error) {
	file, err := openSource(spec, "path", layout)
	if err != nil {
		return fileColumns{}, err
	}
	defer file.Close()
	set := newColumnSet(file)
	for row := range file.Rows() {
		set.add(row)
	}
	if err := file.Err(); err != nil {
		return fileColumns{}, err
	}
	if set.rows != len(ids) {
		return fileColumns{}, fault.Inputf("%s has changed since it was read: run again", file.Name)
	}
	return fileColumns{ids, set.columns()}, nil
}

// goldColumns are the columns of the gold file, and the parts of its items that are not among them.
type goldColumns struct {
	all []*goldColumn
	ids *goldColumn // the items' ids, even if those are only row numbers

	// numbered is set when the ids are only row numbers. They are then not in all.
	numbered bool
}

func goldColumnsOf(gold *Split, f *predictionFields) (*goldColumns, error) {
	g := &goldColumns{numbered: gold.numbered}
	if gold.fileColumns != nil {
		file, err := gold.fileColumns()
		if err != nil {
			return nil, err
		}
		g.addFile(file, gold)
	}
	g.ids = rowNumberColumn(0, len(gold.Items))
	if !gold.numbered || !slices.Equal(g.ids.values, gold.ids()) {
		g.ids, g.numbered = g.addPart(gold, idRole, f.id, func(item Item) string { return item.Input.ID }), false
	}
	g.addPart(gold, inputRole, f.input, func(item Item) string { return item.Input.Text })
	g.addPart(gold, referenceRole, f.reference, func(item Item) string { return item.Gold.Text })
	g.markLabels(gold, f.goldLabel)
	return g, nil
}

// addFile adds the file's columns, for those of its rows that the split still has.
func (g *goldColumns) addFile(file fileColumns, gold *Split) {
	rows := placesOf(file.ids).order(gold.ids())
	for _, c := range file.columns {
		if rows == nil || c.values == nil {
			continue
		}
		own := &goldColumn{column: column{name: c.name, folded: c.folded, unnamed: c.unnamed}}
		for _, row := range rows {
			own.values = append(own.values, c.values[row])
		}
		g.all = append(g.all, own)
	}
}

// addPart gives a role to the column that holds a part of the items, or adds such a column.
func (g *goldColumns) addPart(gold *Split, part role, usual records.Field, of func(Item) string) *goldColumn {
	values := make([]string, len(gold.Items))
	for i, item := range gold.Items {
		values[i] = strings.TrimSpace(of(item))
	}
	c := &goldColumn{column: column{unnamed: true, values: values}}
	if i := slices.IndexFunc(g.all, func(c *goldColumn) bool { return c.role == otherRole && slices.Equal(c.values, values) }); i >= 0 {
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
func (g *goldColumns) markLabels(gold *Split, usual records.Field) {
	spellings := gold.spellings()
	for _, c := range g.all {
		spells := func(value string, item Item) bool {
			return value != "" && spellings[foldLabel(value)] == item.Gold.Label
		}
		if c.role == otherRole && gold.Items[0].Gold.Label != "" && slices.EqualFunc(c.values, gold.Items, spells) {
			c.role, c.usual = labelRole, usual
		}
	}
}

func rowNumberColumn(first, rows int) *goldColumn {
	c := &goldColumn{column: column{unnamed: true, values: make([]string, rows)}}
	for i := range c.values {
		c.values[i] = strconv.Itoa(first + i)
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
func (g *goldColumns) idColumns() (records.Field, []places) {
	var names []string
	var values []places
	for _, c := range g.all {
		if !c.holdsIDs() {
			continue
		}
		values = append(values, placesOf(c.values))
		if !c.unnamed && !c.isFrameIndex() && !records.IsDigits(c.folded) {
			names = append(names, c.name)
		}
	}
	return records.Named(names...), values
}
