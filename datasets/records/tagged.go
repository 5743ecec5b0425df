package records

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
)

var (
	// firstRecord matches the top of a file of TREC's topics or documents, up to the first of them.
	firstRecord = regexp.MustCompile(`(?i)^\s*(?:<[^<>]*>\s*)*?<(top|topic|doc)(?:\s[^<>]*)?>`)

	// topicNumber finds the number in the first tag of a later track's topic.
	topicNumber = regexp.MustCompile(`\snumber\s*=\s*["']?([^"'\s>]*)`)

	// fieldLabel matches the word that classic topics put at the start of a field.
	fieldLabel = regexp.MustCompile(`^(?:Number|Topic|Description|Narrative): ?`)

	// formattingTags are those of HTML that may stand within a topic's field.
	formattingTags = []string{"a", "b", "br", "em", "i", "p", "span", "strong", "sub", "sup", "u"}

	entity = regexp.MustCompile(`&#?\w+;`)
)

// taggedRows yields TREC's topics or documents. They are SGML, in which a field's tag need not be closed.
// A topic has an id and a field for each tag. A document has an id and all its text.
type taggedRows struct {
	markupScanner
	reader *Reader
	record string // the tag round each record
}

// A taggedField is the text that follows an opening tag.
type taggedField struct {
	name string
	text []byte
}

func newTaggedRows(r *Reader, head string) *taggedRows {
	record := strings.ToLower(firstRecord.FindStringSubmatch(head)[1])
	if record != "doc" {
		r.Main = Named("title", "query")
	}
	return &taggedRows{markupScanner: markupScanner{in: r.in, line: 1}, reader: r, record: record}
}

func (t *taggedRows) next(row *Row) bool {
	err := t.skipToRecord()
	row.Line = t.line
	if err == nil {
		err = t.readRecord(row)
	}
	switch {
	case err == nil:
	case errors.Is(err, errRecordSize), errors.Is(err, errMarkup):
		row.Failf("%w", err)
	default:
		t.reader.readFailed(err)
	}
	return err == nil
}

var errMarkup = errors.New("the TREC markup is damaged")

// skipToRecord reads past the tag that opens the next record. Other tags may wrap the records, but no text may.
func (t *taggedRows) skipToRecord() error {
	for t.size = 0; ; {
		err := t.scan()
		if !IsBlank(strings.ReplaceAll(string(t.text), "\ufeff", "")) { // files joined by cat keep their marks
			return fmt.Errorf("%w: %s stands outside any <%s>", errMarkup, Quote(strings.TrimSpace(string(t.text))), t.record)
		}
		if err != nil || t.name == t.record {
			return err
		}
	}
}

func (t *taggedRows) readRecord(row *Row) error {
	fields := []taggedField{{name: "text"}}
	if number := topicNumber.FindStringSubmatch(t.tag); number != nil {
		fields = append(fields, taggedField{"num", []byte(number[1])})
	}
	for current := 0; ; {
		err := t.scan()
		fields[current].text = append(append(fields[current].text, t.text...), ' ')
		switch {
		case errors.Is(err, io.EOF), t.name == t.record:
			return fmt.Errorf("%w: this <%s> is never closed: is the file cut short?", errMarkup, t.record)
		case err != nil:
			return err
		case len(fields) == MaxColumns:
			return fmt.Errorf("%w: %w", errMarkup, errTooWide)
		case t.name == "/"+t.record:
			return t.fill(row, fields)
		case t.opensField():
			current, fields = len(fields), append(fields, taggedField{name: t.name})
		case strings.HasPrefix(t.name, "/") && t.name[1:] == fields[current].name:
			current = 0
		}
	}
}

// opensField reports whether the latest tag starts a field. In a document, only those do that are not searched.
func (t *taggedRows) opensField() bool {
	if t.record == "doc" {
		return slices.Contains([]string{"docno", "docid", "docoldno", "dochdr"}, t.name)
	}
	return t.name != "" && t.name[0] != '/' && !slices.Contains(formattingTags, strings.TrimSuffix(t.name, "/"))
}

// fill makes a row of a record's fields, of which the first has the text outside the others.
func (t *taggedRows) fill(row *Row, fields []taggedField) error {
	idTag, names, cells := "num", []string{IDName}, []string{""}
	if t.record == "doc" {
		idTag = "docno"
	}
	for i, field := range fields {
		text := plainText(field.text)
		switch {
		case field.name == idTag && cells[0] != "":
			return fmt.Errorf("%w: this <%s> has a second <%s>", errMarkup, t.record, idTag)
		case field.name == idTag:
			cells[0] = idOfTag(text)
		case t.record == "doc" && i == 0:
			names, cells = append(names, field.name), append(cells, text)
		case t.record != "doc" && i > 0:
			names, cells = append(names, field.name), append(cells, fieldLabel.ReplaceAllString(text, ""))
		}
	}
	if cells[0] == "" {
		return fmt.Errorf("%w: this <%s> has no <%s>", errMarkup, t.record, idTag)
	}
	row.set(names, FoldAll(names), cells)
	return nil
}

// idOfTag turns the "Number: 051" of a classic topic into the 51 that its qrels have.
func idOfTag(text string) string {
	id := fieldLabel.ReplaceAllString(text, "")
	if id != text && IsDigits(id) {
		return cmp.Or(strings.TrimLeft(id, "0"), "0")
	}
	return id
}

// plainText decodes entities and collapses white space.
func plainText(marked []byte) string {
	text := string(marked)
	if strings.Contains(text, "&") {
		text = entity.ReplaceAllStringFunc(text, decodeEntity)
	}
	return strings.Join(strings.Fields(text), " ")
}

// decodeEntity knows HTML's entities, and two of the Federal Register's.
func decodeEntity(entity string) string {
	switch entity {
	case "&hyph;":
		return "-"
	case "&blank;":
		return " "
	}
	return html.UnescapeString(entity)
}
