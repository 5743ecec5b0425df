package reports

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A file is one table or plot in one format.
type file struct {
	path  string // under the results folder, with slashes
	write func(io.Writer) error

	mentioned bool // Draw names it under the tables that it prints
}

// store writes the files under dir. It removes the other files of an earlier report,
// which would be taken for part of this one. A file that the user made or changed is
// never lost: if it is in the way it gets another name, and a warning says so.
func store(dir string, files []file) (warnings []string, err error) {
	earlier, err := folders.Reports(dir)
	if err != nil {
		return nil, err
	}
	drafts := make([]*atomicfile.File, len(files))
	list := make([]folders.Report, len(files))
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		writers.Go(func() (err error) {
			drafts[i], list[i], err = f.draft(dir)
			return err
		})
	}
	err = writers.Wait()
	for _, draft := range drafts {
		if draft != nil {
			defer draft.Discard()
		}
	}
	if err != nil {
		return nil, err
	}

	// While files are being replaced, the list has both their versions. So after a
	// kill, neither is mistaken for a file that the user changed.
	if err := folders.ListReports(dir, slices.Concat(earlier, list)); err != nil {
		return nil, err
	}
	for i, report := range list {
		if !isListed(earlier, report.Path) {
			moved, err := keepEdited(dir, report)
			if err != nil {
				return warnings, err
			}
			if moved != "" {
				warnings = append(warnings, fmt.Sprintf("%s was not as claimgrid wrote it, and is kept as %s", report.Path, moved))
			}
		}
		if err := drafts[i].Commit(); err != nil {
			return warnings, err
		}
	}
	for _, report := range earlier {
		if isListed(list, report.Path) {
			continue
		}
		err := os.Remove(filepath.Join(dir, report.Path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return warnings, err
		}
	}
	return warnings, folders.ListReports(dir, list)
}

func isListed(list []folders.Report, path string) bool {
	return slices.ContainsFunc(list, func(report folders.Report) bool { return report.Path == path })
}

// draft writes the file under a temporary name.
func (f file) draft(dir string) (*atomicfile.File, folders.Report, error) {
	out, err := atomicfile.Create(filepath.Join(dir, f.path))
	if err != nil {
		return nil, folders.Report{}, err
	}
	hash := sha256.New()
	err = f.write(io.MultiWriter(out, hash))
	return out, folders.Report{Path: f.path, Sum: fmt.Sprintf("%x", hash.Sum(nil))}, out.Explain(err)
}

// keepEdited gives another name to a file that stands in a report's place and differs from it, and returns that name.
func keepEdited(dir string, report folders.Report) (moved string, err error) {
	place := filepath.Join(dir, report.Path)
	_, err = os.Lstat(place)
	if err != nil || folders.Checksum(place) == report.Sum {
		return "", nil
	}
	ext := path.Ext(report.Path)
	for n := 1; err == nil; n++ {
		moved = fmt.Sprintf("%s.kept-%d%s", strings.TrimSuffix(report.Path, ext), n, ext)
		_, err = os.Lstat(filepath.Join(dir, moved))
	}
	return moved, os.Rename(place, filepath.Join(dir, moved))
}
