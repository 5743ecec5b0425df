package reports

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/folders"
)

// A file is one table or plot in one format.
type file struct {
	path  string // under the results folder, with slashes
	write func(io.Writer) error
}

// store writes the files under dir, and removes those of an earlier report that
// they do not replace, lest they pass for part of this one. A file that the user
// made or changed is never lost: if it is in the way it gets another name, and a
// warning says so.
func store(dir string, files []file) (warnings []string, err error) {
	ours, err := folders.Reports(dir)
	if err != nil {
		return nil, err
	}
	sums, moved := make([]string, len(files)), make([]string, len(files))
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		writers.Go(func() (err error) {
			sums[i], moved[i], err = f.store(dir, slices.Contains(ours, f.path))
			return err
		})
	}
	err = writers.Wait()

	list := map[string]string{}
	for i, f := range files {
		if sums[i] != "" {
			list[f.path] = sums[i]
		}
		if moved[i] != "" {
			warnings = append(warnings, fmt.Sprintf("%s was not as claimgrid wrote it, and is kept as %s", f.path, moved[i]))
		}
	}
	for _, name := range ours {
		if list[name] != "" {
			continue
		}
		if removeErr := os.Remove(filepath.Join(dir, name)); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	if err != nil && len(list) == 0 {
		return warnings, err
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(list)) {
		lines.WriteString(list[name] + "  " + name + "\n")
	}
	return warnings, errors.Join(err, atomicfile.WriteFile(filepath.Join(dir, folders.ReportList), []byte(lines.String())))
}

// store returns the checksum of what it wrote, and the new name of what stood there, if it kept that.
func (f file) store(dir string, replace bool) (sum, moved string, err error) {
	place := filepath.Join(dir, f.path)
	out, err := atomicfile.Create(place)
	if err != nil {
		return "", "", err
	}
	defer out.Discard()
	hash := sha256.New()
	if err := f.write(io.MultiWriter(out, hash)); err != nil {
		return "", "", out.Explain(err)
	}
	sum = fmt.Sprintf("%x", hash.Sum(nil))
	if _, err := os.Lstat(place); err == nil && !replace && folders.Checksum(place) != sum {
		ext := path.Ext(f.path)
		for n := 1; err == nil; n++ {
			moved = fmt.Sprintf("%s.kept-%d%s", strings.TrimSuffix(f.path, ext), n, ext)
			_, err = os.Lstat(filepath.Join(dir, moved))
		}
		if err := os.Rename(place, filepath.Join(dir, moved)); err != nil {
			return "", "", err
		}
	}
	if err := out.Commit(); err != nil {
		return "", moved, err
	}
	return sum, moved, nil
}
