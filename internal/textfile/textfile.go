// Package textfile opens users' files as UTF-8 with LF line ends, however they
// were saved: with CRLF or CR, gzipped or zipped. It also tells Parquet files and workbooks from text.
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
	Name  string // for messages; a zip's member is "ZIP:MEMBER"
	Kind  Kind
	Bytes *io.SectionReader // the content, unless it is Text

	file *os.File
	size int64
	text io.Reader
}

// Open opens the file at path, which messages call name. It may be a pipe,
// unless it holds a zip.
func Open(name, path string) (*File, error) { return OpenAs(name, path, Encoding{}) }

// OpenAs is Open for a file whose encoding the user may have named.
func OpenAs(name, path string, encoding Encoding) (*File, error) {
	f, err := OpenTable(name, path, encoding)
	if err == nil && f.Kind != Text {
		f.Close()
		return nil, fault.Inputf("%s is %s, not a text file: save it as text", f.Name, f.Kind)
	}
	return f, err
}

// OpenTable is OpenAs that also takes a Parquet file or a workbook, which has Bytes in place of text.
func OpenTable(name, path string, encoding Encoding) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, describe(name, err)
	}
	f := &File{Name: name, file: file}
	if err := f.begin(encoding); err != nil {
		file.Close()
		return nil, describe(f.Name, err)
	}
	return f, nil
}

func (f *File) begin(encoding Encoding) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	name, content, packed, err := unpack(f.Name, f.file, info)
	if err != nil {
		return err
	}
	head, err := content.Peek(signatureSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	f.Name, f.size = name, info.Size()
	f.Kind, err = kindOf(name, string(head))
	switch {
	case err != nil:
	case f.Kind == Text:
		f.text, err = decode(name, content, encoding)
	case packed || !info.Mode().IsRegular(): // such files are not read in order, so a stream will not do
		var all []byte
		all, err = io.ReadAll(content)
		f.Bytes = io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all)))
	default:
		f.Bytes = io.NewSectionReader(f.file, 0, f.size)
	}
	return err
}

// CheckUnpacked refuses a Parquet file or a workbook if so many bytes of content are past the limit for its size.
func (f *File) CheckUnpacked(size int64) error {
	return checkUnpacked(f.Name, size, f.size, "save it as CSV or JSON Lines")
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
