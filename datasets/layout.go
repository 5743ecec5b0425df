package datasets

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/settings"
)

// A layout says where a file of items keeps each part of an item. Most formats are
// little more than a layout.
type layout struct {
	id, text, target, label, evidence records.Field

	gold records.Field // further columns that give an answer away, and so can't be fields

	labels  []string          // the label set, unless the config has its own
	aliases map[string]string // other names of labels

	rareLabels []string // join the label set of a file in which they occur

	// repeatsIDs is set when a published file gives one id to several texts. The later ones then get ID#2 and so on.
	repeatsIDs bool

	// commonNames is set when the names are common ones and not a format's own.
	// Two of them in one file are then ambiguous, and the text may be absent.
	commonNames bool

	headerless func(first, second []string) (names []string, header bool) // see records.Layout
	more       func(*records.Row, *Item)                                  // fills in what is peculiar to the format
	finish     func(*records.Reader)                                      // adds the warnings of more

	labelsFrom lookup // the side file that gives the labels, if one does
}

// itemReader gathers a split from the rows of a file.
type itemReader struct {
	layout
	columns columnMap
	fields  ItemFieldReader
	file    *records.Reader
	items   []Item
	lines   []int
	seen    map[string]int // id → line
	named   int            // items with an id of their own
	found   map[string]int // part → the most of its chosen columns that a row has had
	noText  bool
	joined  bool // an item's references are the parts of one text

	ungrouped, renamed, printed records.Tally
}

// read loads the file of the key "path" for a built-in task.
func (l layout) read(task Task, spec *settings.Spec) (*Split, error) {
	return l.readShape(ShapeOf(task), spec)
}

func (l layout) readShape(shape Shape, spec *settings.Spec) (*Split, error) {
	columns, err := readColumnMap(spec, "columns", "id", "text", "target", "label", "evidence", "group")
	if err != nil {
		return nil, err
	}
	fields, err := NewItemFieldReader(spec, l.goldColumns(shape, columns))
	if err != nil {
		return nil, err
	}
	file, err := openSource(spec, "path", l.tableLayout(columns))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := itemReader{layout: l, columns: columns, fields: fields, file: file, seen: make(map[string]int, file.Stated), found: map[string]int{}}
	r.items, r.lines = make([]Item, 0, file.Stated), make([]int, 0, file.Stated)
	r.joined = spec.Bool("join_references")
	for row := range file.Rows() {
		row.CheckCount(len(r.items))
		r.add(row, spec.Text("language"))
	}
	if err := file.End(len(r.items)); err != nil {
		return nil, err
	}
	for _, part := range []string{"target", "label", "evidence", "group"} {
		if chosen := columns.parts[part]; r.found[part] < len(chosen) {
			file.Warnf("columns.%s is %v, but no row has that: unless this file withholds it, mend the name", part, chosen)
		}
	}
	if r.found["group"] > 0 {
		r.ungrouped.Warn(file, "rows with an empty group, which cross-validation may part from the rest of their document")
	}
	r.printed.Warn(file, printedWarning("columns"))
	r.renamed.Warn(file, `rows with the id of another text, which get "#2" or the like added to it`)
	split := &Split{Items: r.items, Numbered: r.named == 0}
	if err := fields.Check(file.Name, split); err != nil {
		return nil, err
	}
	ids := split.IDs()
	split.FileColumns = sync.OnceValues(func() (FileColumns, error) { return readFileColumns(spec, l.tableLayout(columns), ids) })
	if err := r.resolveLabels(split, spec); err != nil {
		return nil, err
	}
	r.refusePrintedLists()
	r.checkTexts(split, shape)
	if l.finish != nil {
		l.finish(file)
	}
	split.Warnings = file.Warnings()
	return split, file.Err()
}

// goldColumns returns the columns that hold the answers of a task.
func (l layout) goldColumns(shape Shape, columns columnMap) records.Field {
	gold := l.gold
	if shape.Label {
		gold = gold.Or(columns.all("label", l.label))
	}
	if shape.Text {
		gold = gold.Or(columns.all("target", l.target))
	}
	return gold
}

// all returns the columns chosen for a part as one field, or else the usual one.
func (m columnMap) all(part string, usual records.Field) records.Field {
	if len(m.parts[part]) == 0 {
		return usual
	}
	var all records.Field
	for _, field := range m.parts[part] {
		all = all.Or(field)
	}
	return all
}

