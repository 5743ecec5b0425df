package folders

import (
	"bufio"
	"bytes"
	"iter"
	"math"
	"path"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// Lines yields the lines of a cell's items.jsonl that are not blank, for a
// reader that passes them on without decoding them. A line is valid until the next.
func Lines(dir, cellID string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file := path.Join(cellsFolder, cellID, itemsFile)
		folder, err := results.Open(dir)
		if err != nil {
			yield(nil, err)
			return
		}
		f, err := folder.Open(file) // refuses a path that leaves the folder
		if err != nil {
			yield(nil, fault.Inputf("%s: %w", dir, err))
			return
		}
		defer f.Close()
		lines := bufio.NewScanner(f)
		lines.Buffer(make([]byte, 64<<10), math.MaxInt)
		for lines.Scan() {
			if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && !yield(line, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(nil, fault.Inputf("%s: %s: %w", dir, file, err))
		}
	}
}
