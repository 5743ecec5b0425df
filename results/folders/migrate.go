package folders

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results/history"
)

// copiedFile, in the history, lists the files of superseded/ that were copied and have yet to be removed.
const copiedFile = "copied-from-superseded"

// A migration copies the runs of a folder that has no history into one, which is built under another name.
type migration struct {
	*Folder
	scratch string
	shown   history.Files // of the run at the top, if there is one
	copied  []string      // paths under superseded/
}

// beginHistory gives the folder a history of the runs that it has. Until that is whole, nothing else is touched.
func (f *Folder) beginHistory() error {
	target := f.inHistory("")
	if len(namesIn(target)) > 0 {
		return fault.Inputf("%s is not a history that claimgrid can add to, since it has no %s: give it another name",
			target, history.CounterFile)
	}
	runs, err := history.Format1Runs(f.dir)
	if err != nil {
		return err
	}
	m := &migration{Folder: f, scratch: atomicfile.Partial(target)}
	defer os.RemoveAll(m.scratch)
	for _, run := range slices.Backward(runs) {
		if err := m.copyRun(run); err != nil {
			return err
		}
	}

	contents := map[string]filler{history.CounterFile: asText("0\n")}
	if m.copied != nil {
		contents[copiedFile] = asText(strings.Join(m.copied, "\n"))
	}
	if m.shown == nil && len(runs) > 0 { // a run displaced the summary, and did not finish
		contents[history.SwitchFile] = asJSON(history.Switch{To: len(runs)})
	}
	if _, err := writeOwn(m.scratch, contents); err != nil {
		return err
	}
	if !history.Exists(f.atTop(gitFile)) {
		if err := atomicfile.Write(f.atTop(gitFile), asText(gitRule)); err != nil {
			return err
		}
	}
	if err := errors.Join(removeIfThere(target), os.Rename(m.scratch, target)); err != nil {
		return err
	}
	return f.resume()
}

func (m *migration) copyRun(run *history.Format1Run) error {
	var files history.Files
	own := map[string]filler{}
	if run.Summary != nil {
		own[summaryFile] = asText(string(run.Summary))
	}
	for name, source := range run.Sources {
		m.noteCopied(source)
		if history.PartOf(name) == "" {
			own[name] = asCopy(os.DirFS(filepath.Dir(source)), filepath.Base(source))
			continue
		}
		sum, err := sumOf(source)
		if err != nil {
			return err
		}
		files = append(files, history.File{Path: name, Sum: sum})
	}
	home := filepath.Join(m.scratch, strconv.Itoa(run.Number))
	ownFiles, err := writeOwn(home, own)
	if err != nil {
		return err
	}
	files = append(files, ownFiles...)
	files.Sort()

	if run.Home == m.dir {
		m.shown = files
	} else if err := errors.Join(m.copyParts(run, files), m.copyReports(run.Home, home)); err != nil {
		return err
	}
	return errors.Join(copyTree(filepath.Join(m.dir, placesFile), filepath.Join(home, placesFile)), writeRecord(home, run.Run, files))
}

// copyParts copies the cells and prepared splits that the run at the top does not have.
func (m *migration) copyParts(run *history.Format1Run, files history.Files) error {
	for part, list := range files.Parts() {
		if slices.Equal(list, m.shown.At(part)) {
			continue
		}
		for _, file := range list {
			target := filepath.Join(m.scratch, list.StoredName(), filepath.FromSlash(file.Path[len(part):]))
			if err := copyFile(run.Sources[file.Path], target); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyReports copies the displaced tables, plots and page, which had no list.
func (m *migration) copyReports(from, to string) error {
	if from == "" {
		return nil
	}
	names := []string{PageFile}
	for _, folder := range []string{TablesFolder, PlotsFolder} {
		for _, name := range namesIn(filepath.Join(from, folder)) {
			names = append(names, path.Join(folder, name))
		}
	}
	var list []Report
	for _, name := range names {
		source := filepath.Join(from, name)
		sum := Checksum(source)
		if sum == "" {
			continue
		}
		if err := copyFile(source, filepath.Join(to, name)); err != nil {
			return err
		}
		m.noteCopied(source)
		list = append(list, Report{name, sum})
	}
	return ListReports(to, list)
}

func (m *migration) noteCopied(source string) {
	name, err := filepath.Rel(filepath.Join(m.dir, history.SupersededFolder), source)
	if err == nil && filepath.IsLocal(name) {
		m.copied = append(m.copied, filepath.ToSlash(name))
	}
}

// clearSuperseded removes from superseded/ the files that the history has taken, and sets aside any others.
func (f *Folder) clearSuperseded() error {
	list, err := os.ReadFile(f.inHistory(copiedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	superseded := f.atTop(history.SupersededFolder)
	for name := range strings.SplitSeq(string(list), "\n") {
		if !filepath.IsLocal(name) {
			continue
		}
		if err := removeIfThere(filepath.Join(superseded, name)); err != nil {
			return err
		}
	}
	if !removeEmpty(superseded) {
		if err := f.setAside(superseded, history.SupersededFolder); err != nil {
			return err
		}
	}
	return os.Remove(f.inHistory(copiedFile))
}

// removeEmpty removes the folders at and under path that hold no file, and reports whether nothing is left.
func removeEmpty(path string) bool {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.IsDir() {
			removeEmpty(filepath.Join(path, entry.Name()))
		}
	}
	return removeIfThere(path) == nil
}
