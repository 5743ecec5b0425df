package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/configs"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run three grids on built-in data, with no key, network or Python",
		Long: `Run a retrieval, a normalization and a verdict grid on a small, invented,
model-labelled data set, with methods that need no model. "claimgrid init"
writes the same configs and data for you to edit.`,
		Example: "  claimgrid demo --out first-look",
		Args:    cobra.NoArgs,
	}
	out := command.Flags().String("out", filepath.Join(resultsRoot, "demo"), "`folder` for the results, with a folder in it for each grid")

	command.RunE = func(command *cobra.Command, _ []string) error {
		scratch, err := os.MkdirTemp("", "claimgrid-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		if err := os.CopyFS(scratch, configs.Demo()); err != nil {
			return err
		}
		for i, name := range []string{"retrieval", "normalization", "verdicts"} {
			experiment, err := experiments.Load(filepath.Join(scratch, name+".toml"), a.registry, experiments.Options{Data: scratch})
			if err != nil {
				return err
			}
			if i > 0 {
				fmt.Fprintln(a.stdout)
			}
			options := experiments.RunOptions{Out: filepath.Join(*out, name), Models: models.Options{Cache: filepath.Join(scratch, "cache")}}
			if err := a.run(command.Context(), experiment, options); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}
