package reports

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
)

// listFile, in a results folder, lists the tables and plots last written there.
const listFile = ".reports"

// removeStale removes the tables and plots of an earlier run that this one has
// not replaced, lest they pass for its own. Files that the user put there stay.
func removeStale(dir string, written []string) error {
	list, err := os.ReadFile(filepath.Join(dir, listFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name := range strings.FieldsSeq(string(list)) {
		folder := path.Dir(name)
		if folder != tablesFolder && folder != plotsFolder || path.Clean(name) != name || !filepath.IsLocal(name) || slices.Contains(written, name) {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return atomicfile.Write(filepath.Join(dir, listFile), func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(written, "\n")+"\n")
		return err
	})
}
