package table

import (
	"bytes"
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// Terminal writes the table in aligned columns. No row is wrapped and each
// names itself in full, so that grep finds whole rows.
func (t *Table) Terminal(w io.Writer) error {
	var out bytes.Buffer
	if t.Title != "" {
		out.WriteString(printable.Line(t.Title) + "\n")
	}
	headings, alignment := make([]string, len(t.Columns)), make(tw.Alignment, len(t.Columns))
	for i, column := range t.Columns {
		headings[i], alignment[i] = printable.Line(column.Heading), tw.AlignLeft
		if column.Kind == Number {
			alignment[i] = tw.AlignRight
		}
	}
	grid := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Symbols: tw.NewSymbols(tw.StyleLight)})),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(alignment),
	)
	grid.Header(headings)
	for _, row := range t.rows() {
		if err := grid.Append(t.terminalRow(row)); err != nil {
			return err
		}
	}
	if err := grid.Render(); err != nil {
		return err
	}
	for _, note := range t.notes("*") {
		out.WriteString(printable.Line(note) + "\n")
	}
	_, err := out.WriteTo(w)
	return err
}

func (t *Table) terminalRow(row Row) []string {
	texts := make([]string, len(row))
	for i, entry := range row {
		text := entry.Text
		if entry.Best {
			text += "*"
		} else if t.Columns[i].Kind == Score && entry.Detail != "" {
			text += " "
		}
		texts[i] = printable.Line(join(text, entry.Detail))
	}
	return texts
}
