package files

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets/catalog"
	"github.com/claimgrid/claimgrid/settings"
)

type absentError struct{ error }

// IsAbsent reports whether err is that of a data file that is not at hand.
func IsAbsent(err error) bool { return errors.As(err, new(absentError)) }

// Absent returns the names of a spec's data files that are not at hand.
func (f *Finder) Absent(spec *settings.Spec) []string {
	var names []string
	for key, value := range spec.Walk() {
		if source, ok := value.(settings.Source); ok && IsAbsent(f.faults[fileName{key.Kind, source.Name}]) {
			names = append(names, source.Name)
		}
	}
	return names
}

// FetchCommand returns the command that downloads a data file to where it is
// sought. It returns "" for a file that the catalog does not have.
func (f *Finder) FetchCommand(name string) string {
	folder, file, _ := strings.Cut(path.Clean(name), "/")
	for _, set := range catalog.Sets() {
		if set.Name == folder && slices.ContainsFunc(set.Files, func(listed catalog.File) bool { return listed.Path == file }) {
			return "claimgrid data fetch " + set.Name + " --data " + shellWord(f.dataDirs[0])
		}
	}
	return ""
}

// shellWord quotes a path if a shell would not take it as it is.
func shellWord(path string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}
	if !strings.ContainsFunc(path, special) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
