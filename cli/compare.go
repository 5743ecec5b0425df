package cli

import (
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/cli/submit"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results/history"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare DIR...",
		Short: "Test whether systems differ, within a run or across runs",
		Long: `Test whether systems differ, within a run or across runs.

Each cell is compared with a baseline on the same items, by a paired test with
Holm's correction. Cells on other items or other gold are refused. To compare
files made elsewhere, store their scores first with score --out. DIR@N
is run N of a folder.`,
		Example: `  claimgrid compare results --against zero-shot --metrics METEOR
  claimgrid compare results --against system=FICL --against k=3 --only language=deu
  claimgrid compare results@1 results --by-name
  claimgrid compare results --all-pairs --test t --format latex > tests.tex`,
		Args: cobra.MinimumNArgs(1),
	}
	var options compare.CompareOptions
	shared, flags := a.decisionFlags(command, &options.Options), command.Flags()
	flags.StringSliceVar(&options.Metrics, "metrics", nil, "`names` of the metrics to compare by (default all)")
	flags.StringArrayVar(&options.Against, "against", nil, "the baseline, as a system's name or `KEY=VALUE`; may be repeated (default that of the first folder's tables)")
	flags.BoolVar(&options.AllPairs, "all-pairs", false, "compare every two cells on the same items")
	flags.BoolVar(&options.ByName, "by-name", false, "compare each cell with the one of its name in the first folder")
	command.MarkFlagsMutuallyExclusive("against", "all-pairs", "by-name")

	command.RunE = func(command *cobra.Command, dirs []string) error {
		runs, err := a.openRuns(command, dirs)
		if err != nil {
			return err
		}
		if options.ByName && len(runs) < 2 {
			return fault.Inputf("--by-name compares runs: name two folders or more")
		} else if err := shared.settle(runs[0]); err != nil {
			return err
		}
		comparison, err := compare.Compare(command.Context(), runs, options)
		if err != nil {
			return err
		}
		return shared.print(comparison, comparison.Warnings)
	}
	return command
}

// openRuns opens the runs that a command names, each as DIR or DIR@N.
func (a *app) openRuns(command *cobra.Command, names []string) ([]*compare.Run, error) {
	var runs []*compare.Run
	for i, name := range names {
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			return nil, fault.Inputf("%s is a file, and %s takes results folders: store its scores with `claimgrid score --out DIR`",
				name, command.Name())
		}
		run, err := compare.Open(name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(names[:i], func(earlier string) bool { return history.Same(name, earlier) }) {
			return nil, fault.Inputf("%s is named twice", name)
		}
		submit.Stored{Run: run, Registry: a.registry}.FillDepths()
		runs = append(runs, run)
	}
	return runs, nil
}

// A decisionOutput is the flags that compare and select share.
type decisionOutput struct {
	*app
	command *cobra.Command
	options *compare.Options

	test, format string
	json         bool
	style        compare.Style
}

var (
	decisionTests   = []string{"randomization", "t"}
	decisionFormats = []string{"terminal", "markdown", "latex", "csv"}
)

func (a *app) decisionFlags(command *cobra.Command, options *compare.Options) *decisionOutput {
	d, flags := &decisionOutput{app: a, command: command, options: options}, command.Flags()
	options.Definitions = a.registry.Metrics
	flags.StringArrayVar(&options.Only, "only", nil, "take only the cells with `KEY=A,B`, or without them for KEY!=A,B; may be repeated")
	flags.StringVar(&d.test, "test", decisionTests[0], "`name` of the paired test: "+strings.Join(decisionTests, " or "))
	flags.IntVar(&options.Test.Resamples, "resamples", 10_000, "`number` of resamples of the randomization test")
	flags.IntVar(&options.Test.Seed, "seed", 0, "`number` that seeds the resampling (default the run's)")
	flags.Float64Var(&options.Alpha, "alpha", 0.05, "`level` up to which a corrected p-value is significant")
	flags.StringVar(&d.format, "format", decisionFormats[0], "`kind` of table: "+strings.Join(decisionFormats, ", "))
	flags.Float64Var(&d.style.Scale, "scale", 1, "`factor` that scores are multiplied by: 100 gives percentages")
	flags.IntVar(&d.style.Digits, "digits", 4, "`number` of decimals, or 2 at a scale of 100")
	flags.BoolVar(&d.json, "json", false, "print JSON, unrounded and in full")
	command.MarkFlagsMutuallyExclusive("format", "json")
	return d
}

// settle checks the flags, and takes their defaults from the run.
func (d *decisionOutput) settle(run *compare.Run) error {
	test, flags := &d.options.Test, d.command.Flags()
	if !flags.Changed("seed") {
		test.Seed = run.Summary.Seed
	}
	if !flags.Changed("digits") && d.style.Scale >= 100 {
		d.style.Digits = 2
	}
	d.test = strings.Replace(d.test, "randomis", "randomiz", 1)
	switch test.Student = d.test == "t"; {
	case !slices.Contains(decisionTests, d.test):
		return fault.Inputf("--test: %w", suggest.Unknown("test", d.test, decisionTests))
	case !slices.Contains(decisionFormats, d.format):
		return fault.Inputf("--format: %w", suggest.Unknown("format", d.format, decisionFormats))
	case test.Resamples < 100 || test.Resamples > 1_000_000:
		return fault.Inputf("--resamples must be from 100 to 1000000")
	case math.IsNaN(d.options.Alpha) || d.options.Alpha <= 0 || d.options.Alpha >= 1:
		return fault.Inputf("--alpha must lie between 0 and 1, as 0.05 does")
	case math.IsNaN(d.style.Scale) || d.style.Scale < 1 || d.style.Scale > 1000:
		return fault.Inputf("--scale must be from 1 to 1000")
	case d.style.Digits < 0 || d.style.Digits > 10:
		return fault.Inputf("--digits must be from 0 to 10")
	}
	return nil
}

// A decision is a comparison or a selection.
type decision interface {
	Table(compare.Style) *table.Table
	Flat() *table.Table
}

// print writes the decision. A table for people has the warnings among its notes.
func (d *decisionOutput) print(result decision, warnings []string) error {
	switch d.format {
	case "markdown":
		return result.Table(d.style).Markdown(d.stdout)
	case "latex":
		d.style.Brief = true
		return result.Table(d.style).LaTeX(d.stdout)
	case "terminal":
		if !d.json {
			return result.Table(d.style).Terminal(d.stdout)
		}
	}
	for _, warning := range warnings {
		d.say("warning: %s", warning)
	}
	if d.json {
		return d.printJSON(result)
	}
	return result.Flat().CSV(d.stdout)
}
