package records

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// isJSON tells JSON from a table whose first line starts with a bracket.
func isJSON(name, head string) bool {
	head = strings.TrimLeft(head, " \t\n")
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	if strings.HasSuffix(name, "json") || strings.HasSuffix(name, "jsonl") {
		return strings.IndexAny(head, "[{/`") == 0 // the decoder can say what is wrong with a comment or a fence
	}
	if strings.IndexAny(head, "[{") != 0 {
		return false
	}
	rest := strings.TrimLeft(head[1:], " \t\n")
	if rest == "" || strings.ContainsAny(rest[:1], `{["`) {
		return true
	}
	_, _, alone := firstValue(head)
	return alone
}

// jsonRows yields the elements of an array, the members of an object, or a
// sequence of values such as JSON Lines.
type jsonRows struct {
	*jsonDecoder
	reader *Reader
	closer jsontext.Kind // what ends the array or object that holds the rows; 0 for a sequence
	rows   int           // those begun
}

func newJSONRows(r *Reader, head string) *jsonRows {
	j := &jsonRows{jsonDecoder: newJSONDecoder(r.in), reader: r}
	switch {
	case j.take('['):
		j.closer = ']'
	case r.layout.Pairs && isPairs(head, r.layout) && j.take('{'):
		j.closer, r.Pairs = '}', true
	}
	if j.closer != 0 && !strings.Contains(strings.TrimSpace(head), "\n") {
		r.Unit = "record"
	}
	return j
}

// isPairs tells an object from id to value from the first line of JSON Lines.
func isPairs(head string, layout Layout) bool {
	first, whole, alone := firstValue(head)
	if whole && !alone {
		return false
	}
	return len(first.Keys) > 100 || !layout.Header(FoldAll(first.Keys))
}

func (j *jsonRows) next(row *Row) bool {
	found := j.read(row)
	switch {
	case j.err == nil:
	case fault.IsInput(j.err):
		j.reader.readFailed(j.err)
	default:
		j.reader.Failf(j.place(), "%w", j.err)
	}
	return found
}

func (j *jsonRows) place() int {
	if j.reader.Unit == "record" {
		return max(1, j.rows)
	}
	return j.filter.line
}

func (j *jsonRows) read(row *Row) bool {
	j.beginRecord()
	if !j.advance() {
		return false
	}
	if j.tokens.PeekKind() != 0 { // a fault between two rows is reported with the first
		j.rows++
	}
	row.Line = j.place()
	var id Value
	if j.closer == '}' {
		id = j.key()
	}
	v := j.value(1)
	if j.rows == 1 {
		j.reader.nested = j.closer == '}' && v.Kind >= List || j.closer == 0 && isNested(v) && j.atEnd()
	}
	switch {
	case j.closer == '}':
		v = Value{Keys: []string{IDName, ValueName}, Items: []Value{id, v}}
	case v.Kind != Object:
		v = Value{Keys: []string{ValueName}, Items: []Value{v}}
	}
	if !slices.Equal(row.Names, v.Keys) {
		row.Names, row.Folded = v.Keys, FoldAll(v.Keys)
	}
	row.Values = v.Items
	return true
}

func isNested(v Value) bool {
	return v.Kind == Object && slices.ContainsFunc(v.Items, func(member Value) bool { return member.Kind >= List })
}

// loneObjectCure returns advice for the end of a refusal, if the file may be a data
// frame saved by columns, or records wrapped in an object.
func (r *Reader) loneObjectCure() string {
	if !r.nested {
		return ""
	}
	return `: if the file's one object holds columns or wraps the records, save them as an array (in pandas, orient="records")`
}

// advance reads up to the next row and reports whether there is one.
func (j *jsonRows) advance() bool {
	if j.closer == 0 {
		return !j.atEnd()
	}
	if !j.take(j.closer) {
		return true
	}
	if j.atEnd() {
		return false
	}
	if len(j.unread()) > 0 {
		j.failSyntax(errors.New("the file should end with the array or object that holds its rows"))
	}
	j.scalar() // it meets the error of a file that can't be read to its end
	return false
}
