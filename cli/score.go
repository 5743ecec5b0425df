package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/experiments/scoring"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/reports"
	"github.com/claimgrid/claimgrid/results"
)

// toStdout is the value of --items that stands for standard output.
const toStdout = "-"

func (a *app) scoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "score --format F --gold FILE --pred FILE...",
		Short: "Score prediction files made anywhere",
		Long: `Score prediction files made anywhere: TREC runs, official submissions (zipped
too) and plain tables. Each file is a row of the table.

The denominator is the gold file. A prediction that is missing, empty or not
one of the labels is a counted failure, and scores zero.`,
		Example: `  claimgrid score --format trec --gold qrels.txt --pred runs/*.txt --metrics MAP@5,nDCG@10
  claimgrid score --format ct25-claimnorm --gold dev-tha.csv --pred task2_tha.zip --metrics METEOR,METEOR:unicode
  claimgrid score --format ct25-claimnorm --gold dev-eng.csv --pred a.csv b.csv --out scored && claimgrid compare scored
  claimgrid score --format ct24-rumors --gold dev.jsonl --pred verdicts.jsonl --metrics strict-macro-F1
  claimgrid score --format table --gold gold.csv --set columns.label=rating --pred mine.csv --json`,
	}
	var options scoring.Options
	var formats []string
	for _, format := range a.registry.Formats {
		formats = append(formats, format.Name)
	}
	flags := command.Flags()
	flags.StringVar(&options.Format, "format", "", "`layout` of the gold file: "+strings.Join(formats, ", "))
	flags.StringVar(&options.Gold, "gold", "", "`file` with the right answers; for the format trec, the qrels")
	predictions := &fileList{arguments: flags.Args}
	flags.Var(predictions, "pred", "`file` of predictions; more may follow it, and it may be repeated")
	flags.StringSliceVar(&options.Metrics, "metrics", nil, "`names` of metrics, such as R@5,MAP (default the task's)")
	flags.StringVar(&options.Task, "task", "", "`task` to score, if the format serves several (default by the metrics, else its first)")
	flags.StringVar(&options.Language, "language", "", "`code` of the texts' language, such as deu")
	flags.StringArrayVar(&options.Set, "set", nil, "give one of the format's keys, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&options.Column, "column", "", "`name` of the column that holds the predictions, if it is not a usual one")
	flags.StringVar(&options.Sheet, "sheet", "", "`name` of the sheet that holds the predictions, in a workbook with several")
	flags.StringVar(&options.Order, "order", "", "`column` that orders a run, rank or score (default score, unless the ranks oppose it)")
	flags.StringVar(&options.Encoding, "encoding", "",
		"`name` of the encoding of the gold and the predictions, such as windows-1250 (default UTF-8)")
	flags.IntVar(&options.Seed, "seed", 1, "`number` that seeds the bootstrap")
	flags.IntVar(&options.Resamples, "resamples", 1000, "`number` of bootstrap resamples behind each interval")
	flags.StringVar(&options.Out, "out", "", "also store the scores in this results `folder`, for compare, select and report")
	slicedBy := flags.StringSlice("slice", nil, "`names` of columns of the gold file, for each of whose values scores are given too")
	items := flags.String("items", "", "write each item's scores to this `file` as JSON Lines; - prints them in place of the table")
	asJSON := flags.Bool("json", false, "print the summary as JSON, unrounded and with signatures")
	for _, name := range []string{"format", "gold", "pred"} {
		_ = command.MarkFlagRequired(name) // it fails only for a flag that is not declared
	}

	command.RunE = func(command *cobra.Command, args []string) error {
		options.Predictions = predictions.mergedWith(args)
		if len(*slicedBy) > 0 {
			list, _ := json.Marshal(*slicedBy) // which TOML reads too
			options.Set = append(options.Set, "slices="+string(list))
		}
		switch {
		case options.Resamples < 100 || options.Resamples > 100_000:
			return fault.Inputf("--resamples must be from 100 to 100000")
		case *items == toStdout && *asJSON:
			return fault.Inputf("--json and --items - would both go to standard output: give --items a file")
		}
		summary, err := a.score(command.Context(), options, *items)
		if err != nil {
			return err
		}
		if options.Out != "" {
			if err := a.writeReports(options.Out, summary); err != nil {
				return err
			}
		}
		if *asJSON {
			err = a.printJSON(summary)
		} else if *items != toStdout {
			err = reports.Options{Registry: a.registry}.Print(a.stdout, summary)
		}
		a.scoreWarnings(summary, options.Predictions)
		return err
	}
	return command
}

