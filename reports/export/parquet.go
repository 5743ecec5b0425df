package export

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/claimgrid/claimgrid/results"
)

// application marks a Parquet file as an export. Another program that saves the file puts its own name there.
const application = "claimgrid-export"

// groupBytes bounds the values of a row group, which is held in memory until it is whole.
const groupBytes = 32 << 20

// batchRows is how many rows the library is given at once, which is quicker than one by one.
const batchRows = 64

type parquetWriter struct {
	out     *parquet.GenericWriter[any]
	rows    []parquet.Row // that wait to be written together, with the levels that Parquet needs
	pending int           // roughly the bytes of the row group so far
}

func startParquet(out io.Writer, columns []column) rowWriter {
	options := []parquet.WriterOption{
		parquet.NewSchema("items", groupOf(columns)), parquet.Compression(&parquet.Snappy),
		parquet.CreatedBy(application, strconv.Itoa(results.Format), "go"),
	}
	return &parquetWriter{out: parquet.NewGenericWriter[any](out, options...), rows: make([]parquet.Row, 0, batchRows)}
}

// An orderedGroup keeps its fields in the table's order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func groupOf(columns []column) orderedGroup {
	nodes := map[parquet.Kind]parquet.Node{
		parquet.ByteArray: parquet.String(), parquet.Int64: parquet.Int(64),
		parquet.Double: parquet.Leaf(parquet.DoubleType), parquet.Boolean: parquet.Leaf(parquet.BooleanType),
	}
	g := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		node := nodes[c.kind]
		if c.ofCell != nil && c.kind == parquet.ByteArray { // the same text fills many rows
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		}
		g.Group[c.name] = parquet.Optional(node)
		g.fields = append(g.fields, parquet.Group{c.name: g.Group[c.name]}.Fields()...)
	}
	return g
}

func (w *parquetWriter) write(row parquet.Row) error {
	w.rows = w.rows[:len(w.rows)+1]
	own := &w.rows[len(w.rows)-1]
	*own = (*own)[:0]
	for i, value := range row {
		defined := 1
		if value.IsNull() {
			defined = 0
		} else if value.Kind() == parquet.ByteArray {
			w.pending += len(value.ByteArray())
		}
		*own = append(*own, value.Level(0, defined, i))
	}
	w.pending += 8 * len(row)
	if len(w.rows) < batchRows && w.pending < groupBytes {
		return nil
	}
	return w.writeBatch()
}

func (w *parquetWriter) writeBatch() error {
	_, err := w.out.WriteRows(w.rows)
	w.rows = w.rows[:0]
	if err != nil || w.pending < groupBytes {
		return err
	}
	w.pending = 0
	return w.out.Flush()
}

func (w *parquetWriter) finish() error {
	if err := w.writeBatch(); err != nil {
		return err
	}
	return w.out.Close()
}

func isOwnParquet(file *os.File, size int64) bool {
	opened, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	return err == nil && strings.HasPrefix(opened.Metadata().CreatedBy, application+" ")
}
