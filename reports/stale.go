package reports

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
)

// removeStale removes the tables and plots of an earlier run that this one has
// not replaced, lest they pass for its own. Files that the user put there stay.
func removeStale(dir string, written []string) error {
	earlier, err := results.Reports(dir)
	if err != nil {
		return err
	}
	for _, name := range earlier {
		if slices.Contains(written, name) {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return atomicfile.WriteFile(filepath.Join(dir, results.ReportList), []byte(strings.Join(written, "\n")+"\n"))
}