// score scores the files, and writes their items to the named place, if any.
func (a *app) score(ctx context.Context, options scoring.Options, items string) (*results.Summary, error) {
	if items == "" {
		return scoring.Score(ctx, a.registry, options)
	}
	out := bufio.NewWriter(printable.JSON(a.stdout))
	finish := out.Flush
	if items != toStdout {
		if err := checkItemsFile(items, options.Inputs()); err != nil {
			return nil, err
		}
		file, err := atomicfile.Create(items)
		if err != nil {
			return nil, fault.Inputf("--items: %w", err)
		}
		defer file.Discard()
		out, finish = file.Writer, file.Commit
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	options.Each = func(item scoring.Item) error { return encoder.Encode(item) }
	summary, err := scoring.Score(ctx, a.registry, options)
	if err != nil {
		return nil, err
	}
	return summary, finish()
}

// checkItemsFile lets --items replace nothing but an empty file or its own earlier output.
func checkItemsFile(path string, inputs []string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil // creating the file will tell if it can't be done
	case isAmong(path, inputs):
		return fault.Inputf("--items would overwrite %s, which is being scored: name another file", path)
	case !info.Mode().IsRegular():
		return fault.Inputf("--items: %s is not a regular file: name one, or - for standard output", path)
	case info.Size() > 0 && !holdsScoredItems(path):
		return fault.Inputf("--items would overwrite %s, which score did not write, or not all of it: "+
			"name another file, or remove this one", path)
	}
	return nil
}

// holdsScoredItems reports whether every line of the file is one that --items writes.
func holdsScoredItems(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 4*records.MaxRecord)
	for lines.Scan() {
		decoder := json.NewDecoder(bytes.NewReader(lines.Bytes()))
		decoder.DisallowUnknownFields()
		var item scoring.Item
		if decoder.Decode(&item) != nil || decoder.More() || item.System == "" || item.ID == "" || item.Status == "" {
			return false
		}
	}
	return lines.Err() == nil
}

// scoreWarnings shows every warning, since there may be no stored summary to hold them.
func (a *app) scoreWarnings(summary *results.Summary, paths []string) {
	for _, warning := range summary.Warnings {
		a.say("warning: %s", warning)
	}
	for i, cell := range summary.Cells {
		for _, warning := range cell.AllWarnings() {
			if warning.Kind == results.DataWarning { // it names its file already
				a.say("warning: %s", warning.Text)
			} else {
				a.say("warning: %s: %s", paths[i], warning.Text)
			}
		}
	}
}

// isAmong reports whether the file at path is one of the others, by whatever name.
func isAmong(path string, others []string) bool {
	file, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(others, func(name string) bool {
		other, err := os.Stat(name)
		return err == nil && os.SameFile(file, other)
	})
}

// A fileList is a repeatable flag that remembers where its values stood among
// the arguments, so that "--pred a b --pred c" keeps its order.
type fileList struct {
	arguments func() []string // those parsed so far
	files     []string
	merged    int // how many of the arguments are in files
}

func (l *fileList) Set(file string) error {
	arguments := l.arguments()
	l.files, l.merged = append(l.mergedWith(arguments), file), len(arguments)
	return nil
}

func (l *fileList) mergedWith(arguments []string) []string {
	return slices.Concat(l.files, arguments[l.merged:])
}

func (l *fileList) String() string { return strings.Join(l.files, " ") }
func (l *fileList) Type() string   { return "file" }
