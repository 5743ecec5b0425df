package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
)

// parquet-go allocates whatever a file says that it needs. So the sizes that a file
// states are checked against the limits first, and the codecs then hold it to them.

// cellSize is what a value counts towards the unpacked size besides its text, as a short cell of a CSV file would.
const cellSize = 2

var errPageSize = errors.New("a page is not of the size that it states")

// checkParquet reads the footer and the header of each page, and refuses a file that is past a limit.
func checkParquet(file *textfile.File) error {
	var tail [8]byte // the footer's size and the signature
	end := file.Bytes.Size() - int64(len(tail))
	if _, err := file.Bytes.ReadAt(tail[:], end); err != nil || string(tail[4:]) != "PAR1" {
		return errors.New("its footer is missing")
	}
	size := min(int64(binary.LittleEndian.Uint32(tail[:])), end)
	var footer format.FileMetaData
	if _, err := readThrift(file.Bytes, end-size, end, &footer); err != nil {
		return err
	}
	if err := checkSchema(footer.Schema); err != nil {
		return fault.Inputf("%s: %w", file.Name, err)
	}
	var unpacked int64
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			if err := checkPages(file, &chunk.MetaData, &unpacked); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSchema walks the tree of fields, which is stored from the top down.
func checkSchema(schema []format.SchemaElement) error {
	var open []int32 // for each group round the current field, its fields still to come
	columns := 0
	for _, field := range schema {
		for len(open) > 0 && open[len(open)-1] <= 0 {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			open[len(open)-1]--
		}
		if field.Type.Valid {
			columns++
		}
		open = append(open, field.NumChildren.V)
		if len(open) > MaxDepth+1 {
			return fmt.Errorf("the column %s is nested more than %d deep, which is the limit", Quote(field.Name), MaxDepth)
		}
		if columns > MaxColumns {
			return errTooWide
		}
	}
	return nil
}

// checkPages adds the size of a column's pages to unpacked.
func checkPages(file *textfile.File, chunk *format.ColumnMetaData, unpacked *int64) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	for end := min(at+chunk.TotalCompressedSize, file.Bytes.Size()); at < end; {
		var page format.PageHeader
		size, err := readThrift(file.Bytes, at, end, &page)
		if err != nil {
			return err
		}
		at += size + int64(page.CompressedPageSize)
		if page.CompressedPageSize < 0 || page.UncompressedPageSize < 0 || at > file.Bytes.Size() {
			return errPageSize
		}
		values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
		*unpacked += size + max(int64(page.UncompressedPageSize), cellSize*int64(values))
		if err := file.CheckUnpacked(*unpacked); err != nil {
			return err
		}
	}
	return nil
}

// readThrift decodes the header or footer that starts at an offset, and returns its size.
func readThrift(file io.ReaderAt, at, end int64, into any) (size int64, err error) {
	section := io.NewSectionReader(file, at, end-at)
	in := bufio.NewReaderSize(shallowReader{section}, 256)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in)).Decode(into); err != nil {
		return 0, err
	}
	read, err := section.Seek(0, io.SeekCurrent)
	return read - int64(in.Buffered()), err
}

// A shallowReader fails when it is called from deep in a recursion. The Thrift
// decoder has no limit on nesting, and a stack that overflows can't be recovered from.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	var caller [1]uintptr
	if runtime.Callers(4*MaxDepth, caller[:]) > 0 {
		return 0, errors.New("its metadata is nested too deep")
	}
	return r.Reader.Read(p)
}

// A boundedCodec unpacks a page into a buffer of the size that the page states, and never into more.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) { return c.decode(dst, src) }

// boundedCodecs returns the codecs for one file. LZ4 needs none, since it can't pack more than 255 times.
func boundedCodecs() []compress.Codec {
	zstandard, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)) // the options are valid
	return []compress.Codec{
		boundedCodec{&parquet.Zstd, func(dst, src []byte) ([]byte, error) { return zstandard.DecodeAll(src, dst[:0]) }},
		boundedCodec{&parquet.Brotli, func(dst, src []byte) ([]byte, error) { return readInto(dst, brotli.NewReader(bytes.NewReader(src))) }},
		boundedCodec{&parquet.Gzip, func(dst, src []byte) ([]byte, error) {
			stream, err := gzip.NewReader(bytes.NewReader(src))
			if err != nil {
				return nil, err
			}
			return readInto(dst, stream)
		}},
		boundedCodec{&parquet.Snappy, func(dst, src []byte) ([]byte, error) {
			if size, err := snappy.DecodedLen(src); err == nil && size > len(dst) {
				return nil, errPageSize
			}
			return snappy.Decode(dst, src)
		}},
	}
}

// readInto reads a stream that must fit in dst.
func readInto(dst []byte, stream io.Reader) ([]byte, error) {
	page := bytes.NewBuffer(dst[:0])
	_, err := page.ReadFrom(io.LimitReader(stream, int64(len(dst))+1))
	if err == nil && page.Len() > len(dst) {
		err = errPageSize
	}
	return page.Bytes(), err
}
