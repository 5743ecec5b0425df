package cli

import (
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/experiments/cluster"
	"github.com/claimgrid/claimgrid/internal/fault"
)

func (a *app) mergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge DIR... --out DIR",
		Short: "Join the shards of a run, and write its tables and plots",
		Long: `Join the folders that run --shard wrote into the one that a whole run would have
written. Neither the config nor the data is needed. Shards of different configs
or data are refused, and any that are missing are named.`,
		Example: `  claimgrid run grid.toml --shard 1/2 --out shards/1
  claimgrid run grid.toml --shard 2/2 --out shards/2
  claimgrid merge shards/* --out results`,
		Args: cobra.MinimumNArgs(1),
	}
	out, cache := command.Flags().String("out", "", "`folder` for the results"), cacheFlag(command)
	command.Flag("cache").Usage = "`folder` of the cache to which the shards' replies are copied, if they had different caches"

	command.RunE = func(_ *cobra.Command, dirs []string) error {
		if *out == "" {
			return fault.Inputf("name the folder for the results with --out")
		}
		summary, err := cluster.Merge(dirs, *out, *cache)
		if err != nil {
			return err
		}
		return a.conclude(*out, summary)
	}
	return command
}
