package folders

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// CheckCell returns an error unless the results folder dir holds the whole of a cell.
func CheckCell(dir string, cell results.Cell) error {
	if !filepath.IsLocal(cell.ID) || filepath.Base(cell.ID) != cell.ID || strings.HasPrefix(cell.ID, ".") {
		return fault.Inputf("%s: %q is not the id of a cell", dir, cell.ID)
	}
	from := filepath.Join(dir, cellsFolder, cell.ID)
	lines, err := countLines(filepath.Join(from, itemsFile))
	if stored, ok := (&Folder{dir: dir}).Stored(cell.ID); err == nil && (!ok || stored.Inputs != cell.Inputs) {
		err = fmt.Errorf("its %s is missing, or is another run's", cellFile)
	} else if err == nil && lines != cell.Items {
		err = fmt.Errorf("its %s has %d of %d items", itemsFile, lines, cell.Items)
	}
	if err != nil {
		return fault.Inputf("%s: cell %s is not whole: %w: copy the folder again, or run it again", dir, cell.Name(), err)
	}
	return nil
}

func countLines(path string) (lines int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for chunk := make([]byte, 64<<10); ; {
		n, err := file.Read(chunk)
		if lines += bytes.Count(chunk[:n], []byte("\n")); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return 0, err
		}
	}
}

// AdoptCell takes in a cell of the results folder dir, which CheckCell has passed.
func (f *Folder) AdoptCell(dir string, cell results.Cell) error {
	from, scratch := filepath.Join(dir, cellsFolder, cell.ID), atomicfile.Partial(filepath.Join(f.dir, cellsFolder, cell.ID))
	defer os.RemoveAll(scratch)
	entries, err := os.ReadDir(from)
	if err := errors.Join(err, os.MkdirAll(scratch, 0o777)); err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); slices.Contains([]string{cellFile, itemsFile, runFile}, name) {
			if err := duplicate(from, scratch, name); err != nil {
				return err
			}
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.install(scratch, cell)
}

// AdoptPrepared takes in the file of a prepared split from the results folder dir.
func (f *Folder) AdoptPrepared(dir string, split results.PreparedSplit) error {
	if path.Dir(split.File) != preparedFolder {
		return fault.Inputf("%s: %q is not the file of a prepared split", dir, split.File)
	}
	return duplicate(dir, f.dir, filepath.FromSlash(split.File))
}

// duplicate gives the folder to a file of the folder from. Stored files are
// replaced and never changed, so a hard link will do where one can be made.
func duplicate(from, to, name string) error {
	source, target := filepath.Join(from, name), filepath.Join(to, name)
	if info, err := os.Lstat(source); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) {
		return fault.Inputf("%s is missing from %s, or is not a plain file there", name, from)
	}
	if os.Link(source, target) == nil {
		return nil
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return atomicfile.Write(target, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
