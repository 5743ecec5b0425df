package bundle

import (
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// findUnder returns the path of a data file under one of dirs. It never leaves
// them, whatever the file's name, since that comes from a stranger's bundle.
func findUnder(file results.File, dirs ...string) (string, error) {
	name := folders.LocalName(file)
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if dir != "" && filepath.IsLocal(name) && paths.IsFile(path) {
			return path, nil
		}
	}
	return "", folders.NotAtHand(name)
}

// isPublished reports whether a file is one of the benchmarks that claimgrid can fetch.
func isPublished(checksum string) bool {
	return slices.ContainsFunc(catalog.Sets(), func(set catalog.Set) bool {
		return slices.ContainsFunc(set.Files, func(file catalog.File) bool { return file.SHA256 == checksum })
	})
}

// A foundFile is a data file of a run, with the place where it lies.
type foundFile struct {
	results.File
	path string
}

// dataFolder returns the folder in which a replay would find the file, or "" if there is none.
func (f foundFile) dataFolder() string {
	folder, ok := folders.StartOf(paths.Absolute(f.path), folders.LocalName(f.File))
	if !ok {
		return ""
	}
	return folder + string(filepath.Separator)
}

// checkFindable refuses files that a bundle would leave out, and that a replay
// would not find in the run's data folders.
func checkFindable(files []foundFile) error {
	// The data folders are known from the files with relative names. Without any, the first file's folder stands in.
	known := map[string]bool{}
	for _, file := range files {
		if filepath.IsLocal(filepath.FromSlash(file.Name)) {
			known[file.dataFolder()] = true
		}
	}
	if len(known) == 0 && len(files) > 0 {
		known[files[0].dataFolder()] = true
	}
	for _, file := range files {
		if file.dataFolder() == "" || !known[file.dataFolder()] {
			return fault.Inputf("%s lies outside the data folder, where a replay could not find it: "+
				"pack it with --with %[1]s, or pack all data with --with-data", file.Name)
		}
	}
	return nil
}
