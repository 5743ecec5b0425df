package folders

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The entries of a results folder that package reports writes.
const (
	TablesFolder = "tables"
	PlotsFolder  = "plots"
	PageFile     = "report.html"
	ReportList   = ".reports" // the files last written, as sha256sum lists them
)

// Reports returns the paths of the tables, plots and page in dir that are as
// they were last written. Any other file there is the user's.
func Reports(dir string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(dir, ReportList))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for line := range strings.Lines(string(list)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		folder := path.Dir(name)
		inPlace := name == PageFile || (folder == TablesFolder || folder == PlotsFolder) && path.Clean(name) == name && filepath.IsLocal(name)
		if inPlace && Checksum(filepath.Join(dir, name)) == sum {
			names = append(names, name)
		}
	}
	return names, nil
}

// Checksum returns a file's SHA-256 as ReportList spells it, or "" for anything
// but a regular file that can be read.
func Checksum(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
