package results

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/fault"
)

var errNewer = errors.New("upgrade claimgrid to open it")

// ReadSummary reads the summary of the results in dir.
func ReadSummary(dir string) (*Summary, error) {
	path := filepath.Join(dir, summaryFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Inputf("%s holds no finished run: it has no %s", dir, summaryFile)
	} else if err != nil {
		return nil, err
	}
	return ParseSummary(path, data)
}

// ParseSummary decodes the content of a summary.json, which errors call name.
func ParseSummary(name string, data []byte) (*Summary, error) {
	// A later format may not fit Summary, so its version is read first.
	var version struct{ Format int }
	if err := json.Unmarshal(data, &version); err != nil {
		return nil, fault.Inputf("%s: %w", name, err)
	}
	switch {
	case version.Format > Format:
		return nil, fault.Inputf("%s has format %d, and this claimgrid reads up to %d: %w", name, version.Format, Format, errNewer)
	case version.Format < 1:
		return nil, fault.Inputf("%s is not a claimgrid summary: it has no format number", name)
	}
	summary := new(Summary)
	if err := json.Unmarshal(data, summary); err != nil {
		return nil, fault.Inputf("%s: %w", name, err)
	}
	return summary, nil
}

// Items yields the stored items of a cell in the dataset's order. T is Item,
// or a struct with only the fields wanted, which is quicker to read.
func Items[T any](dir, cellID string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		if !filepath.IsLocal(cellID) {
			yield(none, fault.Inputf("%s: %q is not a cell id", dir, cellID))
			return
		}
		f, err := os.Open(filepath.Join(dir, cellsFolder, cellID, itemsFile))
		if err != nil {
			yield(none, err)
			return
		}
		defer f.Close()
		decoder := json.NewDecoder(f)
		for line := 1; ; line++ {
			var item T
			if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(none, fault.Inputf("%s: line %d: %w", f.Name(), line, err))
				return
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}
