package cache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
)

// This file reads rows straight from the pages of an SQLite file, as laid out in
// https://www.sqlite.org/fileformat2.html. It uses neither the header nor the
// inner pages of a tree, so damage to those loses no row.

const (
	pageSize  = 4096 // SQLite's default, with which every cache is made
	tableLeaf = 0x0d // the first byte of a page that holds rows

	logSuffix = "-wal" // of the write-ahead log's name
)

// A pageFile is the pages of a database, with those that its log has committed.
type pageFile struct {
	main, log *os.File // log is nil if there is none
	count     uint32
	logged    map[uint32]int64 // where the log has the newest copy of a page
}

func openPages(path string) (*pageFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &pageFile{count: uint32((info.Size() + pageSize - 1) / pageSize), logged: map[uint32]int64{}}
	f.main, err = os.Open(path)
	if err != nil {
		return nil, err
	}
	f.log, err = os.Open(path + logSuffix)
	switch {
	case err == nil:
		f.readLog()
	case !errors.Is(err, fs.ErrNotExist):
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *pageFile) close() {
	_ = f.main.Close() // both were only read
	if f.log != nil {
		_ = f.log.Close()
	}
}

// readLog notes the pages of the log's committed transactions. A frame with
// other salts than the log's header is damaged, or left from an earlier log.
func (f *pageFile) readLog() {
	var header [32]byte
	var frame [24]byte
	if _, err := f.log.ReadAt(header[:], 0); err != nil {
		return
	}
	uncommitted := map[uint32]int64{}
	for at := int64(len(header)); ; at += int64(len(frame)) + pageSize {
		if _, err := f.log.ReadAt(frame[:], at); err != nil {
			return
		}
		if !bytes.Equal(frame[8:16], header[16:24]) {
			continue
		}
		uncommitted[binary.BigEndian.Uint32(frame[:])] = at + int64(len(frame))
		if pages := binary.BigEndian.Uint32(frame[4:]); pages > 0 { // the frame ends a transaction
			maps.Copy(f.logged, uncommitted)
			clear(uncommitted)
			f.count = pages
		}
	}
}

// page returns a page by its number from 1, or nil if it cannot be read whole.
func (f *pageFile) page(number uint32) []byte {
	file, at := f.main, (int64(number)-1)*pageSize
	if logged, ok := f.logged[number]; ok {
		file, at = f.log, logged
	}
	page := make([]byte, pageSize)
	if _, err := file.ReadAt(page, at); err != nil {
		return nil
	}
	return page
}

// rows yields the values of every row that is whole, in any table but the schema.
func (f *pageFile) rows(yield func([]any) bool) {
	for number := uint32(2); number <= f.count; number++ {
		page := f.page(number)
		if page == nil || page[0] != tableLeaf {
			continue
		}
		cells, starts := int(binary.BigEndian.Uint16(page[3:])), page[8:]
		for i := range min(cells, len(starts)/2) {
			start := min(int(binary.BigEndian.Uint16(starts[2*i:])), pageSize)
			values := valuesOf(f.payload(page[start:]))
			if values != nil && !yield(values) {
				return
			}
		}
	}
}

// payload returns the record in a cell, with the part that lies on overflow pages, or nil.
func (f *pageFile) payload(cell []byte) []byte {
	const (
		mostLocal  = pageSize - 35
		leastLocal = (pageSize-12)*32/255 - 23
		perPage    = pageSize - 4 // an overflow page begins with the number of the next
	)
	size, cell := varint(cell)
	_, cell = varint(cell) // the row's id
	if size <= mostLocal && size <= uint64(len(cell)) {
		return cell[:size]
	}
	local := leastLocal + (size-leastLocal)%perPage
	if local > mostLocal {
		local = leastLocal
	}
	if size <= mostLocal || size > uint64(f.count)*pageSize || local+4 > uint64(len(cell)) {
		return nil
	}
	record, next := bytes.Clone(cell[:local]), binary.BigEndian.Uint32(cell[local:])
	for uint64(len(record)) < size {
		page := f.page(next)
		if page == nil {
			return nil
		}
		record, next = append(record, page[4:]...), binary.BigEndian.Uint32(page)
	}
	return record[:size]
}

// valuesOf returns a record's values, each nil, an int64, a string or bytes. It
// returns nil if the record is malformed or holds any other kind of value.
func valuesOf(record []byte) []any {
	headerSize, rest := varint(record)
	start := uint64(len(record) - len(rest))
	if headerSize < start || headerSize > uint64(len(record)) {
		return nil
	}
	var values []any
	for kinds, body := record[start:headerSize], record[headerSize:]; len(kinds) > 0; {
		var kind uint64
		kind, kinds = varint(kinds)
		size, known := sizeOf(kind)
		if !known || size > uint64(len(body)) {
			return nil
		}
		values, body = append(values, valueOf(kind, body[:size])), body[size:]
	}
	return values
}

// The kinds of value in a record. Those from 1 to 6 are integers. From firstBytes
// on, an even kind is bytes and an odd one is text, and the kind gives the length.
const (
	nullKind   = 0
	zeroKind   = 8
	oneKind    = 9
	firstBytes = 12
)

func sizeOf(kind uint64) (size uint64, known bool) {
	sizes := []uint64{0, 1, 2, 3, 4, 6, 8}
	switch {
	case kind < uint64(len(sizes)):
		return sizes[kind], true
	case kind >= firstBytes:
		return (kind - firstBytes) / 2, true
	}
	return 0, kind == zeroKind || kind == oneKind
}

func valueOf(kind uint64, data []byte) any {
	switch {
	case kind == nullKind:
		return nil
	case kind == zeroKind, kind == oneKind:
		return int64(kind - zeroKind)
	case kind >= firstBytes && kind%2 == 0:
		return data
	case kind >= firstBytes:
		return string(data)
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

// varint reads SQLite's big-endian integer of seven bits a byte, and returns what follows it.
func varint(data []byte) (n uint64, rest []byte) {
	for i, b := range data {
		n = n<<7 | uint64(b&0x7f)
		if b < 0x80 {
			return n, data[i+1:]
		}
	}
	return 0, nil
}
