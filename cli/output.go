package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/reports/table"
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

// printTables prints the tables that have rows.
func (a *app) printTables(tables ...*table.Table) error {
	for _, t := range tables {
		if len(t.Groups) == 0 {
			continue
		}
		if err := t.Terminal(a.stdout); err != nil {
			return err
		}
	}
	return nil
}
