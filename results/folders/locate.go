package folders

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// Find returns the path of one of a run's data files. The file is taken from where the run
// found it, unless it has gone or the folder data is given. It is then sought under data, under the
// run's own data folder and under $CLAIMGRID_DATA. The caller must still check its checksum.
func (p Places) Find(file results.File, data string) (string, error) {
	place := p.Data[file.Name]
	if file.Kind == results.ProgramFiles && place != "" { // the folder that it ran in
		return place, nil
	}
	if data == "" && paths.IsFile(place) {
		return place, nil
	}
	name := filepath.FromSlash(file.Name)
	dirs := slices.DeleteFunc([]string{cmp.Or(data, p.DataFolder()), os.Getenv("CLAIMGRID_DATA")}, func(dir string) bool { return dir == "" })
	var candidates []string
	for _, dir := range dirs {
		// Another file may well have the same last element, so only the checksum tells.
		moved := filepath.Join(dir, LocalName(file))
		if !filepath.IsLocal(name) && hasChecksum(moved, file.SHA256) {
			candidates = append(candidates, moved)
		}
		if !filepath.IsAbs(name) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	// A file that never was in the data folder, such as a stop list beside the config, stays where it was.
	candidates = append(candidates, place)
	if filepath.IsAbs(name) || len(dirs) == 0 {
		candidates = append(candidates, name)
	}
	if i := slices.IndexFunc(candidates, paths.IsFile); i >= 0 {
		return candidates[i], nil
	}
	return "", NotAtHand(file.Name)
}

func hasChecksum(path, sha256 string) bool {
	if !paths.IsFile(path) {
		return false
	}
	source, err := settings.FileSource(path)
	return err == nil && source.SHA256 == sha256
}

// NotAtHand returns the error for a data file of a stored run that cannot be found.
func NotAtHand(name string) error {
	return fault.Inputf("the data file %s is not at hand: name its folder with --data", name)
}

// LocalName returns the path that a file has in a copy of the data folder. A name that
// would leave the folder, as an absolute path does, is cut to its last element.
func LocalName(file results.File) string {
	name := filepath.FromSlash(file.Name)
	if !filepath.IsLocal(name) {
		return filepath.Base(name)
	}
	return filepath.Clean(name)
}

// DataFolder returns the folder that the run's data paths started from, or "" if none of its files is still there.
func (p Places) DataFolder() string {
	for _, name := range slices.Sorted(maps.Keys(p.Data)) {
		folder, ok := StartOf(p.Data[name], name)
		if ok && paths.IsFile(p.Data[name]) {
			return folder
		}
	}
	return ""
}

// StartOf returns the folder from which a relative name leads to path. It reports false if path does not end in that name.
func StartOf(path, name string) (folder string, ok bool) {
	return strings.CutSuffix(path, string(filepath.Separator)+filepath.Clean(name))
}
