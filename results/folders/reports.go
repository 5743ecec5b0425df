package folders

import (
	"cmp"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
)

// The entries of a results folder that package reports writes.
const (
	TablesFolder = "tables"
	PlotsFolder  = "plots"
	PageFile     = "report.html"
	ReportList   = ".reports" // the files last written, as sha256sum lists them
)

// A Report is a table, a plot or the page, as it was written.
type Report struct {
	Path string // with slashes
	Sum  string // as Checksum gives it
}

// ListReports writes the ReportList of dir. A path may be listed with several checksums.
func ListReports(dir string, list []Report) error {
	slices.SortFunc(list, func(a, b Report) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Sum, b.Sum)) })
	var lines strings.Builder
	for _, report := range slices.Compact(list) {
		lines.WriteString(report.Sum + "  " + report.Path + "\n")
	}
	return atomicfile.Write(filepath.Join(dir, ReportList), asText(lines.String()))
}

// Reports returns the tables, plots and page in dir that are as they were
// last written. Any other file there is the user's.
func Reports(dir string) ([]Report, error) {
	list, err := os.ReadFile(filepath.Join(dir, ReportList))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var reports []Report
	for line := range strings.Lines(string(list)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		folder := path.Dir(name)
		inPlace := name == PageFile || (folder == TablesFolder || folder == PlotsFolder) && path.Clean(name) == name && filepath.IsLocal(name)
		if inPlace && Checksum(filepath.Join(dir, name)) == sum {
			reports = append(reports, Report{name, sum})
		}
	}
	return reports, nil
}

func removeReports(dir string) error {
	reports, err := Reports(dir)
	for _, report := range reports {
		err = errors.Join(err, removeIfThere(filepath.Join(dir, report.Path)))
	}
	return err
}

// Checksum returns a file's SHA-256 as ReportList spells it, or "" for anything
// but a regular file that can be read.
func Checksum(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	sum, err := sumOf(path)
	if err != nil {
		return ""
	}
	return hex.EncodeToString(sum[:])
}
