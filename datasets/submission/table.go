package submission

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// A row is one record of a table, with the line on which it starts.
type row struct {
	line   int
	fields []string
}

// checkTable reads the rows under a header, if one is given, and checks that there is
// one of the right width for each test item. It returns nil if they cannot be paired.
func (r *Report) checkTable(t *Test, content []byte, delimiter rune, header []string, width int) []row {
	rows, err := r.readRows(content, delimiter)
	if err != nil {
		r.problem("its quoting is broken: %v", err)
		return nil
	}
	items := len(t.Split.Items)
	if header != nil && len(rows) > 0 {
		isRight := slices.Equal(rows[0].fields, header)
		if !isRight {
			r.problem("the first line must be the header %q, and is %s",
				strings.Join(header, string(delimiter)), records.Quote(strings.Join(rows[0].fields, string(delimiter))))
		}
		if isRight || len(rows) != items { // otherwise there is no header at all
			rows = rows[1:]
		}
	}
	r.Rows = len(rows)
	paired := len(rows) == items
	if !paired {
		r.problem("it has %d rows, and %s has %d", len(rows), filepath.Base(t.path), items)
	}
	for _, row := range rows {
		if len(rows) > items && strings.TrimSpace(strings.Join(row.fields, "")) == "" {
			r.problem("line %d holds no text, and still counts as a row", row.line)
		} else if len(row.fields) != width {
			r.problem("line %d has %d fields, and must have %d, with %q between fields", row.line, len(row.fields), width, delimiter)
			paired = false
		}
	}
	if !paired {
		return nil
	}
	return rows
}

// checkIDs checks that the first fields are the test items' ids, in any order. The rows are those of checkTable.
func (r *Report) checkIDs(t *Test, rows []row) {
	unseen := map[string]bool{}
	for _, id := range t.Split.IDs() {
		unseen[id] = true
	}
	for _, row := range rows {
		if !unseen[row.fields[0]] {
			r.problem("line %d: the id %s is repeated, or is not in %s", row.line, records.Quote(row.fields[0]), filepath.Base(t.path))
		}
		delete(unseen, row.fields[0])
	}
}

// readRows reads strict CSV, and reports the blank lines that the reader skips.
func (r *Report) readRows(content []byte, delimiter rune) ([]row, error) {
	reader := csv.NewReader(bytes.NewReader(content))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	var rows []row
	nextLine := 1
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if line > nextLine {
			r.problem("line %d is blank: scorers skip it, which shifts the later rows if it stands for a prediction", nextLine)
		}
		rows = append(rows, row{line, fields})
		last := len(fields) - 1
		lineOfLast, _ := reader.FieldPos(last)
		nextLine = lineOfLast + strings.Count(fields[last], "\n") + 1
	}
}

func writeTable(out *bytes.Buffer, delimiter rune, header []string, n int, row func(i int) []string) error {
	var rows [][]string
	if header != nil {
		rows = append(rows, header)
	}
	for i := range n {
		rows = append(rows, row(i))
	}
	writer := csv.NewWriter(out)
	writer.Comma = delimiter
	return writer.WriteAll(rows)
}
