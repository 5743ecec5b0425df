package records

import (
	"errors"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

var errUnevenColumns = errors.New("its columns do not have the number of rows that it states")

// parquetRows yields the rows of a Parquet file as those of a table whose cells may be nested.
type parquetRows struct {
	reader  *Reader
	columns []func() Value // each gives its value in the next row
	folded  []string
	leaves  []*parquetLeaf
	rows    int64 // that the file states
	read    int64

	values, size int   // of the current row
	unpacked     int64 // of all rows, which counts a dictionary's text each time that it is used
}

// openParquet gives r the rows of its file.
func openParquet(r *Reader) error {
	if err := checkParquet(r.file); err != nil {
		return err
	}
	file, err := parquet.OpenFile(r.file.Bytes, r.file.Bytes.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
	if err != nil {
		return err
	}
	p := &parquetRows{reader: r}
	for _, group := range file.RowGroups() {
		p.rows += group.NumRows()
	}
	features := featuresOf(file)
	r.Header, r.Classes = []string{}, map[string][]string{}
	for _, column := range file.Root().Columns() {
		feature := features.member(column.Name())
		r.Header, p.columns = append(r.Header, column.Name()), append(p.columns, p.newNode(file, column, feature).read)
		r.Classes[Fold(column.Name())] = feature.classNames()
	}
	p.restoreIndex(file)
	p.folded, r.next, r.Typed = FoldAll(r.Header), p.next, true
	r.Stated = int(min(max(p.rows, 0), MaxRows+1))
	p.nameNumberedColumns()
	return nil
}

// nameNumberedColumns treats the columns 0, 1, 2 of a data frame as those of a table without a header.
func (p *parquetRows) nameNumberedColumns() {
	r := p.reader
	for i, name := range r.Header {
		if name != strconv.Itoa(i) {
			return
		}
	}
	first := r.Peek()
	if first == nil || len(first.Values) < 2 || r.layout.Headerless == nil || r.layout.Header(p.folded) {
		return
	}
	var cells []string
	for _, v := range first.Values {
		cells = append(cells, v.Text)
	}
	if names, header := r.layout.Headerless(cells, nil); len(names) == len(cells) && !header {
		r.Header, r.Headerless, p.folded = names, true, FoldAll(names)
		first.Names, first.Folded = r.Header, p.folded
	}
}

func (p *parquetRows) next(row *Row) (found bool) {
	p.reader.decode(func() error {
		for _, leaf := range p.leaves {
			if v, more := leaf.peek(); more != (p.read < p.rows) || v.RepetitionLevel() != 0 {
				return errUnevenColumns
			}
		}
		if p.read >= p.rows || len(p.leaves) == 0 {
			return nil
		}
		p.values, p.size = 0, 0
		row.Line, row.Names, row.Folded, row.Values = int(p.read)+1, p.reader.Header, p.folded, row.Values[:0]
		for _, column := range p.columns {
			row.Values = append(row.Values, column())
		}
		p.read, p.unpacked, found = p.read+1, p.unpacked+int64(p.size), true
		return p.reader.file.CheckUnpacked(p.unpacked)
	})
	return found
}

// count adds a value with so much text to the current row, within the limits on a record.
func (p *parquetRows) count(size int) {
	p.values, p.size = p.values+1, p.size+size
	if p.values > MaxValues {
		p.reader.Failf(int(p.read)+1, "%w", errTooManyValues)
	}
	if p.size > MaxRecord {
		p.reader.Failf(int(p.read)+1, "%w", errRecordSize)
	}
}