func (l layout) tableLayout(columns columnMap) records.Layout {
	sought := columns.field("text", l.text)
	table := records.Layout{Headerless: l.headerless, Wanted: fmt.Sprintf("a column %v (the key columns can name another)", sought)}
	if l.commonNames {
		sought = sought.Or(columns.field("label", l.label)).Or(columns.field("target", l.target))
	}
	table.Header = sought.In
	if columns.byNumber() {
		table.Header, table.Headerless, table.Lines = func([]string) bool { return false }, numberColumns, "1"
	}
	return table
}

func (r *itemReader) add(row *records.Row, language string) {
	item := Item{Input: Input{ID: r.idOf(row), Language: language}}
	r.columns.refuseOverlaps(row, r.gold)
	texts := r.values(row, "text", r.text)
	if texts == nil && !r.columns.has("text") {
		if len(r.items) == 0 {
			r.noText = r.commonNames
		}
		if !r.noText {
			row.Need(r.text)
		}
	}
	item.Input.Text = joinValues(row, texts, "the text")
	printed := slices.ContainsFunc(texts, records.Value.IsPrinted)
	item.Gold.Text, item.Gold.OtherTexts = r.references(row)
	item.Gold.Label = r.labelOf(row)
	for _, v := range r.values(row, "evidence", r.evidence) {
		r.refuseNestedEvidence(row, v)
		v = v.OrPrintedTexts()
		printed = printed || v.IsPrinted()
		addEvidence(row, &item, v)
	}
	r.printed.AddIf(printed, row.Line)
	if r.columns.has("group") {
		group := joinValues(row, r.values(row, "group", records.Named()), "the group")
		item.Group = records.Whole(strings.TrimSpace(norm.NFKC.String(group)))
		r.ungrouped.AddIf(item.Group == "", row.Line)
	}
	r.fields.Read(row, &item)
	if r.more != nil {
		r.more(row, &item)
	}
	if len(r.items) == cap(r.items) {
		r.items = slices.Grow(r.items, len(r.items)) // append alone grows a long slice by a quarter, and items are large
	}
	r.items, r.lines = append(r.items, item), append(r.lines, row.Line)
}

// values returns what the row has for one part of an item.
func (r *itemReader) values(row *records.Row, part string, usual records.Field) []records.Value {
	if r.columns.has(part) {
		values := r.columns.values(row, part)
		r.found[part] = max(r.found[part], len(values))
		return values
	}
	i := row.Index(usual)
	if i < 0 || r.columns.uses(row.Folded[i]) || row.Nested(row.Values[i]).Kind >= records.List && r.columns.entersColumn(row, i) {
		return nil
	}
	for j, name := range row.Folded {
		if r.commonNames && j != i && usual.Has(name) && !r.columns.uses(name) && !r.columns.entersColumn(row, j) {
			row.Failf("both %q and %q could be the %s: choose with columns.%s", row.Names[i], row.Names[j], part, part)
		}
	}
	return row.Values[i : i+1]
}

// idOf returns the row's id, or its number if the file has no ids.
func (r *itemReader) idOf(row *records.Row) string {
	values := r.values(row, "id", r.id)
	if len(values) == 0 && r.named == 0 {
		return strconv.Itoa(len(r.items))
	}
	if len(values) == 0 || r.named < len(r.items) {
		row.Failf("some records have an id and some have none: give one to each, or to none")
		return ""
	}
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = row.ID(v, "the id")
	}
	id := strings.Join(parts, ":")
	if r.repeatsIDs {
		id = r.unusedID(row, id)
	}
	if line, repeated := r.seen[id]; repeated {
		row.Repeats(id, line)
	}
	r.seen[id] = row.Line
	r.named++
	return id
}

// unusedID numbers an id that earlier rows have for other texts. A row that repeats another's text too keeps that row's id.
func (r *itemReader) unusedID(row *records.Row, written string) string {
	const mostTexts = 9 // with more, the column holds no ids
	id := written
	for n := 2; r.seen[id] > 0 && n <= mostTexts; n++ {
		earlier, _ := slices.BinarySearch(r.lines, r.seen[id])
		if r.items[earlier].Input.Text == joinValues(row, r.values(row, "text", r.text), "the text") {
			break
		}
		id = written + "#" + strconv.Itoa(n)
	}
	r.renamed.AddIf(id != written, row.Line)
	return id
}

