package index

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// Version changes whenever the file's layout does.
//
// The file holds the postings of each term, then the arrays of the head, then a trailer. The head has the checksums of the
// postings, and the trailer those of the arrays and of itself. No byte is used before its checksum has been compared.
const Version = 2

// The words of the trailer.
const (
	tokensWord = iota
	emptyWord
	segmentSizeWord
	idsWord
	idBytesWord
	termsWord
	termBytesWord
	arraysChecksumWord
	trailerChecksumWord
	trailerWords
)

// A file of up to this many bytes is read and checked at once.
const smallFile = 8 << 20

var errDamaged = errors.New("the stored index is damaged")

// arrays returns the head's arrays in the file's order.
func (h *head) arrays() [][]byte {
	return [][]byte{
		cast[byte](h.Documents), cast[byte](h.Occurrences), cast[byte](h.firsts), cast[byte](h.starts), cast[byte](h.checksums),
		h.terms.text, cast[byte](h.terms.ends), h.ids.text, cast[byte](h.ids.ends),
	}
}

func checksum(parts ...[]byte) (sum uint32) {
	for _, part := range parts {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return sum
}

// write ends a file that has the postings.
func (h *head) write(w io.Writer) error {
	trailer := []uint64{
		tokensWord: h.Tokens, emptyWord: uint64(h.Empty), segmentSizeWord: uint64(h.SegmentSize),
		idsWord: uint64(h.ids.len()), idBytesWord: uint64(len(h.ids.text)),
		termsWord: uint64(h.terms.len()), termBytesWord: uint64(len(h.terms.text)),
		arraysChecksumWord: uint64(checksum(h.arrays()...)),
	}
	trailer = append(trailer, uint64(checksum(cast[byte](trailer))))
	for _, part := range append(h.arrays(), cast[byte](trailer)) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// readHead returns an index that lacks only its postings.
func readHead(file io.ReaderAt, size int64) (*Index, error) {
	trailer := make([]uint64, trailerWords)
	at := size - 8*trailerWords
	if _, err := file.ReadAt(cast[byte](trailer), at); err != nil {
		return nil, errDamaged
	}
	terms := trailer[termsWord]
	if trailer[trailerChecksumWord] != uint64(checksum(cast[byte](trailer[:trailerChecksumWord]))) ||
		trailer[segmentSizeWord] == 0 || max(terms, trailer[termBytesWord], trailer[idsWord], trailer[idBytesWord]) > uint64(size) {
		return nil, errDamaged
	}
	x := &Index{loaded: make([]atomic.Pointer[Postings], terms), head: head{
		Tokens: trailer[tokensWord], Empty: int(trailer[emptyWord]), SegmentSize: int(trailer[segmentSizeWord]),
		Documents: make([]uint32, terms), Occurrences: make([]uint64, terms),
		firsts: make([]uint32, terms), starts: make([]uint64, terms+1), checksums: make([]uint32, terms),
		terms: lexicon{text: make([]byte, trailer[termBytesWord]), ends: make([]uint64, terms)},
		ids:   lexicon{text: make([]byte, trailer[idBytesWord]), ends: make([]uint64, trailer[idsWord])},
	}}
	arrays := x.arrays()
	for _, array := range slices.Backward(arrays) {
		at -= int64(len(array))
		if _, err := file.ReadAt(array, at); err != nil {
			return nil, errDamaged
		}
	}
	if trailer[arraysChecksumWord] != uint64(checksum(arrays...)) || x.starts[terms] != uint64(at) {
		return nil, errDamaged
	}
	x.terms.rehash()
	return x, nil
}

// intact reports whether content is the postings of the terms from first up to end.
func (h *head) intact(content []byte, first, end uint32) bool {
	for term := first; term < end; term++ {
		if checksum(h.part(content, first, term)) != h.checksums[term] {
			return false
		}
	}
	return true
}

// inMemory returns the index whose file has this content.
func inMemory(content []byte) (*Index, error) {
	x, err := readHead(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	if !x.intact(content, 0, uint32(x.terms.len())) {
		return nil, errDamaged
	}
	x.content = content
	return x, nil
}

// Open opens a file that Builder.Write has filled, or refuses it as damaged. If damage shows only
// when postings are read, or the file has gone by then, it is replaced by what rewrite writes.
func Open(path string, rewrite func(io.Writer) error) (*Index, error) {
	return open(path, rewrite, smallFile)
}

func open(path string, rewrite func(io.Writer) error, small int64) (*Index, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() <= small {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return inMemory(content)
	}
	file := &storedFile{path: path, rewrite: rewrite}
	x, err := readHead(file, info.Size())
	if err != nil {
		return nil, err
	}
	x.file = file
	return x, nil
}

// A storedFile is open only during a read, since a run may use thousands of indexes.
type storedFile struct {
	path      string
	rewrite   func(io.Writer) error
	repairing sync.Mutex
}

// ReadAt implements io.ReaderAt.
func (f *storedFile) ReadAt(content []byte, offset int64) (int, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(content, offset)
}

// read fills content with bytes that are intact, and repairs the file if need be.
func (f *storedFile) read(content []byte, offset int64, intact func() bool) error {
	try := func() bool {
		_, err := f.ReadAt(content, offset)
		return err == nil && intact()
	}
	if try() {
		return nil
	}
	f.repairing.Lock()
	defer f.repairing.Unlock()
	if try() { // another search has repaired it
		return nil
	}
	if err := atomicfile.Write(f.path, f.rewrite); err != nil {
		return fault.Fatal(fmt.Errorf("%w, and building it again failed: %w", errDamaged, err))
	}
	if !try() {
		return fault.Fatal(fmt.Errorf("%w, even when built again: delete %s", errDamaged, f.path))
	}
	return nil
}
