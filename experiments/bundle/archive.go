package bundle

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/paths"
)

// open opens a bundle, having checked its version, its names and its size.
func open(file string) (*zip.ReadCloser, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, fault.Input(err)
	}
	archive, err := zip.OpenReader(file)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the check below reports such an entry by name
		return nil, fault.Inputf("%s is not a bundle, or is cut short: %w", file, err)
	}
	if err := check(&archive.Reader, uint64(info.Size())); err != nil {
		_ = archive.Close()
		return nil, fault.Inputf("%s: %w", file, err)
	}
	return archive, nil
}

func check(archive *zip.Reader, size uint64) error {
	seen := map[string]bool{}
	for _, entry := range archive.File {
		mode := entry.Mode()
		switch {
		case !filepath.IsLocal(entry.Name):
			return fmt.Errorf("the entry %q points outside the bundle", entry.Name)
		case !mode.IsRegular() && !mode.IsDir():
			return fmt.Errorf("the entry %q is not a plain file", entry.Name)
		case seen[entry.Name]:
			return fmt.Errorf("the entry %q stands twice", entry.Name)
		}
		seen[entry.Name] = true
	}
	if err := checkSize(archive, size); err != nil {
		return err
	}
	manifest, err := readManifest(archive)
	switch {
	case manifest.Format > format:
		return fmt.Errorf("the bundle has format %d, and this claimgrid reads up to %d: %w", manifest.Format, format, fault.ErrNewer)
	case err != nil || manifest.Format < 1:
		return fmt.Errorf("it is not a bundle: it has no readable %s", manifestEntry)
	}
	return nil
}

func readManifest(archive fs.FS) (manifest Manifest, err error) {
	data, err := fs.ReadFile(archive, manifestEntry)
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	return manifest, err
}

// unpack copies one file of a bundle or folder to path, unless it is there already.
func unpack(from fs.FS, name, path string) error {
	if paths.IsFile(path) {
		return nil
	}
	return atomicfile.Write(path, func(w io.Writer) error { return copyEntry(w, from, name) })
}

// copyEntry writes one file of a bundle or folder to w.
func copyEntry(w io.Writer, from fs.FS, name string) error {
	source, err := from.Open(name)
	if err != nil {
		return fault.Inputf("the stored run is not whole: %w", err)
	}
	defer source.Close()
	_, err = io.Copy(w, source)
	return err
}