func joinValues(row *records.Row, values []records.Value, what string) string {
	var parts []string
	for _, v := range values {
		if text := row.Prose(v, what); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

// printedWarning is for inputs that a data frame has flattened. The key is the one that takes paths.
func printedWarning(key string) string {
	return "rows with a list or an object printed as text, which methods see whole, with its brackets and any gold in it " +
		"(in a table, " + key + " can give the paths of its texts, such as NAME[] or NAME[].text)"
}

// refuseNestedEvidence stops evidence that is objects or lists, since some of their parts may be gold.
func (r *itemReader) refuseNestedEvidence(row *records.Row, v records.Value) {
	if v.Kind != records.Object && (len(v.Items) == 0 || v.Items[0].Kind < records.List) {
		return
	}
	cure := "leave it out with columns.evidence = [], or give that key the paths of the texts that methods may see"
	if i := row.Column(r.columns.field("evidence", r.evidence)); i >= 0 {
		if paths := row.Values[i].TextPaths(row.Names[i]); paths != nil {
			cure += " (it has " + records.Listed(paths) + ")"
		}
	}
	row.Failf("the evidence is nested, not text: %s", cure)
}

// addEvidence adds a text, or each text of a list, with the id ITEM:N.
func addEvidence(row *records.Row, item *Item, v records.Value) {
	values := []records.Value{v}
	if v.Kind == records.List {
		values = v.Items
	}
	for _, v := range values {
		if text := row.Text(v, "the evidence"); !records.IsBlank(text) {
			id := item.Input.ID + ":" + strconv.Itoa(len(item.Input.Evidence))
			item.Input.Evidence = append(item.Input.Evidence, Document{ID: id, Text: text})
		}
	}
}

// checkTexts decides whether the split has the task's gold, and reports empty texts.
func (r *itemReader) checkTexts(split *Split, shape Shape) {
	var noText, noTarget records.Tally
	judged := false
	for i, item := range r.items {
		noText.AddIf(records.IsBlank(item.Input.Text), r.lines[i])
		noTarget.AddIf(records.IsBlank(item.Gold.Text), r.lines[i])
		judged = judged || len(item.Gold.Relevance) > 0
	}
	labelled, targets := r.items[0].Gold.Label != "", noTarget.N < len(r.items)
	split.HasGold = shape.OnlyRanks() && judged || shape.Label && labelled || shape.Text && targets
	if !split.HasGold && shape.Text {
		split.GoldHint += r.goldHint("target", r.target)
	}
	if !split.HasGold && shape.Label {
		split.GoldHint += r.goldHint("label", r.label)
	}
	if r.noText {
		split.ScoreOnly = fmt.Sprintf("%s has no column %v: name the column of the inputs with columns.text", r.file.Name, r.text)
	} else {
		noText.Warn(r.file, "rows with an empty text, which are kept")
	}
	if targets && shape.Text {
		noTarget.Warn(r.file, "rows with an empty reference text, which are kept and score zero")
	}
}

// goldHint lists the columns in which a part of the gold was looked for.
func (r *itemReader) goldHint(part string, usual records.Field) string {
	var names []string
	for _, name := range r.columns.field(part, usual).Names() {
		names = append(names, strconv.Quote(name))
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" (no row has a %s under %s: columns.%s can name another column)", part, strings.Join(names, ", "), part)
}

// openSource opens the file of a key.
func openSource(spec *settings.Spec, key string, layout records.Layout) (*records.Reader, error) {
	source := spec.Source(key)
	layout.Quoting = records.Quoting(spec.Text("quoting"))
	if _, nameable := spec.Key("encoding"); nameable {
		layout.Encoding = textfile.Named(spec.Text("encoding"))
	}
	if sheet, nameable := spec.Key(sheetKeyOf(key)); nameable {
		how := fmt.Sprintf("the key %q (beside --format, --set %[1]s=NAME)", sheet.Name)
		layout.Sheet = records.Sheet{Name: spec.Text(sheet.Name), How: how}
	}
	return records.Open(source.Name, source.Path, layout)
}

// FileColumns is every column of a split's file, with the id that each row's item got.
type FileColumns struct {
	IDs     []string
	Columns []*records.Column
}

// readFileColumns reads a split's file again, for the columns that no item holds.
func readFileColumns(spec *settings.Spec, layout records.Layout, ids []string) (FileColumns, error) {
	file, err := openSource(spec, "path", layout)
	if err != nil {
		return FileColumns{}, err
	}
	defer file.Close()
	set := records.NewColumnSet(file)
	for row := range file.Rows() {
		set.Add(row)
	}
	if err := file.Err(); err != nil {
		return FileColumns{}, err
	}
	if set.Rows != len(ids) {
		return FileColumns{}, fault.Inputf("%s has changed since it was read: run again", file.Name)
	}
	return FileColumns{ids, set.Columns()}, nil
}
