package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/cli/submit"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
)

func (a *app) selectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "select DIR...",
		Short: "Pick the best cell on dev, and say how much of its lead is luck",
		Long: `Pick the best cell on dev, and say how much of its lead is luck.

The choice is by the mean over the datasets, or with --per-language for each of
them. It is shown with the cells that cannot be told apart from it, and is kept
in each DIR for submit. DIR@N is run N of a folder. Variants of the same items,
such as a dataset and its tidied copy, are alternatives to choose among. A test
set is refused, whatever its split is called.`,
		Example: `  claimgrid select results
  claimgrid select prompted tuned tuned@2
  claimgrid select results --per-language --metric METEOR
  claimgrid select results --only dataset=clean --only 'system!=large'`,
		Args: cobra.MinimumNArgs(1),
	}
	var options compare.SelectOptions
	shared, flags := a.addTestFlags(command, &options.Options), command.Flags()
	flags.StringVar(&options.Metric, "metric", "", "`name` of the metric to choose by (default the first)")
	flags.StringVar(&options.Split, "split", "", "`split` to choose on (default dev)")
	flags.BoolVar(&options.PerLanguage, "per-language", false, "choose for each language, or other dataset, apart")

	command.RunE = func(command *cobra.Command, args []string) error {
		runs, err := a.openRuns(command, args)
		if err != nil {
			return err
		}
		if err := shared.check(runs[0]); err != nil {
			return err
		}
		options.Vet = map[*compare.Run]func(results.Cell) error{}
		for _, run := range runs {
			options.Vet[run] = submit.Stored{Run: run, Registry: a.registry}.RefuseTestSets()
		}
		selection, err := compare.Select(command.Context(), runs, options)
		if err != nil {
			return err
		}
		paths, errs := make([]string, len(runs)), make([]error, len(runs))
		// The choice is saved before it is printed, since a closed pipe ends the process.
		for i, run := range runs {
			paths[i], errs[i] = selection.Save(run)
		}
		if err := errors.Join(append(errs, shared.print(selection, selection.Warnings))...); err != nil {
			return err
		}
		a.say("The choice is in %s", strings.Join(paths, " and "))
		if len(runs) > 1 {
			for _, folder := range selection.ChosenFolders() {
				a.say("To submit it: claimgrid %s", selection.SubmitArguments(folder))
			}
		}
		return nil
	}
	return command
}
