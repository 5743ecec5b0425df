package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
)

func (a *app) runsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "runs DIR",
		Short: "List the runs that a results folder holds, or delete some",
		Long: `List the runs that a results folder holds, oldest first, each with what changed
since the one before. DIR@N names run N wherever a results folder is read.

Nothing but --delete ever removes a run, and its number is not given again. If
the newest run is deleted, the one before it comes back to the top of the folder.`,
		Example: `  claimgrid runs claimgrid-results/normalization
  claimgrid compare results@1 results@3
  claimgrid runs results --delete 2,3`,
		Args: cobra.ExactArgs(1),
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	doomed := command.Flags().IntSlice("delete", nil, "delete the runs with these `numbers`, and the cells that no other run has")

	command.RunE = func(_ *cobra.Command, args []string) error {
		dir := args[0]
		if folder, _, numbered := history.Split(dir); numbered {
			return fault.Inputf("runs takes a results folder, and not one of its runs: name %s", folder)
		}
		runs, err := results.Runs(dir)
		if err == nil && len(runs) == 0 {
			err = fault.Inputf("%s holds no finished run", dir)
		}
		if err == nil && len(*doomed) > 0 {
			if err := a.deleteRuns(dir, *doomed); err != nil {
				return err
			}
			runs, err = results.Runs(dir)
		}
		if err != nil {
			return err
		}
		entries, err := describeRuns(dir, runs)
		if err != nil {
			return err
		} else if *asJSON {
			return a.printJSON(entries)
		}
		return a.printRuns(entries)
	}
	return command
}

func (a *app) deleteRuns(dir string, numbers []int) error {
	folder, err := folders.LockForRun(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	newest := folder.Newest()
	if err := folder.Delete(numbers); err != nil {
		return err
	}
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	a.say("Deleted %s %s of %s", english.PluralWord(len(numbers), "run", ""), english.WordSeries(words, "and"), dir)
	if folder.Newest() == newest {
		return nil
	}
	summary, err := results.ReadSummary(dir)
	if err == nil && summary.Shard == nil {
		err = a.writeReports(dir, summary)
	}
	return err
}

func (a *app) printRuns(entries []runEntry) error {
	list := table.New(4, "Run", "Date", "What changed", "Note", "Cells", "Failed items")
	for _, e := range entries {
		changes := strings.Join(e.Changes, "; ")
		if e.Error != "" {
			changes = "cannot be read"
			a.say("warning: %s", e.Error)
		}
		list.Add(fmt.Sprint(e.Number), e.Date, changes, e.Note, fmt.Sprint(e.Cells), fmt.Sprint(e.Failed))
	}
	return a.printTables(list)
}

// sayNumber tells where the run that has just finished stands in its folder's history.
func (a *app) sayNumber(dir string) {
	runs, _ := results.Runs(dir) // the run is stored, whether or not this can be said
	if len(runs) < 2 {
		return
	}
	before, run := runs[len(runs)-2], runs[len(runs)-1]
	run.Displaced -= resumedCells(history.Name(dir, before.Number), dir)
	line := fmt.Sprintf("This is run %d of the folder. Run %d is kept as %s", run.Number, before.Number, history.Name(dir, before.Number))
	if run.Displaced > 0 {
		line += fmt.Sprintf(", with %s no longer in the tables", english.Plural(run.Displaced, "cell that is", "cells that are"))
	}
	a.say("%s.", line)
	if run.Displaced > 0 {
		a.say("An earlier cell stays in the tables only if its settings, files, models and stored format are the same.")
	}
}

// resumedCells counts the unfinished cells of one run that a later run took further.
func resumedCells(earlier, later string) (n int) {
	before, err := results.ReadSummary(earlier)
	after, afterErr := results.ReadSummary(later)
	if err != nil || afterErr != nil {
		return 0
	}
	for _, old := range before.Cells {
		resumes := func(cell results.Cell) bool {
			return cell.ID == old.ID && cell.Inputs == old.Inputs && (cell.Failed < old.Failed || cell.Incomplete == "")
		}
		if old.Incomplete != "" && slices.ContainsFunc(after.Cells, resumes) {
			n++
		}
	}
	return n
}
