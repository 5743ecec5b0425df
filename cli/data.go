package cli

import (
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
