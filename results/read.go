package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results/history"
)

// ErrUnfinished is the cause of ReadSummary's error for a folder that has no summary.
var ErrUnfinished = errors.New("no finished run")

const summaryFile = history.SummaryFile

// Open returns the files of a run, laid out as at the top of a results folder. The
// name is a results folder's, for its newest run, or DIR@N for run N of the folder DIR.
func Open(name string) (fs.FS, error) { return history.Open(name) }

// A Run is one of the runs that a results folder holds.
type Run = history.Run

// Runs returns the runs of the results folder dir, oldest first.
func Runs(dir string) ([]Run, error) { return history.List(dir) }

// ReadSummary reads the summary of a run, which is named as for Open.
func ReadSummary(name string) (*Summary, error) {
	folder, err := Open(name)
	if err != nil {
		return nil, err
	}
	return ReadSummaryFS(name, folder)
}

// ReadSummaryFS is ReadSummary for a results folder that errors call name.
func ReadSummaryFS(name string, folder fs.FS) (*Summary, error) {
	data, err := fs.ReadFile(folder, summaryFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Inputf("%s holds %w: it has no %s", name, ErrUnfinished, summaryFile)
	} else if err != nil {
		return nil, fault.Inputf("%s: %w", name, err)
	}

	// A later format may not fit Summary, so its version is read first.
	var version struct{ Format int }
	summary := new(Summary)
	switch err := json.Unmarshal(data, &version); {
	case err != nil:
		return nil, fault.Inputf("%s: %s: %w", name, summaryFile, err)
	case version.Format > Format:
		return nil, fault.Inputf("%s has results of format %d, and this claimgrid reads up to %d: %w",
			name, version.Format, Format, fault.ErrNewer)
	case version.Format < 1:
		return nil, fault.Inputf("%s: %s is not claimgrid's: it has no format number", name, summaryFile)
	}
	if err := json.Unmarshal(data, summary); err != nil {
		return nil, fault.Inputf("%s: %s: %w", name, summaryFile, err)
	}
	return summary, nil
}

// Items yields the stored items of a cell in the dataset's order. T is Item,
// or a struct with only the fields wanted, which is quicker to read.
// The run is named as for Open.
func Items[T any](name, cellID string) iter.Seq2[T, error] {
	return Records[T](name, itemsPath(cellID))
}

// Records is Items for any file of JSON Lines in a run.
func Records[T any](name, file string) iter.Seq2[T, error] {
	folder, err := Open(name)
	if err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	return recordsFS[T](name, folder, file)
}

// itemOptions make the quicker decoder accept what encoding/json does.
var itemOptions = jsonv2.JoinOptions(
	jsonv2.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

// Unmarshal decodes a part of a record that was read as a jsontext.Value, by the same rules as the rest.
func Unmarshal(part jsontext.Value, into any) error { return jsonv2.Unmarshal(part, into, itemOptions) }

// ItemsFS is Items for a results folder that errors call name.
func ItemsFS[T any](name string, folder fs.FS, cellID string) iter.Seq2[T, error] {
	return recordsFS[T](name, folder, itemsPath(cellID))
}

func itemsPath(cellID string) string {
	return path.Join(history.CellsFolder, cellID, history.ItemsFile)
}

func recordsFS[T any](name string, folder fs.FS, file string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		f, err := folder.Open(file) // refuses a path that leaves the folder
		if err != nil {
			yield(none, fault.Inputf("%s: %w", name, err))
			return
		}
		defer f.Close()
		decoder := jsontext.NewDecoder(bufio.NewReaderSize(f, 32<<10), itemOptions)
		item := new(T) // one for all, since the decoder would move each to the heap
		for line := 1; ; line++ {
			*item = none
			err := jsonv2.UnmarshalDecode(decoder, item)
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(none, fault.Inputf("%s: %s: line %d: %w", name, file, line, err))
				return
			}
			if !yield(*item, nil) {
				return
			}
		}
	}
}
