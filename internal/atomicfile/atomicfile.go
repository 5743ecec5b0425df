// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const suffix = ".partial"

// A File is written under a temporary name and takes its own on Commit.
// A write error is kept and returned by Commit.
type File struct {
	*bufio.Writer
	temp *os.File
	path string
}

// Create starts the file at path, making its folder if need be.
func Create(path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	temp, err := os.OpenFile(Partial(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &File{Writer: bufio.NewWriterSize(temp, 64<<10), temp: temp, path: path}, nil
}

// Commit puts the file in place of any that has its name.
func (f *File) Commit() error {
	err := f.Flush()
	closeErr := f.temp.Close()
	if err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(f.temp.Name(), f.path)
	}
	if err == nil {
		return nil
	}
	f.Discard()
	return f.Explain(err)
}

// Explain rewords a write error so that it names the file, not the temporary one.
func (f *File) Explain(err error) error {
	if cause, ok := errors.AsType[*os.PathError](err); ok && cause.Path == f.temp.Name() {
		return fmt.Errorf("writing %s: %w", f.path, cause.Err)
	}
	return err
}

// Discard drops what was written. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

// Write creates the file at path with what fill writes.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	if err := fill(f); err != nil {
		f.Discard()
		return f.Explain(err)
	}
	return f.Commit()
}

// WriteFile creates the file at path with the given content.
func WriteFile(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Partial returns a new hidden name beside path, for work that is not yet whole.
func Partial(path string) string {
	dir, base := filepath.Split(path)
	return filepath.Join(dir, "."+base+"."+rand.Text()[:8]+suffix)
}

// IsPartial reports whether a file name is one that a killed writer left behind.
func IsPartial(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, suffix)
}
