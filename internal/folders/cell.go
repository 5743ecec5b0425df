package folders

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
)

// storedHits is how much of a ranking stands in items.jsonl.
const storedHits = 10

// Abridged returns the item with as much of its ranking as a record shows.
func Abridged(i results.Item) results.Item {
	ranking := i.Prediction.Ranking
	i.Prediction.Ranking = ranking[:min(len(ranking), storedHits)]
	return i
}

// A Record is an item as it is stored. Encoding is apart from writing so that
// items can be encoded in parallel and written in order.
type Record struct {
	item, run []byte
}

// Encode makes the record of an item that holds its whole ranking. The tag ends
// each line of the TREC run.
func Encode(item results.Item, tag string) (Record, error) {
	ranking := item.Prediction.Ranking
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(Abridged(item)); err != nil {
		return Record{}, err
	}
	if len(ranking) == 0 {
		return Record{item: line.Bytes()}, nil
	}

	head, tail := runField(item.ID)+" Q0 ", " "+runField(tag)+"\n"
	run := make([]byte, 0, len(ranking)*(len(head)+len(ranking[0].ID)+len(tail)+28))
	for i, hit := range ranking {
		run = append(append(append(run, head...), runField(hit.ID)...), ' ')
		run = append(strconv.AppendInt(run, int64(i+1), 10), ' ')
		// Every digit is kept, so that the file scores exactly as the ranking did.
		run = append(strconv.AppendFloat(run, hit.Score, 'g', -1, 64), tail...)
	}
	return Record{line.Bytes(), run}, nil
}

// runField percent-escapes white space, which separates a TREC run's fields.
func runField(text string) string {
	if !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsSpace(r) {
			out.WriteString(url.PathEscape(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// A CellWriter streams one cell's records to a folder that takes its place
// when the cell is whole.
type CellWriter struct {
	folder     *Folder
	scratch    string
	items, run *atomicfile.File // run is nil until it is needed
}

// NewCell starts the cell with the given id. If ranked is set it has a
// run.trec even when nothing is retrieved.
func (f *Folder) NewCell(id string, ranked bool) (*CellWriter, error) {
	w := &CellWriter{folder: f, scratch: atomicfile.Partial(filepath.Join(f.dir, cellsFolder, id))}
	var err error
	if w.items, err = atomicfile.Create(filepath.Join(w.scratch, itemsFile)); err != nil {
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
		w.run, err = atomicfile.Create(filepath.Join(w.scratch, runFile))
	}
	return err
}

// Append writes the next item.
func (w *CellWriter) Append(record Record) error {
	if _, err := w.items.Write(record.item); err != nil || record.run == nil {
		return w.items.Explain(err)
	}
	if err := w.startRun(); err != nil {
		return err
	}
	_, err := w.run.Write(record.run)
	return w.run.Explain(err)
}

// Commit puts the cell in place.
func (w *CellWriter) Commit(cell results.Cell) error {
	for _, file := range []*atomicfile.File{w.items, w.run} {
		if file != nil {
			if err := file.Commit(); err != nil {
				return err
			}
		}
	}
	if err := writeJSON(filepath.Join(w.scratch, cellFile), cell); err != nil {
		return err
	}
	w.folder.mu.Lock()
	defer w.folder.mu.Unlock()
	err := w.folder.install(w.scratch, cell)
	if err == nil {
		delete(w.folder.writers, w)
	}
	return err
}

// install makes the folder scratch a cell's.
func (f *Folder) install(scratch string, cell results.Cell) error {
	name := filepath.Join(cellsFolder, cell.ID)
	if err := f.makeWay(name, cell); err != nil {
		return err
	}
	return os.Rename(scratch, filepath.Join(f.dir, name))
}

// makeWay clears the folder that cell will have. An earlier result is deleted
// only if the new one repeats it, or completes it.
func (f *Folder) makeWay(name string, cell results.Cell) error {
	earlier, found := f.Stored(cell.ID)
	if !found {
		return f.supersede(name)
	}
	before, _ := json.Marshal(earlier)
	after, _ := json.Marshal(cell)
	if !bytes.Equal(before, after) {
		if err := f.supersedeSummary(); err != nil {
			return err
		}
		if earlier.Inputs != cell.Inputs || earlier.Failed <= cell.Failed {
			f.displaced++
			return f.supersede(name)
		}
	}
	place := filepath.Join(f.dir, name)
	aside := atomicfile.Partial(place)
	return errors.Join(os.Rename(place, aside), os.RemoveAll(aside))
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
