package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/cli/submit"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/history"
)

func (a *app) submitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "submit DIR | submit --check FILE... --format F --test FILE",
		Short: "Run the chosen cells on test and write the official files, or check such files",
		Long: `Run the cells that select chose in DIR on the test split, and write each
official file, named and zipped as its task requires. A dataset without one
gets a TREC run or a plain table. Every file is read back and checked. An item
that fails blocks its file, unless a fallback is named.

With --check, check files made anywhere against the task's test file.`,
		Example: `  claimgrid submit results
  claimgrid submit results --fallback copy --set 'dataset.claims.test=test/test-{language}.csv'
  claimgrid submit results --only language=bn,te --use zero-shot
  claimgrid submit --check task2_deu.zip --format ct25-claimnorm --test test-deu.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	var options submit.Options
	var run experiments.RunOptions
	config, cache, flags := configFlags(command), cacheFlag(command), command.Flags()
	flags.Lookup("data").Usage = "`folder` that data paths start from (default where the run found them)"
	flags.StringVar(&options.Out, "out", "", "`folder` for the test run, with the files in its folder "+submit.Folder+" (default DIR-test)")
	flags.StringVar(&options.Split, "split", "test", "`split` to predict")
	flags.StringArrayVar(&options.Only, "only", nil,
		"submit only for the datasets with `KEY=A,B`, where KEY is dataset or language")
	flags.StringArrayVar(&options.Use, "use", nil,
		"the system to submit in place of the chosen one, as its name or `KEY=VALUE`; may be repeated")
	flags.StringArrayVar(&options.Fallback, "fallback", nil,
		"the system that answers for failed items, as its name or `KEY=VALUE`; may be repeated")
	flags.StringVar(&options.Answer, "fallback-answer", "",
		"the label or `text` for failed items that no --fallback answers; none for a ranking")
	flags.StringVar(&options.Tag, "tag", "", "`name` of the run in files that carry one (default the system's)")
	flags.BoolVar(&run.Offline, "offline", false, "make no model call and need no key")
	noteFlag(command, &run)
	budgetFlag(command, &run)
	trustFlag(command)
	check := flags.Bool("check", false, "check the named files, and run nothing")
	format := flags.String("format", "", "with --check, the `layout` of the test file: "+strings.Join(submission.Formats(), ", "))
	test := flags.String("test", "", "with --check, the task's test `file`")
	language := flags.String("language", "", "with --check, the `code` of its language, if the file's name does not tell")
	encoding := flags.String("encoding", "", "with --check, the `name` of its encoding, such as windows-1250 (default UTF-8)")
	asJSON := flags.Bool("json", false, "print JSON")
	command.MarkFlagsRequiredTogether("check", "format", "test")
	for _, name := range []string{"out", "split", "only", "use", "fallback", "fallback-answer", "tag", "set", "data", "note", "trust"} {
		command.MarkFlagsMutuallyExclusive("check", name)
	}

	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case *check:
			opened, err := submission.OpenAs(*format, *test, *language, *encoding)
			if err != nil {
				return err
			}
			return a.checkSubmissions(opened, args, *asJSON)
		case len(args) > 1 || *language != "" || *encoding != "":
			return fault.Inputf("submit takes one results folder; to check files, add --check, --format and --test")
		case strings.ContainsFunc(options.Tag, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' }):
			return fault.Inputf("--tag must be one word, without quotes")
		case flags.Changed("fallback-answer") && strings.TrimSpace(options.Answer) == "":
			return fault.Inputf("--fallback-answer is empty, and no task takes an empty answer")
		}
		run.Cache = *cache
		outcomes, err := a.submitStored(command, args[0], *config, options, run)
		if err != nil {
			return err
		}
		return a.printOutcomes(outcomes, *asJSON)
	}
	return command
}

// submitStored submits from the run that name stands for.
func (a *app) submitStored(
	command *cobra.Command, name string, config experiments.Options, options submit.Options, run experiments.RunOptions,
) ([]submit.Outcome, error) {
	stored, err := compare.Open(name)
	if err != nil {
		return nil, err
	}
	dir, _, _ := history.Split(stored.Dir)
	if options.Out == "" {
		options.Out = besideFolder(dir, "-"+options.Split)
	} else if isAmong(options.Out, []string{dir}) {
		return nil, fault.Inputf("--out would replace the results that the choice rests on: name another folder")
	}
	if split, held := otherSplit(options.Out, options.Split); held {
		return nil, fault.Inputf("%s holds a run on %s, which this one would displace: name another folder with --out",
			options.Out, cmp.Or(split, "a gold file"))
	}
	run.Out = options.Out
	policy := a.storedPolicy(command, dir, config)
	if !command.Flags().Changed("cache") && os.Getenv("CLAIMGRID_CACHE") == "" && len(stored.Summary.Models) > 0 {
		run.Cache = a.cacheOfRun(stored.Dir, run.Cache, policy)
	}
	options.Say = func(message string) { a.say("%s", message) }
	options.Execute = func(cells *grid.Grid, payOnlyFor map[*grid.Job][]string) (*results.Summary, error) {
		run.PayOnlyFor = payOnlyFor
		summary, err := a.runTest(command.Context(), &experiments.Experiment{Grid: cells}, run)
		if err == nil { // the fallback gets what the choice has left of the budget
			for _, use := range summary.Models {
				run.Share.Spent += use.Spent.Cost
			}
		}
		return summary, err
	}
	return submit.Submit(submit.Stored{Run: stored, Registry: a.registry, Data: config.Data, Set: config.Set, Trust: policy}, options)
}

// otherSplit returns a split other than the given one that dir holds results of. An earlier submit leaves none.
func otherSplit(dir, split string) (other string, held bool) {
	summary, err := results.ReadSummary(dir)
	if err != nil {
		return "", false
	}
	for _, cell := range summary.Cells {
		if cell.Split != split {
			return cell.Split, true
		}
	}
	return "", false
}

// besideFolder returns the folder's path with a suffix, even if that path is "." or "..".
func besideFolder(dir, suffix string) string {
	if base := filepath.Base(dir); base == "." || base == ".." {
		dir, _ = filepath.Abs(dir)
	}
	return dir + suffix
}

// runTest runs an experiment on the test split. Unlike run it prints no table, and does not warn that the split has no gold.
func (a *app) runTest(ctx context.Context, experiment *experiments.Experiment, options experiments.RunOptions) (*results.Summary, error) {
	progress := a.newProgress(experiment.Grid.Name)
	summary, err := experiment.Run(ctx, progress.watch(options))
	progress.close()
	if err != nil {
		return summary, err
	}
	err = a.writeReports(options.Out, summary)
	shown := *summary
	shown.Cells = slices.DeleteFunc(slices.Clone(summary.Cells), func(cell results.Cell) bool {
		_, isFallback := options.PayOnlyFor[experiment.Grid.JobOf(cell)]
		return isFallback // it is not meant to be whole
	})
	shown.Warnings = nil
	for _, warning := range summary.AllWarnings() {
		if warning.Kind != results.NoGoldWarning {
			shown.Warn(warning)
		}
	}
	a.notices(options.Out, &shown)
	return summary, err
}

func (a *app) printOutcomes(outcomes []submit.Outcome, asJSON bool) (err error) {
	list := table.New(3, "File", "Dataset", "System", "Rows", "Fallbacks")
	blocked, fellBack := 0, 0
	for _, o := range outcomes {
		fellBack += len(o.FellBack)
		for _, file := range o.Files {
			list.Add(file.File, o.Dataset, o.System, strconv.Itoa(file.Rows), strconv.Itoa(len(o.FellBack)))
			for _, warning := range file.Warnings {
				a.say("warning: %s: %s", file.File, warning)
			}
		}
	}
	if asJSON {
		err = a.printJSON(outcomes)
	} else {
		err = a.printTables(list)
	}
	for _, o := range outcomes {
		if o.Blocked != "" {
			blocked++
			a.say("blocked: %s: %s: %s", o.Dataset, o.System, o.Blocked)
		}
	}
	switch {
	case blocked > 0:
		return errors.Join(err, fmt.Errorf("no file was written for %d of %d datasets", blocked, len(outcomes)))
	case err == nil && fellBack > 0:
		return errItemsFailed
	}
	return err
}

func (a *app) checkSubmissions(test *submission.Test, paths []string, asJSON bool) (err error) {
	var checked []*submission.Report
	faulty := 0
	for _, path := range paths {
		report, err := test.Check(path)
		if err != nil {
			return err
		}
		checked = append(checked, report)
		if report.Problems != nil {
			faulty++
		}
	}
	if asJSON {
		err = a.printJSON(checked)
	} else {
		err = a.printChecks(checked)
	}
	if faulty > 0 {
		return cmp.Or(err, fault.Inputf("%d of %d files are not fit to submit", faulty, len(paths)))
	}
	return err
}

func (a *app) printChecks(checked []*submission.Report) error {
	var out strings.Builder
	for _, report := range checked {
		line := func(kind, text string) { out.WriteString(printable.Line(report.File+": "+kind+": "+text) + "\n") }
		for _, problem := range report.Problems {
			line("problem", problem)
		}
		for _, warning := range report.Warnings {
			line("warning", warning)
		}
		if report.Problems == nil {
			line("ok", fmt.Sprintf("%d rows", report.Rows))
		}
	}
	_, err := fmt.Fprint(a.stdout, out.String())
	return err
}
