package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// say writes a message to standard error. Control characters are shown as
// escapes, since the text may come from a data file or a server.
func (a *app) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(a.stderr, printable.Line(line))
	}
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(printable.JSON(a.stdout))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// A listing is rows whose first columns are text and whose others are numbers.
// A row's cells beyond the header are not shown.
type listing struct {
	header []string
	texts  int
	rows   [][]string
}

func (l *listing) add(row ...string) { l.rows = append(l.rows, row) }

// printListings prints those that have rows, as tables.
func (a *app) printListings(listings ...*listing) error {
	for _, l := range listings {
		if len(l.rows) == 0 {
			continue
		}
		align := tw.MakeAlign(len(l.header), tw.AlignRight)
		copy(align, tw.MakeAlign(l.texts, tw.AlignLeft))
		table := tablewriter.NewTable(a.stdout, tablewriter.WithAlignment(align), tablewriter.WithHeaderAutoFormat(tw.Off))
		table.Header(l.cells(l.header))
		for _, row := range l.rows {
			if err := table.Append(l.cells(row)); err != nil {
				return err
			}
		}
		if err := table.Render(); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) cells(row []string) []string {
	cells := make([]string, len(l.header))
	for i := range min(len(cells), len(row)) {
		cells[i] = printable.Line(row[i])
	}
	return cells
}
