package export

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/claimgrid/claimgrid/reports/table"
)

type csvWriter struct {
	out    *csv.Writer
	record []string
	above  parquet.Row // the row that record was made from; most of its values recur in the next
}

func startCSV(out io.Writer, columns []column) rowWriter {
	w := &csvWriter{out: csv.NewWriter(out), record: make([]string, len(columns)), above: make(parquet.Row, len(columns))}
	_ = w.out.Write(headerOf(columns)) // finish reports the error
	return w
}

func headerOf(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = table.SpreadsheetText(c.name)
	}
	return names
}

func (w *csvWriter) write(row parquet.Row) error {
	for i, value := range row {
		if !parquet.Equal(value, w.above[i]) {
			w.record[i], w.above[i] = csvText(value), value
		}
	}
	return w.out.Write(w.record)
}

func csvText(value parquet.Value) string {
	switch {
	case value.IsNull():
		return ""
	case value.Kind() == parquet.ByteArray:
		return table.SpreadsheetText(string(value.ByteArray()))
	case value.Kind() == parquet.Double:
		return strconv.FormatFloat(value.Double(), 'g', -1, 64)
	}
	return value.String()
}

func (w *csvWriter) finish() error {
	w.out.Flush()
	return w.out.Error()
}

// isOwnCSV looks for the columns that every export has, first and last, and for a row of that
// length on every line. A spreadsheet that saves the file ends its lines in another way, or adds a byte-order mark.
func isOwnCSV(file *os.File, _ int64) bool {
	lines := bufio.NewReader(file)
	header, _ := lines.ReadString('\n')
	first, last := strings.Join(headerOf(cellColumns()), ",")+",", ","+strings.Join(headerOf(usageColumns()), ",")+"\n"
	if !strings.HasPrefix(header, first) || !strings.HasSuffix(header, last) {
		return false
	}
	records := csv.NewReader(io.MultiReader(strings.NewReader(header), lines))
	records.ReuseRecord = true
	names, err := records.Read()
	if err != nil || slices.ContainsFunc(names, isForeign) {
		return false
	}
	for err == nil {
		_, err = records.Read()
	}
	return errors.Is(err, io.EOF)
}

// isForeign reports whether a column without a dot in its name is none of those that every export has.
func isForeign(name string) bool {
	fixed := headerOf(slices.Concat(cellColumns(), inputColumns(), statusColumns(), usageColumns()))
	return !strings.Contains(name, ".") && !slices.Contains(fixed, name)
}
