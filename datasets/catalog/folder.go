package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A State is what a data folder has in a file's place.
type State string

// The states.
const (
	Missing State = "missing"
	Present State = "present"
	Differs State = "differs"
)

// Place returns where a file of the set belongs in a data folder.
func (s Set) Place(dir string, file File) string {
	return filepath.Join(dir, s.Name, filepath.FromSlash(file.Path))
}

// State compares what is in a file's place with its checksum.
func (s Set) State(dir string, file File) (State, error) {
	place := s.Place(dir, file)
	_, err := os.Lstat(place)
	if errors.Is(err, fs.ErrNotExist) {
		return Missing, nil
	}
	if err != nil {
		return "", fault.Input(err)
	}
	// A link that leads nowhere is the user's too.
	if info, err := os.Stat(place); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return Differs, nil //nolint:nilerr // it is in the way, like any other file
	}
	content, err := os.ReadFile(place)
	switch {
	case err != nil:
		return "", fault.Input(err)
	case file.matches(content):
		return Present, nil
	}
	return Differs, nil
}
