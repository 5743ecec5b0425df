package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Version changes whenever the file's layout does.
const Version = 1

// The file is a row of little-endian arrays, each after its length, and ends
// with the CRC-32 of all that.
const fileName = "index"

// chunk is how many numbers are converted at a time.
const chunk = 16 << 10

var errDamaged = errors.New("the stored index is damaged")

// Write stores the index in a folder.
func (x *Index) Write(dir string) error {
	file, err := os.Create(filepath.Join(dir, fileName))
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	w := bufio.NewWriterSize(io.MultiWriter(file, sum), 256<<10) // Flush reports any error
	put(w, []uint64{x.Tokens, uint64(x.Empty), uint64(len(x.Segments))})
	for _, list := range []stringList{x.ids, x.terms} {
		put(w, []byte(list.text))
		put(w, list.ends)
	}
	put(w, x.Documents)
	put(w, x.Occurrences)
	for _, s := range x.Segments {
		head := []uint32{uint32(s.First), uint32(s.Size)}
		for _, shape := range s.Shapes {
			head = append(head, shape.Count, shape.Length)
		}
		put(w, head)
		put(w, s.terms)
		put(w, s.starts)
		put(w, s.postings)
	}
	err = w.Flush()
	if err == nil {
		_, err = file.Write(sum.Sum(nil))
	}
	return errors.Join(err, file.Close())
}

type number interface {
	uint8 | uint16 | uint32 | uint64
}

func put[T number](w *bufio.Writer, values []T) {
	_ = binary.Write(w, binary.LittleEndian, uint64(len(values)))
	for part := range slices.Chunk(values, chunk) {
		encoded, _ := binary.Append(w.AvailableBuffer(), binary.LittleEndian, part)
		_, _ = w.Write(encoded)
	}
}

// Read loads the index that Write stored, unless a byte of it has changed.
func Read(dir string) (*Index, error) {
	file, err := os.Open(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	sum := crc32.NewIEEE()
	r := &reader{left: info.Size() - crc32.Size}
	r.source = bufio.NewReaderSize(io.TeeReader(io.LimitReader(file, r.left), sum), 256<<10)
	x := r.index()
	if r.failed || r.left != 0 {
		return nil, errDamaged
	}
	if stored, err := io.ReadAll(file); err != nil || !slices.Equal(stored, sum.Sum(nil)) {
		return nil, errDamaged
	}
	x.numbers = make(map[string]uint32, x.terms.len())
	for i := range x.terms.len() {
		x.numbers[x.terms.at(i)] = uint32(i)
	}
	return x, nil
}

// A reader trusts nothing before the checksum has been compared: it indexes by
// no number that it reads, and allocates no more than the file can fill.
type reader struct {
	source *bufio.Reader
	left   int64
	failed bool
}

func (r *reader) index() *Index {
	totals := get[uint64](r)
	if len(totals) != 3 {
		r.failed = true
		return nil
	}
	x := &Index{Tokens: totals[0], Empty: int(totals[1])}
	x.ids = stringList{string(get[byte](r)), get[uint64](r)}
	x.terms = stringList{string(get[byte](r)), get[uint64](r)}
	x.Documents, x.Occurrences = get[uint32](r), get[uint64](r)
	for range totals[2] {
		head := get[uint32](r)
		if len(head) == 0 || len(head)%2 != 0 {
			r.failed = true
			return nil
		}
		s := Segment{First: int(head[0]), Size: int(head[1])}
		for pair := range slices.Chunk(head[2:], 2) {
			s.Shapes = append(s.Shapes, Shape{pair[0], pair[1]})
		}
		s.terms, s.starts, s.postings = get[uint32](r), get[uint32](r), get[uint16](r)
		x.Segments = append(x.Segments, s)
	}
	return x
}

// get returns nil once the reader has failed.
func get[T number](r *reader) []T {
	var length uint64
	size := binary.Size(T(0))
	r.left -= 8
	if r.failed || r.left < 0 || binary.Read(r.source, binary.LittleEndian, &length) != nil || length > uint64(r.left)/uint64(size) {
		r.failed = true
		return nil
	}
	r.left -= int64(length) * int64(size)
	values := make([]T, length)
	for part := range slices.Chunk(values, chunk) {
		encoded, _ := r.source.Peek(len(part) * size)
		n, err := binary.Decode(encoded, binary.LittleEndian, part)
		if err != nil {
			r.failed = true
			return nil
		}
		_, _ = r.source.Discard(n)
	}
	return values
}
