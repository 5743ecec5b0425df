package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/reports"
	"github.com/claimgrid/claimgrid/results"
)

// resultsRoot holds the results folders that --out does not name.
const resultsRoot = "claimgrid-results"

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run CONFIG",
		Short: "Run a config's grid and write its results, tables and plots",
		Long: `Run a config's grid and write its results, tables and plots.

Every model reply is cached as it arrives. Running the command again resumes:
it makes only the calls that have had no reply.`,
		Example: `  claimgrid run normalization.toml --limit 20
  claimgrid run normalization.toml --only system=FICL --only k=1,3
  claimgrid run normalization.toml --split test --budget 5
  claimgrid run normalization.toml --set models.llama.temperature=0.7`,
		Args: cobra.ExactArgs(1),
	}
	var options experiments.RunOptions
	grid, cache := gridFlags(command), cacheFlag(command)
	flags := command.Flags()
	flags.StringVar(&options.Out, "out", "", "`folder` for the results (default "+resultsRoot+"/NAME)")
	flags.BoolVar(&options.Models.Offline, "offline", false, "make no model call and need no key; name what the cache lacks")
	budget := flags.Float64("budget", 0, "spend at most this `amount`, in the currency of the config's prices")

	command.RunE = func(command *cobra.Command, args []string) error {
		if options.Models.Cache = *cache; flags.Changed("budget") {
			if *budget < 0 || math.IsNaN(*budget) {
				return fault.Inputf("--budget must be 0 or more")
			}
			options.Models.Budget = budget
		}
		experiment, err := a.load(command, args[0], grid)
		if err != nil {
			return err
		}
		if options.Out == "" {
			options.Out = filepath.Join(resultsRoot, slug.Distinct(experiment.Name()))
			if grid.Limit > 0 { // a trial does not displace the full run
				options.Out += fmt.Sprint("-first", grid.Limit)
			}
		}
		return a.run(command.Context(), experiment, options)
	}
	return command
}

// run runs an experiment with a display of its progress, and reports on it.
func (a *app) run(ctx context.Context, experiment *experiments.Experiment, options experiments.RunOptions) error {
	progress := a.newProgress(experiment.Name())
	options.Progress, options.Models.Notify = progress.update, progress.note
	options.Training = progress.note
	summary, err := experiment.Run(ctx, options)
	progress.close()
	if err != nil {
		return err
	}
	if err := a.report(options.Out, summary); err != nil {
		return err
	}
	if slices.ContainsFunc(summary.Cells, func(cell results.Cell) bool { return cell.Failed > 0 || cell.Incomplete != "" }) {
		return errItemsFailed
	}
	return nil
}

// report writes a finished run's tables and plots, and prints its table and notices.
func (a *app) report(dir string, summary *results.Summary) error {
	// The files come first, since a closed pipe ends the process.
	_, writeErr := reports.Write(dir, summary)
	if err := errors.Join(writeErr, reports.Print(a.stdout, summary)); err != nil {
		return err
	}
	a.notices(dir, summary)
	a.say("Results, tables and plots are in %s", dir)
	return nil
}
