package folders

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/history"
)

// Finish adds the run to the history and brings it to the top. The cells and
// prepared splits that the summary lists must have been written, or stand at the top.
func (f *Folder) Finish(summary *results.Summary, recipe Recipe) error {
	run := history.Run{
		Number: max(f.newest.Number, f.lastDeleted()) + 1, Name: summary.Name, Note: recipe.Note,
		Date: time.Now().UTC().Format(time.RFC3339),
	}
	home := history.RunFolder(f.dir, run.Number)
	scratch := atomicfile.Partial(home)
	defer os.RemoveAll(scratch)

	own := recipe.contents()
	if fill := f.documentsFile(summary); fill != nil {
		own[history.DocumentsFile] = fill
	}
	own[summaryFile] = asJSON(summary)
	files, err := writeOwn(scratch, own)
	if err != nil {
		return err
	}
	for _, cell := range summary.Cells {
		files = append(files, f.filesOf(path.Join(cellsFolder, cell.ID))...)
	}
	for _, split := range summary.Prepared {
		if history.IsPath(split.File) {
			files = append(files, f.filesOf(split.File)...)
		}
	}
	files.Sort()
	files = slices.Compact(files)
	for part, before := range f.top.Parts() {
		if path.Dir(part) == cellsFolder && !slices.Equal(before, files.At(part)) {
			run.Displaced++
		}
	}
	if recipe.Config != "" {
		if err := atomicfile.Write(filepath.Join(scratch, placesFile), asJSON(recipe.Places)); err != nil {
			return err
		}
	}
	if err := writeRecord(scratch, run, files); err != nil {
		return err
	}

	s := history.Switch{From: f.newest.Number, To: run.Number, SameReports: sameReports(f.top, files), SameChoices: f.newest.Name == run.Name}
	if err := f.keepMade(s); err != nil {
		return err
	}
	if err := atomicfile.Write(f.inHistory(history.SwitchFile), asJSON(s)); err != nil {
		return err
	}
	if err := os.Rename(scratch, home); err != nil {
		return err
	}
	before := f.top
	f.newest, f.top = run, files
	return f.completeSwitch(s, before, files)
}

// writeOwn writes the files that a run shares with no other, in its folder in the history.
func writeOwn(home string, contents map[string]filler) (files history.Files, err error) {
	for name, fill := range contents {
		sum, err := writeSummed(filepath.Join(home, filepath.FromSlash(name)), fill)
		if err != nil {
			return nil, err
		}
		files = append(files, history.File{Path: name, Sum: sum})
	}
	return files, nil
}

// writeRecord writes what the history says of a run.
func writeRecord(home string, run history.Run, files history.Files) error {
	if err := atomicfile.Write(filepath.Join(home, history.ChecksumsFile), files.Write); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(home, history.RunFile), asJSON(run))
}

// sameReports reports whether two runs have the same config and cells, and so the same tables and plots.
func sameReports(a, b history.Files) bool {
	return slices.EqualFunc(a, b, func(a, b history.File) bool { return a == b || a.Path == summaryFile && b.Path == summaryFile })
}

// lastDeleted returns a number that no deleted run's was above.
func (f *Folder) lastDeleted() int {
	text, _ := os.ReadFile(f.inHistory(history.CounterFile))
	number, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return number
}
