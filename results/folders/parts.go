package folders

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/results/history"
)

// place takes in a part of the new run, a cell or a prepared split, that was written at scratch.
//
// It goes to the top if that is free, so that an interrupted run leaves its cells there.
// Otherwise it waits in the history for the run to finish. One that the folder has is not stored again.
func (f *Folder) place(scratch string, files history.Files) error {
	part := history.PartOf(files[0].Path)
	f.mu.Lock()
	f.written[part] = files
	f.mu.Unlock()

	top, stored, newest := f.atTop(part), f.inHistory(files.StoredName()), f.top.At(part)
	switch {
	case history.Exists(stored) && slices.Equal(filesAt(stored, part), files):
		return os.RemoveAll(scratch)
	case history.Exists(stored): // it was changed
		if err := f.setAside(stored, part); err != nil {
			return err
		}
	case len(newest) == 0 && !history.Exists(top):
		return move(scratch, top)
	case (len(newest) == 0 || slices.Equal(newest, files)) && slices.Equal(filesAt(top, part), files):
		return os.RemoveAll(scratch)
	}
	return move(scratch, stored)
}

// filesAt returns the files of a part that lies at place, as they are now.
func filesAt(place, part string) (files history.Files) {
	names := []string{""}
	if path.Dir(part) == cellsFolder {
		names = history.CellFiles()
	}
	for _, name := range names {
		if sum, err := sumOf(filepath.Join(place, name)); err == nil {
			files = append(files, history.File{Path: path.Join(part, name), Sum: sum})
		}
	}
	return files
}

// filesOf returns the files of a part of the new run: those just written, or else those at the top.
func (f *Folder) filesOf(part string) history.Files {
	if files := f.written[part]; files != nil {
		return files
	} else if files := f.top.At(part); len(files) > 0 {
		return files
	}
	return filesAt(f.atTop(part), part) // an interrupted run left them
}

// setAside keeps what lies at place, which is in the way and is no run's: a
// file that the user changed, or a cell of a run that never finished.
func (f *Folder) setAside(place, name string) error {
	for n := 1; ; n++ {
		aside := f.inHistory(path.Join(asideFolder, fmt.Sprint(n), name))
		if !history.Exists(aside) {
			return move(place, aside)
		}
	}
}
