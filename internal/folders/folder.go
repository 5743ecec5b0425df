package folders

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/gofrs/flock"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// A Folder is a results folder that one run is writing.
//
// Whatever stands in it is whole, and its summary and reports, when it has them,
// agree with its cells. A result that the run displaces is moved to superseded/.
type Folder struct {
	dir  string
	lock *flock.Flock

	mu        sync.Mutex // also orders the moves of cells and the summary
	writers   map[*CellWriter]bool
	displaced int // cells moved to superseded/
}

// Claim opens dir for writing. It must be new, empty, or written by claimgrid,
// and no other run may be writing it.
func Claim(dir string) (*Folder, error) {
	if err := Mark(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, markFile), flock.SetPermissions(0o666))
	f := &Folder{dir: dir, lock: lock, writers: map[*CellWriter]bool{}}
	// Some network file systems have no locks, which is no reason to refuse them.
	if locked, err := f.lock.TryLock(); err == nil && !locked {
		return nil, fault.Inputf("another run is writing to %s: wait for it, or choose another folder with --out", dir)
	}
	return f, nil
}

// Mark makes dir a results folder for a later Claim, under the same conditions.
func Mark(dir string) error {
	if err := checkOurs(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	mark, err := os.OpenFile(filepath.Join(dir, markFile), os.O_RDONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err))
	}
	return mark.Close()
}

func checkOurs(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	} else if err != nil {
		return fault.Inputf("cannot write results to %s: %w", dir, err)
	}
	summary, err := results.ReadSummary(dir)
	switch _, markErr := os.Stat(filepath.Join(dir, markFile)); {
	case errors.Is(err, fault.ErrNewer):
		return err
	case markErr == nil, err == nil && summary.Provenance != nil:
		return nil
	}
	return fault.Inputf("%s holds files that claimgrid did not write, such as %s: choose a new or empty folder with --out", dir, entries[0].Name())
}

// Close drops the cells that were not committed, and lets other runs claim the folder.
func (f *Folder) Close() error {
	for w := range f.writers {
		w.discard()
	}
	return f.lock.Close()
}

// Stored returns the cell that an earlier run left under an id.
func (f *Folder) Stored(id string) (results.Cell, bool) {
	var cell results.Cell
	data, err := os.ReadFile(filepath.Join(f.dir, cellsFolder, id, cellFile))
	return cell, err == nil && json.Unmarshal(data, &cell) == nil
}

// Finish writes the summary and the recipe, and clears away the cells that the
// summary does not list.
func (f *Folder) Finish(summary *results.Summary, recipe Recipe) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	entries, err := os.ReadDir(filepath.Join(f.dir, cellsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listed := map[string]bool{}
	for _, cell := range summary.Cells {
		listed[cell.ID] = true
	}
	for _, entry := range entries {
		if atomicfile.IsPartial(entry.Name()) {
			err = os.RemoveAll(filepath.Join(f.dir, cellsFolder, entry.Name()))
		} else if _, ours := f.Stored(entry.Name()); ours && !listed[entry.Name()] {
			f.displaced++
			err = errors.Join(f.supersedeSummary(), f.supersede(filepath.Join(cellsFolder, entry.Name())))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if f.displaced > 0 {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf(
			"%s no longer in the tables, and moved to %s/", english.Plural(f.displaced, "cell of an earlier run is", "cells of an earlier run are"), supersededFolder))
	}
	if err := recipe.write(f.dir); err != nil {
		return err
	}
	return writeJSON(filepath.Join(f.dir, summaryFile), summary)
}

// supersedeSummary sets aside the summary with the tables and plots made from it.
func (f *Folder) supersedeSummary() error {
	reports, err := Reports(f.dir)
	for _, name := range append(reports, summaryFile) {
		err = errors.Join(err, f.supersede(name))
	}
	return err
}

// supersede moves a file or folder, if it exists, to superseded/.
func (f *Folder) supersede(name string) error {
	from, to := filepath.Join(f.dir, name), filepath.Join(f.dir, supersededFolder, name)
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.RemoveAll(to)); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func writeJSON(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", " ")
		return encoder.Encode(value)
	})
}
