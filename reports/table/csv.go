package table

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// CSV writes the headings and the entries' texts, and nothing else, so that
// any program can read it.
func (t *Table) CSV(w io.Writer) error {
	records := [][]string{make([]string, len(t.Columns))}
	for i, column := range t.Columns {
		records[0][i] = SpreadsheetText(column.fullHeading())
	}
	for _, row := range t.rows() {
		record := make([]string, len(row))
		for i, entry := range row {
			record[i] = SpreadsheetText(entry.Text)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// SpreadsheetText puts an apostrophe before what a spreadsheet would run as a
// formula. In many locales a semicolon starts a new field, so that counts too.
func SpreadsheetText(text string) string {
	line := printable.Line(text)
	if !strings.Contains(line, ";") && !isFormula(line) {
		return line
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	fields := strings.Split(line, ";")
	for i, field := range fields {
		if isFormula(field) {
			fields[i] = "'" + field
		}
	}
	return strings.Join(fields, ";")
}

func isFormula(field string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(field, ` "`))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
