package folders

import (
	"crypto/sha256"
	"hash"
	"os"
	"path"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/history"
)

// A CellWriter streams one cell's records to a folder that takes its place
// when the cell is whole.
type CellWriter struct {
	folder     *Folder
	scratch    string
	items, run *summedFile // run is nil until it is needed
}

// A summedFile is a file whose checksum is taken as it is written.
type summedFile struct {
	*atomicfile.File
	name string
	hash hash.Hash
}

func (w *CellWriter) create(name string) (*summedFile, error) {
	file, err := atomicfile.Create(filepath.Join(w.scratch, name))
	if err != nil {
		return nil, err
	}
	return &summedFile{file, name, sha256.New()}, nil
}

func (f *summedFile) append(data []byte) error {
	f.hash.Write(data)
	_, err := f.Write(data)
	return f.Explain(err)
}

// NewCell starts the cell with the given id. If ranked is set it has a
// run.trec even when nothing is retrieved.
func (f *Folder) NewCell(id string, ranked bool) (*CellWriter, error) {
	w := &CellWriter{folder: f, scratch: atomicfile.Partial(filepath.Join(f.dir, cellsFolder, id))}
	var err error
	w.items, err = w.create(itemsFile)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writers[w] = true
	if ranked {
		err = w.startRun()
	}
	return w, err
}

func (w *CellWriter) startRun() (err error) {
	if w.run == nil {
		w.run, err = w.create(runFile)
	}
	return err
}

// Append writes the next item. The record must not be used again.
func (w *CellWriter) Append(record Record) error {
	defer record.release()
	if err := w.items.append(record.item); err != nil || len(record.run) == 0 {
		return err
	}
	if err := w.startRun(); err != nil {
		return err
	}
	return w.run.append(record.run)
}

// Commit stores the cell.
func (w *CellWriter) Commit(cell results.Cell) error {
	part := path.Join(cellsFolder, cell.ID)
	sum, err := writeSummed(filepath.Join(w.scratch, cellFile), asJSON(cell))
	if err != nil {
		return err
	}
	files := history.Files{{Path: path.Join(part, cellFile), Sum: sum}}
	for _, file := range []*summedFile{w.items, w.run} {
		if file == nil {
			continue
		}
		if err := file.Commit(); err != nil {
			return err
		}
		files = append(files, history.File{Path: path.Join(part, file.name), Sum: history.Sum(file.hash.Sum(nil))})
	}
	if err := w.folder.place(w.scratch, files); err != nil {
		return err
	}
	w.folder.mu.Lock()
	defer w.folder.mu.Unlock()
	delete(w.folder.writers, w)
	return nil
}

func (w *CellWriter) discard() {
	w.items.Discard()
	if w.run != nil {
		w.run.Discard()
	}
	_ = os.RemoveAll(w.scratch)
}

// RunFile returns the path of a cell's TREC run in a results folder.
func RunFile(cellID string) string { return path.Join(cellsFolder, cellID, runFile) }
