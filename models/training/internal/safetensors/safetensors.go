// Package safetensors finds the tensors of a model folder without loading them.
//
// A file is the length of its header as 8 little-endian bytes, the header as
// JSON, and the tensors' bytes, at the offsets that the header gives.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
)

// maxHeader is the format's own limit on a header's length.
const maxHeader = 100_000_000

// A File is an open safetensors file.
type File struct {
	Header  []byte   // all that comes before the first tensor
	Tensors []Tensor // in the order of their bytes, which have no gaps
	file    *os.File
}

// A Tensor is one entry of a header.
type Tensor struct {
	Name    string    `json:"-"`
	Type    string    `json:"dtype"`
	Shape   []uint64  `json:"shape"`
	Offsets [2]uint64 `json:"data_offsets"`
	file    *File
}

// Size returns the length of the tensor's bytes.
func (t Tensor) Size() int64 { return int64(t.Offsets[1] - t.Offsets[0]) }

// Reader returns a reader of the tensor's bytes.
func (t Tensor) Reader() io.Reader {
	return io.NewSectionReader(t.file.file, int64(len(t.file.Header))+int64(t.Offsets[0]), t.Size())
}

// Open reads and checks the header of the file at path.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.readHeader(); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s is not a whole safetensors file: %w", path, err)
	}
	return f, nil
}

// Name returns the file's name within its folder.
func (f *File) Name() string { return filepath.Base(f.file.Name()) }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) readHeader() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	var length uint64
	if err := binary.Read(f.file, binary.LittleEndian, &length); err != nil || length > min(maxHeader, uint64(info.Size()-8)) {
		return errors.New("it ends within its header")
	}
	f.Header = make([]byte, 8+length)
	if _, err := f.file.ReadAt(f.Header, 0); err != nil {
		return err
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(f.Header[8:], &entries); err != nil {
		return fmt.Errorf("its header: %w", err)
	}
	delete(entries, "__metadata__")
	for name, entry := range entries {
		t := Tensor{Name: name, file: f}
		if err := json.Unmarshal(entry, &t); err != nil {
			return fmt.Errorf("tensor %q: %w", name, err)
		}
		f.Tensors = append(f.Tensors, t)
	}
	slices.SortFunc(f.Tensors, func(a, b Tensor) int {
		return cmp.Or(slices.Compare(a.Offsets[:], b.Offsets[:]), cmp.Compare(a.Name, b.Name))
	})
	return f.checkLayout(uint64(info.Size()) - uint64(len(f.Header)))
}

// checkLayout requires the tensors to fill the size bytes after the header.
func (f *File) checkLayout(size uint64) error {
	var end uint64
	for _, t := range f.Tensors {
		if t.Offsets[0] != end || t.Offsets[1] < end || t.Offsets[1] > size {
			return fmt.Errorf("the bytes of tensor %q are missing or out of place", t.Name)
		}
		if float, ok := FloatOf(t.Type); ok && !t.fills(float.Width) {
			return fmt.Errorf("tensor %q has %d bytes, which do not fit its shape %v", t.Name, t.Size(), t.Shape)
		}
		end = t.Offsets[1]
	}
	if end != size {
		return errors.New("it has bytes that belong to no tensor")
	}
	return nil
}

func (t Tensor) fills(width int) bool {
	size := uint64(width)
	for _, n := range t.Shape {
		var overflow uint64
		overflow, size = bits.Mul64(size, n)
		if overflow != 0 {
			return false
		}
	}
	return size == uint64(t.Size())
}
