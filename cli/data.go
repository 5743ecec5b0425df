package cli

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) dataCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "data",
		Short: "Fetch public data sets, and describe or audit any data",
		Example: `  claimgrid data list
  claimgrid data fetch ct24-task5-rumors --data data
  claimgrid data stats normalization.toml
  claimgrid data audit --format ct25-claimnorm train.csv dev.csv`,
	}
	command.AddCommand(a.dataListCommand(), a.dataFetchCommand(), a.dataStatsCommand(), a.dataAuditCommand())
	return command
}

func (a *app) printDataJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// A dataTable is rows whose first columns are text and whose others are numbers.
type dataTable struct {
	header []string
	texts  int
	rows   [][]string
}

func (t *dataTable) add(row ...string) { t.rows = append(t.rows, row) }

// printDataTables prints the tables that have rows.
func (a *app) printDataTables(tables ...*dataTable) error {
	for _, t := range tables {
		for _, row := range append([][]string{t.header}, t.rows...) {
			for i, text := range row {
				row[i] = printable(strings.Join(strings.Fields(text), " "))
			}
		}
		if err := a.printCacheTable(t.header, t.texts, t.rows); err != nil {
			return err
		}
	}
	return nil
}
