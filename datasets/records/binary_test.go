package records

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/xuri/excelize/v2"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// ../testdata/generate.py has written the Parquet files and workbooks of these tests.

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// readColumns returns each column of a file as its name and values, and the warnings.
func readColumns(t testing.TB, content []byte) (columns, warnings []string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open("file", path, Layout{Header: Named("id").In})
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	values := make([][]any, len(r.Header))
	for row := range r.Rows() {
		for i := range values {
			if len(values[i]) < 20 {
				values[i] = append(values[i], plain(row.Values[i]))
			}
		}
	}
	for i, name := range r.Header {
		columns = append(columns, fmt.Sprint(name, " ", values[i]))
	}
	return columns, r.Warnings(), r.Err()
}

func TestStoredValuesAreReadAsText(t *testing.T) {
	cells := []string{
		"id [1 2 3 4 5 6 7 8 9 10 11 12 13]",
		"value [0.4567 1234.5 007 1.556600039211926E+18 2024-02-29 2024-02-29T13:05:09 09:30:00 TRUE a\nb _x0041_ #DIV/0! partly bold merged merged]",
	}
	for name, want := range map[string][]string{
		"types.parquet": {
			"int64 [1556600039211925504 <nil>]",
			"uint64 [18446744073709551615 0]",
			"int8 [-3 3]",
			"float16 [-0.375 <nil>]",
			"float32 [0.1 1.6777218E+07]",
			"float64 [<nil> 1.5566000392119255E+18]",
			"decimal [-12.50 0.07]",
			"bool [true <nil>]",
			"none [<nil> <nil>]",
			"date [2024-02-29 1950-01-02]",
			"time [13:05:09.25 00:00:00]",
			"local [2024-02-29T13:05:09.25 1950-01-02]",
			"zoned [2024-02-29T13:05:09.25Z <nil>]",
			"uuid [00000000-0000-0000-0000-00000000000a <nil>]",
			"bytes [text <nil>]",
			"lists [[[1 <nil>] [] <nil> [2]] []]",
			"struct [map[a:[map[b:x c:[]] <nil> map[b:<nil> c:[1 2]]] d:4] <nil>]",
			"map [map[k:1 l:<nil>] map[]]",
		},
		"int96.parquet":   {"local [2024-02-29T13:05:09.25 1950-01-02]"},
		"classes.parquet": {"label [for <nil>]", "votes [[against for] []]", "notes [[map[stance:for]] []]"},
		"cells.xlsx":      cells,
		"cells-1904.xlsx": cells,
	} {
		got, warnings, err := readColumns(t, fixture(t, name))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gave %v and\n%s\nwant\n%s", name, err, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if strings.HasPrefix(name, "cells") && (len(warnings) != 1 || !strings.Contains(warnings[0], `row 3, and what stands above it is skipped as a title: "Cells`)) {
			t.Errorf("%s gave the warnings %q", name, warnings)
		}
	}
	if got, _, _ := readColumns(t, fixture(t, "claims/unnamed-index.parquet")); got[0] != " [5 1 3]" {
		t.Errorf("a frame's index is not its first column: %q", got)
	}
}

func parquetOf[T any](t testing.TB, rows []T, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// parquetWithSchema returns a file without rows.
func parquetWithSchema(t testing.TB, root parquet.Group) []byte {
	return parquetOf[any](t, nil, parquet.NewSchema("root", root))
}

// workbookWith returns a workbook whose one sheet has the given XML, and which has the one shared text.
func workbookWith(t testing.TB, sheet, text string) []byte {
	t.Helper()
	content := fixture(t, "claims/xlsxwriter.xlsx")
	original, _ := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	replaced := map[string]string{"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": "<sst><si><t>" + text + "</t></si></sst>"}
	for _, part := range original.File {
		if replacement, ok := replaced[part.Name]; ok {
			w, _ := archive.Create(part.Name)
			_, _ = io.WriteString(w, replacement)
		} else {
			_ = archive.Copy(part)
		}
	}
	_ = archive.Close()
	return file.Bytes()
}

const idHeader = `<row><c t="inlineStr"><is><t>id</t></is></c></row>`

func TestNotesAndGroupNamesAreNotTheTable(t *testing.T) {
	book := excelize.NewFile()
	_, _ = book.NewSheet("Table")
	for place, cells := range map[[2]string][]any{
		{"Sheet1", "A1"}: {"Read me"}, {"Sheet1", "A2"}: {"The table is on the next sheet."},
		{"Table", "A1"}: {"ID"}, {"Table", "A2"}: {"id", "source"}, {"Table", "A3"}: {7, "a"},
	} {
		_ = book.SetSheetRow(place[0], place[1], &cells)
	}
	_ = book.MergeCell("Table", "A1", "B1")
	content, _ := book.WriteToBuffer()
	if got, _, err := readColumns(t, content.Bytes()); err != nil || !slices.Equal(got, []string{"id [7]", "source [a]"}) {
		t.Errorf("got %q and %v", got, err)
	}
	_ = book.SetCellStr("Sheet1", "B2", "With two columns, it may be a table whose header is misspelt.")
	content, _ = book.WriteToBuffer()
	if _, _, err := readColumns(t, content.Bytes()); err == nil || !strings.Contains(err.Error(), `the sheets "Sheet1", "Table"`) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsHoldForParquetAndWorkbooks(t *testing.T) {
	type text struct {
		Text string `parquet:"text,plain"`
	}
	type repeated struct {
		Text string `parquet:"text,dict"`
	}
	type list struct {
		Flags []bool `parquet:"flags,list"`
	}
	zstd, mebibyte := parquet.Compression(&parquet.Zstd), strings.Repeat("a", 1<<20)
	bare := []parquet.WriterOption{zstd, parquet.SkipPageBounds("text"), parquet.SkipPageStatistics("text")}
	deep, wide := parquet.Group{"a": parquet.String()}, parquet.Group{}
	for range MaxDepth {
		deep = parquet.Group{"a": deep}
	}
	for i := range MaxColumns + 1 {
		wide[fmt.Sprint(i)] = parquet.String()
	}
	nested := append([]byte{0x15, 2, 0xfc}, bytes.Repeat([]byte{0x1c}, 1<<20)...) // a struct in a struct, and so on
	nested = append(binary.LittleEndian.AppendUint32(append([]byte("PAR1"), nested...), uint32(len(nested))), "PAR1"...)
	const shared = `<row><c t="s"><v>0</v></c></row>`

	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"packed pages":     {parquetOf(t, slices.Repeat([]text{{mebibyte}}, 65), bare...), "unpacks to more than 64 MiB"},
		"a dictionary":     {parquetOf(t, slices.Repeat([]repeated{{mebibyte}}, 65), bare...), "unpacks to more than 64 MiB"},
		"a long row":       {parquetOf(t, []text{{"a"}, {strings.Repeat(mebibyte, 17)}}, zstd), "row 2: the record is longer than 16 MiB"},
		"a long list":      {parquetOf(t, []list{{make([]bool, MaxValues+1)}}), "row 1: the record has more than 1000000 values"},
		"a deep schema":    {parquetWithSchema(t, deep), "nested more than 64 deep"},
		"a wide schema":    {parquetWithSchema(t, wide), "more than 10000 columns"},
		"a deep footer":    {nested, "nested too deep"},
		"a packed sheet":   {workbookWith(t, strings.Repeat(mebibyte, 65), ""), "unpacks to more than 64 MiB"},
		"a shared text":    {workbookWith(t, strings.Repeat(shared, 65), mebibyte), "unpacks to more than 64 MiB"},
		"a long cell":      {workbookWith(t, shared, strings.Repeat(mebibyte, 3)), "a cell or a tag of more than 2 MiB"},
		"a long tag":       {workbookWith(t, "<a"+strings.Repeat(` a=""`, 1<<20)+"/>", ""), "a cell or a tag of more than 2 MiB"},
		"long cells":       {workbookWith(t, "<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 17), mebibyte), "row 1: the record is longer than 16 MiB"},
		"a blank text":     {workbookWith(t, strings.Repeat(shared, 65), strings.Repeat(" ", 1<<20)), "unpacks to more than 64 MiB"},
		"a stray end":      {workbookWith(t, "</a><a>", ""), "closes a tag that is not open"},
		"a far cell":       {workbookWith(t, `<row><c r="XFD1"><v>1</v></c></row>`, ""), "row 1: the row has more than 10000 columns"},
		"a sparse sheet":   {workbookWith(t, idHeader+`<row><c r="NAA2"><v>1</v></c></row>`+strings.Repeat(shared, 4000), "a"), "unpacks to more than"},
		"a deep sheet":     {workbookWith(t, strings.Repeat("<a>", 100), ""), "nested more than 64 deep"},
		"a cut sheet":      {workbookWith(t, "<sheetData>"+idHeader+shared, "a"), "is a workbook that is damaged or cut short"},
		"a text it lacks":  {workbookWith(t, idHeader+`<row><c t="s"><v>1</v></c></row>`, "a"), "row 2 names a text that it does not hold"},
		"a merged header":  {workbookWith(t, idHeader+shared+`<mergeCell ref="A1:A2"/>`, "a"), "row 1: the header has cells that are merged"},
		"rows out of turn": {workbookWith(t, `<c r="A2"><v>1</v></c><c r="A1"><v>1</v></c>`, ""), "row 1 stands after row 2"},
	} {
		if _, _, err := readColumns(t, c.content); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %.300v, want %q", name, err, c.want)
		}
	}
}

func TestTooManyStatedRowsAreRefusedAtTheFirst(t *testing.T) {
	type flag struct{ Flag bool }
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, parquetOf(t, make([]flag, MaxRows+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open("file", path, Layout{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	r.Peek().CheckCount(0)
	if err := r.Err(); err == nil || !strings.Contains(err.Error(), "more than 2000000 rows") {
		t.Errorf("got %v", err)
	}
}

func TestAPageIsHeldToTheSizeThatItStates(t *testing.T) {
	page := make([]byte, 1<<20)
	for _, codec := range boundedCodecs() {
		packed, _ := codec.Encode(nil, page)
		decode := func(c compress.Codec, size int) error {
			_, err := c.Decode(make([]byte, size), packed)
			return err
		}
		if fits, overflows := decode(codec, len(page)), decode(codec, 1000); fits != nil || overflows == nil {
			t.Errorf("%v gave %v and %v", codec, fits, overflows)
		}
	}
}

func checkOutcome(t *testing.T, content []byte) {
	if _, _, err := readColumns(t, content); err != nil && !fault.IsInput(err) {
		t.Errorf("not an input error: %v", err)
	}
}

// Damage gives an input error at worst.
func FuzzParquet(f *testing.F) {
	for _, name := range []string{"types", "classes", "int96", "claims/none", "claims/delta-v2", "claims/range-index", "claims/fastparquet"} {
		f.Add(fixture(f, name+".parquet"))
	}
	f.Fuzz(checkOutcome)
}

func FuzzSheet(f *testing.F) {
	f.Add(idHeader + `<row r="3"><c r="A3" s="1"><f>1</f><v>4.5</v></c><c t="s"><v>0</v></c></row><row><c t="b"><v>1</v></c></row><mergeCell ref="B3:C9"/>`)
	f.Add(`<row><c r="C1" t="str"><v>title</v></c></row>` + idHeader + `<row><c t="inlineStr"><is><r><t>_x000D_</t></r><rPh><t>a</t></rPh></is></c></row>`)
	f.Fuzz(func(t *testing.T, sheet string) {
		// A panic here would be this package's own.
		_, _, err := readColumns(t, workbookWith(t, sheet, "text"))
		if err != nil && (!fault.IsInput(err) || strings.Contains(err.Error(), "runtime error")) {
			t.Error(err)
		}
	})
}
