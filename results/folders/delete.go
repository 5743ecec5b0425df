package folders

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results/history"
)

// Delete deletes runs, and the cells that no other run has. If the newest
// is among them, the newest of the others comes back to the top, without its reports.
func (f *Folder) Delete(numbers []int) error {
	all, err := history.Numbers(f.dir)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		if !slices.Contains(all, number) {
			return history.NoSuchRun(f.dir, number)
		}
	}
	kept := slices.DeleteFunc(all, func(number int) bool { return slices.Contains(numbers, number) })
	if len(kept) == 0 {
		return fault.Inputf("that would leave no run in %s: to be rid of them all, remove the folder", f.dir)
	}
	var last history.Files // of the newest run that is kept
	needed := map[string]bool{}
	for _, number := range kept {
		last, err = history.ReadFiles(f.dir, number)
		if err != nil {
			return fault.Inputf("nothing was deleted, since the cells that run %d needs are not known: %w", number, err)
		}
		for _, files := range last.Parts() {
			needed[files.StoredName()] = true
		}
	}

	counter := fmt.Sprintln(max(f.lastDeleted(), f.newest.Number))
	if err := atomicfile.Write(f.inHistory(history.CounterFile), asText(counter)); err != nil {
		return err
	}
	for _, number := range numbers {
		if number == f.newest.Number {
			continue
		}
		if err := removeAtOnce(history.RunFolder(f.dir, number)); err != nil {
			return err
		}
	}
	if slices.Contains(numbers, f.newest.Number) {
		s := history.Switch{From: f.newest.Number, To: slices.Max(kept), SameReports: sameReports(f.top, last)}
		if err := atomicfile.Write(f.inHistory(history.SwitchFile), asJSON(s)); err != nil {
			return err
		}
		if err := f.completeSwitch(s, f.top, last); err != nil {
			return err
		}
	}
	return cmp.Or(f.readNewest(), f.removeStored(needed))
}

// removeStored removes the parts in the history, but for those that are needed.
func (f *Folder) removeStored(needed map[string]bool) error {
	for _, folder := range []string{cellsFolder, preparedFolder} {
		for _, name := range namesIn(f.inHistory(folder)) {
			stored := filepath.Join(folder, name)
			if needed[stored] {
				continue
			}
			if err := removeAtOnce(f.inHistory(stored)); err != nil {
				return err
			}
		}
	}
	return nil
}
