package folders

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results/history"
)

// A filler writes the content of a file.
type filler = func(io.Writer) error

func asJSON(value any) filler {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", " ")
		return encoder.Encode(value)
	}
}

func asText(text string) filler {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func asCopy(folder fs.FS, name string) filler {
	return func(w io.Writer) error {
		source, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer source.Close()
		_, err = io.Copy(w, source)
		return err
	}
}

// writeSummed writes the file at path, and returns its checksum.
func writeSummed(path string, fill filler) (history.Sum, error) {
	hash := sha256.New()
	err := atomicfile.Write(path, func(w io.Writer) error { return fill(io.MultiWriter(w, hash)) })
	return history.Sum(hash.Sum(nil)), err
}

func copyFile(from, to string) error {
	return atomicfile.Write(to, asCopy(os.DirFS(filepath.Dir(from)), filepath.Base(from)))
}

// copyTree copies a file, or the files under a folder. There may be nothing at from.
func copyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && !entry.Type().IsRegular() {
			return nil
		} else if err != nil {
			return err
		}
		return copyFile(path, to+path[len(from):])
	})
}

func sumOf(path string) (history.Sum, error) {
	file, err := os.Open(path)
	if err != nil {
		return history.Sum{}, err
	}
	defer file.Close()
	return history.Checksum(file)
}

// move renames a file or a folder, making the folder that it goes to if need be.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// removeAtOnce removes a folder so that a kill leaves all of it or none under its name.
func removeAtOnce(path string) error {
	aside := atomicfile.Partial(path)
	if err := os.Rename(path, aside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(aside)
}

func removeIfThere(path string) error {
	if !history.Exists(path) {
		return nil
	}
	return os.Remove(path)
}

// namesIn returns the names in a folder, or none if it cannot be read.
func namesIn(folder string) []string {
	file, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(0)
	return names
}
