package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/reports"
	"github.com/claimgrid/claimgrid/results"
)

// resultsRoot holds the results folders that --out does not name.
const resultsRoot = "claimgrid-results"

// The values of --executor.
const (
	localExecutor = "local"
	slurmExecutor = "slurm"
)

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run CONFIG",
		Short: "Run a config's grid and write its results, tables and plots",
		Long: `Run a config's grid and write its results, tables and plots.

Every model reply is cached as it arrives. Running the command again resumes:
it makes only the calls that have had no reply, and computes only the cells
whose settings, data, code or replies have changed. The folder keeps every earlier
run, and a run of other splits or cells of the same config adds to its tables.`,
		Example: `  claimgrid run normalization.toml --limit 20
  claimgrid run normalization.toml --only system=FICL --only k=1,3
  claimgrid run normalization.toml --split test --budget 5
  claimgrid run normalization.toml --set models.llama.temperature=0.7
  claimgrid run vaswani --data data --check-published
  claimgrid run normalization.toml --executor slurm
  claimgrid run normalization.toml --shard 1/4`,
		Args: cobra.ExactArgs(1),
	}
	var options experiments.RunOptions
	grid, cache := gridFlags(command), cacheFlag(command)
	flags := command.Flags()
	flags.StringVar(&options.Out, "out", "", "`folder` for the results (default "+resultsRoot+"/NAME)")
	flags.BoolVar(&options.Offline, "offline", false, "make no model call and need no key; name what the cache lacks")
	flags.BoolVar(&options.Batch, "batch", false, "send the missing calls to OpenAI or Azure as batch jobs, at half the price, and wait")
	flags.BoolVar(&options.Recompute, "recompute", false, "compute even the cells that are unchanged; cached replies still answer")
	noteFlag(command, &options)
	budgetFlag(command, &options)
	trustFlag(command)
	check := flags.Bool("check-published", false, "fail if a comparable published figure differs, or if none is comparable")
	shardText := flags.String("shard", "", "run only share `I/N` of the cells, with I from 1; merge joins the shares")
	executor := flags.String("executor", localExecutor,
		"`where` the cells run: local, or slurm to submit them as the config's [slurm] table says")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		var shard *cluster.Shard
		switch {
		case *executor != localExecutor && *executor != slurmExecutor:
			err = fault.Input(suggest.Unknown("executor", *executor, []string{localExecutor, slurmExecutor}))
		case flags.Changed("shard") && *executor == slurmExecutor:
			err = fault.Inputf("--executor slurm cuts the grid into shards itself: leave out --shard")
		case options.Batch && options.Offline:
			err = fault.Inputf("--offline makes no calls: leave out --batch")
		case options.Batch && *executor == slurmExecutor:
			err = fault.Inputf("--batch only waits for a service, and needs no cluster: run it locally, and the cache then answers on Slurm")
		case options.Recompute && *executor == slurmExecutor:
			err = fault.Inputf("--recompute is for a local run: on Slurm, name a new folder with --out")
		case *check && (flags.Changed("shard") || *executor == slurmExecutor):
			err = fault.Inputf("--check-published needs the whole run: when the shards are done, add it to a local run, which the cache answers")
		case flags.Changed("shard"):
			shard, err = parseShard(*shardText)
		}
		if err != nil {
			return err
		}
		options.Cache = *cache
		experiment, err := a.load(command, args[0], grid)
		if err != nil {
			return err
		}
		if *check && len(experiment.Grid.Figures) == 0 {
			return fault.Inputf("--check-published: the config has no [[published]] table")
		}
		if options.Out == "" {
			options.Out = defaultFolder(experiment, shard)
		}
		if *executor == slurmExecutor {
			return a.runOnSlurm(command.Context(), experiment, options)
		}
		err = a.run(command.Context(), experiment, shard, options)
		if *check && (err == nil || errors.Is(err, errItemsFailed)) {
			return cmp.Or(a.checkPublished(options.Out), err)
		}
		return err
	}
	return command
}

// defaultFolder names the results folder, so that neither a trial with --limit nor a shard displaces the full run.
func defaultFolder(experiment *experiments.Experiment, shard *cluster.Shard) string {
	folder := filepath.Join(resultsRoot, slug.Distinct(experiment.Grid.Name))
	if limit := experiment.Grid.Limit; limit > 0 {
		folder += fmt.Sprint("-first", limit)
	}
	if shard != nil {
		folder += fmt.Sprintf("-shard-%d-of-%d", shard.Index, shard.Count)
	}
	return folder
}

func noteFlag(command *cobra.Command, options *experiments.RunOptions) {
	command.Flags().StringVar(&options.Note, "note", "", "`text` to keep with the run, which the command runs shows")
}

func parseShard(text string) (*cluster.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return nil, fault.Inputf("--shard %q: want I/N with I from 1 to N, as in 1/4", text)
	}
	return &cluster.Shard{Index: index, Count: count}, nil
}

// run runs an experiment, or a shard of it, with a display of its progress, and reports on it.
func (a *app) run(ctx context.Context, experiment *experiments.Experiment, shard *cluster.Shard, options experiments.RunOptions) error {
	progress := a.newProgress(experiment.Grid.Name)
	var summary *results.Summary
	var err error
	if shard == nil {
		summary, err = experiment.Run(ctx, progress.watch(options))
	} else {
		summary, err = cluster.RunShard(ctx, experiment, *shard, progress.watch(options))
	}
	progress.close()
	if err != nil {
		return err
	}
	return a.conclude(options.Out, summary)
}

// conclude reports on a run or a shard, and gives the error for its exit status.
func (a *app) conclude(dir string, summary *results.Summary) error {
	if shard := summary.Shard; shard != nil {
		a.notices(dir, summary)
		a.say("Shard %d of %d is in %s, with %s. claimgrid merge joins the shards and writes the tables.",
			shard.Index, shard.Count, dir, english.Plural(len(summary.Cells), "cell", ""))
	} else if err := a.report(dir, summary); err != nil {
		return err
	}
	if slices.ContainsFunc(summary.Cells, func(cell results.Cell) bool { return cell.Failed > 0 || cell.Incomplete != "" }) {
		return errItemsFailed
	}
	return nil
}

// report writes a finished run's tables and plots, and prints its table and notices.
func (a *app) report(dir string, summary *results.Summary) error {
	if err := a.draw(dir, summary, reports.Options{}); err != nil {
		return err
	}
	a.notices(dir, summary)
	a.sayNumber(dir)
	a.say("Results, tables and plots are in %s", dir)
	return nil
}
