package bundle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// soughtAs returns the path under a data folder at which a replay seeks a file.
// A name that would leave the folder, as an absolute path does, is sought by its last element.
func soughtAs(file results.File) string {
	name := filepath.FromSlash(file.Name)
	if !filepath.IsLocal(name) {
		return filepath.Base(name)
	}
	return filepath.Clean(name)
}

// findData returns the path of a data file under one of dirs.
func findData(file results.File, dirs ...string) (string, error) {
	name := soughtAs(file)
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); dir != "" && filepath.IsLocal(name) && isFile(path) {
			return path, nil
		}
	}
	return "", fault.Inputf("the data file %s is not at hand: name its folder with --data", name)
}

// findMoved returns the path of a file that a run found at place, unless it has moved to the folder data.
func findMoved(file results.File, place, data string) (string, error) {
	if data == "" && isFile(place) {
		return place, nil
	}
	path, err := findData(file, data, os.Getenv("CLAIMGRID_DATA"))
	if err != nil && isFile(place) { // it never was in the data folder, as a side file beside the config
		return place, nil
	}
	return path, err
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
	path, err := filepath.Abs(f.path)
	folder, ok := strings.CutSuffix(path, string(filepath.Separator)+soughtAs(f.File))
	if err != nil || !ok {
		return ""
	}
	return folder + string(filepath.Separator)
}

// checkFindable refuses files that a bundle would leave out, and that a replay
// would not find in the run's data folders.
func checkFindable(files []foundFile) error {
	// The folders are known from the files that the config names relative to them.
	folders := map[string]bool{}
	for _, file := range files {
		if filepath.IsLocal(filepath.FromSlash(file.Name)) {
			folders[file.dataFolder()] = true
		}
	}
	for _, file := range files {
		if len(folders) == 0 {
			folders[file.dataFolder()] = true
		}
		if folder := file.dataFolder(); folder == "" || !folders[folder] {
			return fault.Inputf("%s lies outside the data folder, where a replay could not find it: pack it with --with %[1]s, or pack all data with --with-data",
				file.Name)
		}
	}
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
