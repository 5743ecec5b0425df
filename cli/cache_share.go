package cli

import (
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/models/cache"
)

func (a *app) cacheShareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "share",
		Short: "Give a cache, for good, the form that is safe for several hosts",
		Long: `Give a cache, for good, the form that is safe for several hosts. Its replies are kept.

A cache on a known network file system takes that form by itself, as does one
that run --executor slurm uses. This is for any other that hosts share, such as
a folder on one host's own disk that the others mount.`,
		Example: "  claimgrid cache share --cache /export/claimgrid",
		Args:    cobra.NoArgs,
	}
	dir := cacheFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		if err := cache.Share(*dir, a.saySalvaged); err != nil {
			return err
		}
		a.say("Several hosts can now use %s at once.", *dir)
		return nil
	}
	return command
}
