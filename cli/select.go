package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/cli/internal/submit"
	"github.com/claimgrid/claimgrid/internal/decisions"
)

func (a *app) selectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "select DIR",
		Short: "Pick the best cell on dev, and say how much of its lead is luck",
		Long: `Pick the best cell on dev, and say how much of its lead is luck.

The choice is by the mean over the datasets, or with --per-language for each of
them. It is shown with the cells that cannot be told apart from it, and is kept
in DIR for submit. A test set is refused, whatever its split is called.`,
		Example: `  claimgrid select results
  claimgrid select results --per-language --metric METEOR
  claimgrid select results --only dataset=clean --only 'system!=large'`,
		Args: cobra.ExactArgs(1),
	}
	var options decisions.SelectOptions
	shared, flags := a.decisionFlags(command, &options.Options), command.Flags()
	flags.StringVar(&options.Metric, "metric", "", "`name` of the metric to choose by (default the first)")
	flags.StringVar(&options.Split, "split", "", "`split` to choose on (default dev)")
	flags.BoolVar(&options.PerLanguage, "per-language", false, "choose for each language, or other dataset, apart")

	command.RunE = func(command *cobra.Command, args []string) error {
		run, err := decisions.Open(args[0])
		if err != nil {
			return err
		} else if err := shared.settle(run); err != nil {
			return err
		}
		options.Vet = submit.Stored{Run: run, Registry: a.registry}.Vetter()
		selection, err := decisions.Select(command.Context(), run, options)
		if err != nil {
			return err
		}
		saveErr := selection.Save(run.Dir) // first, since a closed pipe ends the process
		if err := errors.Join(saveErr, shared.print(selection, selection.Warnings)); err != nil {
			return err
		}
		a.say("The choice is in %s", filepath.Join(run.Dir, decisions.SelectionFile))
		return nil
	}
	return command
}
