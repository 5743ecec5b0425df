package datasets

import (
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

// A textFile is a file of texts with ids: a corpus, or a collection's queries.
type textFile struct {
	spec            *settings.Spec
	key, columnsKey string
	columns         columnMap

	id, title, body records.Field
	main            records.Field // if a table has one of these, only its title and bodies are searched

	// refuseDamage turns signs of damage into errors. It is set when nobody will see the warnings of a pass.
	refuseDamage bool

	// The first pass sets these. They enter the corpus's key, because a cache
	// may hold an index for which an earlier release read such a file otherwise.
	irregular   bool // the quoting is mixed, or a column holds an index's own numbers
	hasMetadata bool // a table has columns that are not searched
	opened      bool // the first pass is over
}

// newTextFile describes the file of a key. Beside the common column names, it looks for ownID and ownText.
func newTextFile(spec *settings.Spec, key, columnsKey string, ownID, ownText records.Field) (*textFile, error) {
	columns, err := readColumnMap(spec, columnsKey, "id", "text")
	texts := records.Named("text", "contents", "content", "body", "passage", "abstract")
	f := &textFile{
		spec: spec, key: key, columnsKey: columnsKey, columns: columns,
		id:    records.Named("id", "_id").Or(ownID),
		title: records.Named("title"),
		body:  texts.Or(queryNames()),
	}
	if !spec.Bool("join_columns") {
		f.main = texts.Or(ownText)
	}
	return f, err
}

// queryNames are the main text of a query. In a corpus, a question may stand beside its answer.
func queryNames() records.Field { return records.Named("query", "question", "claim") }

func (f *textFile) open() (*records.Reader, error) {
	layout := records.Layout{Header: f.isHeader, Headerless: f.nameColumns, Wanted: "an id and a text, nor rows of the two", Pairs: true}
	layout.Texts = !f.columns.byNumber()
	if f.columns.byNumber() {
		layout.Header, layout.Headerless = func([]string) bool { return false }, numberColumns
	}
	return openSource(f.spec, f.key, layout)
}

// isHeader wants a known name in a row of short cells. A known name is not enough, since a passage's id may be "id".
func (f *textFile) isHeader(names []string) bool {
	if len(names) < 2 || slices.ContainsFunc(names, func(name string) bool { return len(name) > 40 }) {
		return false
	}
	return slices.ContainsFunc(names, f.id.Has) || slices.ContainsFunc(names, f.columns.uses) ||
		slices.ContainsFunc(names[1:], f.body.Has) && !hasDigit(names[0])
}

// nameColumns takes an unknown first row for a header if it leaves a column of
// ids unnamed, or if its own id is a word and the next row's is not.
func (f *textFile) nameColumns(first, second []string) (names []string, header bool) {
	unnamed := slices.IndexFunc(first, records.IsBlank)
	if unnamed == 0 {
		return first, true
	}
	short := !hasDigit(first[0]) && !slices.ContainsFunc(first, isSentence)
	if column := max(unnamed, 0); short && column < len(second) && hasDigit(second[column]) && !isSentence(second[column]) {
		return first, true
	}
	return numberColumns(first, second)
}

func isSentence(text string) bool { return strings.Count(strings.TrimSpace(text), " ") >= 3 }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// scan yields each text in order, with the row that has its other columns, and returns the warnings.
// With check, it refuses repeated ids.
func (f *textFile) scan(check bool, yield func(Document, *records.Row) bool) ([]string, error) {
	file, err := f.open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	numbered, hasMetadata := false, false
	if first := file.Peek(); first != nil {
		f.warnOfGuesses(file, first)
		numbered = indexNumber(first) >= 0
		hasMetadata = file.Header != nil && f.leavesOutColumns(file, first)
	}
	seen := newIDHashes() // a repeated hash is looked up in the file
	var empty, printed records.Tally
	rows := 0
	for row := range file.Rows() {
		d, columns := f.document(file, row)
		if check {
			if seen.add(d.ID) {
				f.refuseRepeat(row, d.ID, rows)
			}
			empty.AddIf(records.IsBlank(d.Text), row.Line)
			isPrintedText := func(v records.Value) bool { return v.IsPrinted() && strings.Contains(d.Text, v.Text) }
			printed.AddIf(slices.ContainsFunc(columns.Values, isPrintedText), row.Line)
		}
		if f.refuseDamage && file.Swallowed.N > 0 {
			row.Failf(`a quoted cell seems to have swallowed the rows below: if quotes in this file are text, set quoting = "none"`)
		}
		rows++
		if file.Err() != nil || !yield(d, columns) {
			break
		}
	}
	if !f.opened {
		f.opened, f.irregular, f.hasMetadata = true, file.MixedQuoting || numbered, hasMetadata
	}
	empty.Warn(file, "rows with an empty text, which are kept")
	printed.Warn(file, printedWarning(f.columnsKey))
	err = file.End(rows)
	return file.Warnings(), err
}

// warnOfGuesses says how the first row was read where another reading is likely.
func (f *textFile) warnOfGuesses(file *records.Reader, row *records.Row) {
	if f.columns.has("text") || file.Main.Name() != "" {
		return
	}
	if file.Pairs {
		if v := row.Values[1]; v.Kind == records.Object {
			f.warnOfTextColumns(file, row.Within(v, "the document"), -1)
		}
		return
	}
	isTable, named := file.Header != nil, !file.Headerless && f.isHeader(row.Folded)
	if isTable && !file.Typed && !file.Headerless && !named && !slices.Contains(row.Folded, "") {
		file.Warnf("the first row (%s) is taken for a header: if it is data, put a header of id and text above it", records.Listed(row.Names))
	}
	first, _ := f.document(file, row)
	if isSentence(first.ID) && !f.id.In(row.Folded) {
		file.Warnf("the first id, %s, looks like a text: if the ids are in another column, name it in %s",
			records.Quote(first.ID), f.columnsKey)
	}
	f.warnOfTextColumns(file, row, f.idColumn(file, row))
}

// warnOfTextColumns warns unless the text is plainly one column, or a title and a body.
func (f *textFile) warnOfTextColumns(file *records.Reader, row *records.Row, id int) {
	var joined, bodies []string
	prose, titles := 0, 0
	hasMain := file.Header != nil && f.main.In(row.Folded)
	for i, name := range row.Folded {
		text := strings.TrimSpace(row.Values[i].Text)
		if i == id || i == indexNumber(row) || name == "" && (i == 0 || text == "") || hasMain && !f.isText(name) {
			continue
		}
		joined = append(joined, row.Names[i])
		switch {
		case f.title.Has(name):
			titles++
		case f.body.Has(name):
			bodies, prose = append(bodies, row.Names[i]), prose+1
		case strings.Contains(text, " ") || row.Values[i].Kind == records.List:
			prose++
		}
	}
	switch {
	case file.Header == nil && len(bodies) > 1:
		file.Warnf("of %s, the text is read from %q alone: choose with %s.text",
			records.Listed(bodies), row.Names[row.Index(f.body)], f.columnsKey)
	case file.Header == nil && len(bodies) == 1, len(joined) < 2, len(joined) == 2 && titles == 1 && prose == 1:
	default:
		file.Warnf("the text is joined from %s: if some of them are not text to search, choose with %s.text",
			records.Listed(joined), f.columnsKey)
	}
}

// idColumn returns the place of the column named as an id, or else of a table's unnamed one, or else 0.
func (f *textFile) idColumn(file *records.Reader, row *records.Row) int {
	if at := row.Column(f.columns.field("id", f.id)); at >= 0 {
		return at
	}
	if at := slices.Index(row.Folded, ""); at >= 0 && file.Header != nil && !records.IsBlank(row.Values[at].Text) {
		return at
	}
	if f.columns.has("id") || file.Header == nil && (f.body.Has(row.Folded[0]) || f.title.Has(row.Folded[0])) {
		row.Need(f.columns.field("id", f.id))
	}
	return 0
}

// indexNumber returns the place of a column docid that stands beside docno, or -1.
// In PyTerrier's frames it is the index's own number, and neither the id nor text.
func indexNumber(row *records.Row) int {
	if !slices.Contains(row.Folded, "docno") {
		return -1
	}
	return slices.Index(row.Folded, "docid")
}

// refuseRepeat fails if one of the rows before this one has the id.
func (f *textFile) refuseRepeat(row *records.Row, id string, before int) {
	file, err := f.open()
	if err != nil {
		row.Failf("%w", err)
		return
	}
	defer file.Close()
	for earlier := range file.Rows() {
		before--
		if before < 0 {
			return
		}
		if d, _ := f.document(file, earlier); d.ID == id {
			row.Repeats(id, earlier.Line)
			return
		}
	}
}

// document reads a row. Its id is a copy, so that keeping ids does not keep their lines.
// It also returns the row of the document's columns, which may be an object within this one.
func (f *textFile) document(file *records.Reader, row *records.Row) (Document, *records.Row) {
	if len(row.Values) == 0 || len(row.Values) == 1 && row.Values[0].Kind != records.Object {
		row.Failf("a record needs an id and a text, and this one has %s", records.Listed(row.Names))
		return Document{}, row
	}
	at, id := 0, row.Values[0]
	if !file.Pairs {
		at = f.idColumn(file, row)
		id = row.Values[at]
		if chosen := f.columns.field("id", f.id); id.Kind >= records.List && row.Column(chosen) == at {
			id = row.Need(chosen)
		}
	}
	d := Document{ID: strings.Clone(row.ID(id, "the id"))}
	if file.Pairs && row.Values[1].Kind == records.Object {
		row, at = row.Within(row.Values[1], "the document"), -1
	}
	d.Text = f.text(file, row, at)
	return d, row
}

func (f *textFile) isText(name string) bool { return f.title.Has(name) || f.body.Has(name) }

// leavesOutColumns reports whether a table's main text makes metadata of some of its columns.
func (f *textFile) leavesOutColumns(file *records.Reader, row *records.Row) bool {
	if f.columns.has("text") || !f.main.In(row.Folded) {
		return false
	}
	id := f.idColumn(file, row)
	for i, name := range row.Folded {
		if i != id && !f.isText(name) {
			return true
		}
	}
	return false
}

// text joins a record's title and body. If no column is plainly the body, it joins all but the id.
func (f *textFile) text(file *records.Reader, row *records.Row, id int) string {
	if f.columns.has("text") {
		return joinValues(row, f.columns.values(row, "text"), "the text")
	}
	if file.Main.Name() != "" {
		return row.Text(row.Need(file.Main), "the text")
	}
	if file.Header == nil {
		if body := row.Get(f.body); body.Kind != records.Missing {
			return joinValues(row, []records.Value{row.Get(f.title), body}, "the text")
		}
	}
	row.NeedAll()
	text, number, hasMain := "", indexNumber(row), f.main.In(row.Folded)
	for i, v := range row.Values {
		isFrameIndex := i == 0 && row.Names[0] == ""
		if i == id || i == number || isFrameIndex || hasMain && !f.isText(row.Folded[i]) {
			continue
		}
		part := row.Prose(v, "the text")
		if text != "" && part != "" {
			text += " "
		}
		text += part
	}
	return text
}
