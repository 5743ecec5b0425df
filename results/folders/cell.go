package folders

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/history"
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
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(Abridged(item)); err != nil {
		return Record{}, err
	}
	return Record{line.Bytes(), RunLines(item.ID, item.Prediction.Ranking, tag)}, nil
}

// RunLines returns one query's lines of a TREC run.
func RunLines(query string, ranking []answers.Hit, tag string) []byte {
	if len(ranking) == 0 {
		return nil
	}
	head, tail := runField(query)+" Q0 ", " "+runField(tag)+"\n"
	run := make([]byte, 0, len(ranking)*(len(head)+len(ranking[0].ID)+len(tail)+28))
	for i, hit := range ranking {
		run = append(append(append(run, head...), runField(hit.ID)...), ' ')
		run = append(strconv.AppendInt(run, int64(i+1), 10), ' ')
		// Every digit is kept, so that the file scores exactly as the ranking did.
		run = append(strconv.AppendFloat(run, hit.Score, 'g', -1, 64), tail...)
	}
	return run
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

// Append writes the next item.
func (w *CellWriter) Append(record Record) error {
	if err := w.items.append(record.item); err != nil || record.run == nil {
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
