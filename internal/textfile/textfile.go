// Package textfile opens users' files as UTF-8 with LF line ends, however they
// were saved: with CRLF or CR, gzipped or zipped.
//
// The encoding is never guessed: it is UTF-8, or what a byte-order mark says, or
// what the user names. Every error is a fault.Input that names the file.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// MaxWhole is the most bytes that Read and Decode return.
const MaxWhole = 16 << 20

// bufferSize is how many bytes are read ahead.
const bufferSize = 256 << 10

// Read returns the whole of a small text, such as a config or a prompt.
func Read(path string) (string, error) {
	f, err := Open(path, path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return whole(f.Name, f)
}

// Decode is Read for bytes in memory, which it does not unpack. The name is for messages.
func Decode(name string, data []byte) (string, error) {
	text, err := decode(name, bufio.NewReader(bytes.NewReader(data)), Encoding{})
	if err != nil {
		return "", err
	}
	return whole(name, text)
}

func whole(name string, r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxWhole+1))
	if err != nil {
		return "", err
	}
	if len(text) > MaxWhole {
		return "", fault.Inputf("%s is larger than %d MiB, the limit for a config, prompt or word list: is it the right file?",
			name, MaxWhole>>20)
	}
	return string(text), nil
}

// A File is the text of a file, as a stream.
type File struct {
	Name string // for messages; a zip's member is "ZIP:MEMBER"

	file *os.File
	text io.Reader
}

// Open opens the file at path, which messages call name. It may be a pipe,
// unless it holds a zip.
func Open(name, path string) (*File, error) { return OpenAs(name, path, Encoding{}) }

// OpenAs is Open for a file whose encoding the user may have named.
func OpenAs(name, path string, encoding Encoding) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, describe(name, err)
	}
	name, content, err := unpack(name, file)
	var text io.Reader
	if err == nil {
		text, err = decode(name, content, encoding)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &File{Name: name, file: file, text: text}, nil
}

// Read implements io.Reader.
func (f *File) Read(p []byte) (int, error) { return f.text.Read(p) }

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

// describe returns the error for a failure to open or read.
func describe(name string, err error) error {
	var pathErr *fs.PathError
	switch {
	case fault.IsInput(err):
		return err
	case errors.As(err, &pathErr):
		return fault.Inputf("%s: %w", name, pathErr.Err)
	default:
		return fault.Inputf("%s is damaged or cut short (%w): fetch or save it again", name, err)
	}
}
