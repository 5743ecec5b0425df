package results

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The entries of a results folder that package reports writes.
const (
	TablesFolder = "tables"
	PlotsFolder  = "plots"
	ReportList   = ".reports" // the tables and plots last written, a path a line
)

// Reports returns the paths of the tables and plots last written in dir, which
// tells them from files that the user has put beside them.
func Reports(dir string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(dir, ReportList))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return slices.DeleteFunc(strings.Fields(string(list)), func(name string) bool {
		folder := path.Dir(name)
		return folder != TablesFolder && folder != PlotsFolder || path.Clean(name) != name || !filepath.IsLocal(name)
	}), nil
}
