package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	errTooManyValues = fmt.Errorf("the record has more than %d values, which is the limit", MaxValues)
	errTooDeep       = fmt.Errorf("the JSON is nested more than %d deep, which is the limit", MaxDepth)
	errCutShort      = errors.New("the JSON ends before its last value does: is the file cut short?")
)

// A jsonDecoder reads JSON into Values, within the limits on a record. Its first error sticks.
type jsonDecoder struct {
	tokens *jsontext.Decoder
	filter *jsonFilter
	values int // of the current record
	width  int // the members of the latest record
	err    error

	unquoted []byte // scratch space
}

func newJSONDecoder(in *bufio.Reader) *jsonDecoder {
	filter := &jsonFilter{in: in, line: 1, room: MaxRecord}
	// A repeated key is refused only if it is asked for. Half a surrogate pair, as in a cut tweet, is read as U+FFFD.
	tokens := jsontext.NewDecoder(filter, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &jsonDecoder{tokens: tokens, filter: filter}
}

// firstValue returns as much of a text's first value as is valid. It reports whether
// that value is whole, and whether it is also all that the text holds.
func firstValue(text string) (v Value, whole, alone bool) {
	d := newJSONDecoder(bufio.NewReader(strings.NewReader(text)))
	v = d.value(1)
	whole = d.err == nil
	return v, whole, whole && d.atEnd()
}

// beginRecord starts the counts for the limits anew.
func (d *jsonDecoder) beginRecord() {
	d.values, d.filter.room = 0, MaxRecord-len(d.tokens.UnreadBuffer())
}

// atEnd reports whether nothing follows a top-level value.
func (d *jsonDecoder) atEnd() bool {
	return d.tokens.PeekKind() == 0 && errors.Is(d.filter.err, io.EOF) && len(d.unread()) == 0
}

func (d *jsonDecoder) unread() []byte { return bytes.TrimLeft(d.tokens.UnreadBuffer(), " ") }

// take reads a bracket or a brace if it comes next.
func (d *jsonDecoder) take(kind jsontext.Kind) bool {
	if d.err != nil || d.tokens.PeekKind() != kind {
		return false
	}
	_, err := d.tokens.ReadToken()
	return d.check(err)
}

func (d *jsonDecoder) value(depth int) Value {
	d.values++
	kind := d.tokens.PeekKind()
	switch {
	case d.err != nil:
	case d.values > MaxValues:
		d.err = errTooManyValues
	case kind != '[' && kind != '{':
		return d.scalar()
	case depth > MaxDepth:
		d.err = errTooDeep
	case d.take('['):
		list := Value{Kind: List}
		for !d.take(']') && d.err == nil {
			list.Items = append(list.Items, d.value(depth+1))
		}
		return list
	case d.take('{'):
		return d.object(depth)
	}
	return Value{}
}

// object reads from just after a brace.
func (d *jsonDecoder) object(depth int) Value {
	object := Value{Kind: Object}
	if depth == 1 { // records tend to be alike
		object.Keys, object.Items = make([]string, 0, d.width), make([]Value, 0, d.width)
	}
	for !d.take('}') && d.err == nil {
		object.Keys = append(object.Keys, d.key().Text)
		object.Items = append(object.Items, d.value(depth+1))
	}
	if depth == 1 {
		d.width = len(object.Keys)
	}
	return object
}

// key reads the name of an object's member.
func (d *jsonDecoder) key() Value {
	if d.tokens.PeekKind() == '"' {
		return d.scalar()
	}
	_, err := d.tokens.ReadToken() // it says what is wrong
	d.check(err)
	return Value{}
}

// scalar reads a string, a number or a literal. A number keeps its spelling.
func (d *jsonDecoder) scalar() Value {
	raw, err := d.tokens.ReadValue()
	if !d.check(err) {
		return Value{}
	}
	switch raw.Kind() {
	case 'n':
		return Value{Kind: Null}
	case 't', 'f':
		return Value{Kind: Bool, Text: string(raw)}
	case '0':
		return Value{Kind: Number, Text: strings.Replace(string(raw), infinity, "Infinity", 1)}
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return Value{Kind: String, Text: string(raw[1 : len(raw)-1])}
	}
	d.unquoted, _ = jsontext.AppendUnquote(d.unquoted[:0], raw) // the decoder has checked it
	return Value{Kind: String, Text: string(d.unquoted)}
}

// check keeps the first error, with its cause put for a user, and reports whether there is none.
func (d *jsonDecoder) check(err error) bool {
	if err == nil || d.err != nil {
		return d.err == nil
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
		d.err = errCutShort
	case isSyntax:
		d.failSyntax(syntax.Err)
	default: // an error of the filter, or of the file
		d.err = errors.Unwrap(err)
	}
	return false
}

// nextToken finds the start of a string, a word or a bracket, to quote in a message.
var nextToken = regexp.MustCompile(`"[^"]{0,20}"?|[^ ,:"\[\]{}]{1,20}|[\[\]{}]|[,:]$`)

// failSyntax refuses the text that follows the latest token.
func (d *jsonDecoder) failSyntax(cause error) {
	found := string(nextToken.Find(d.unread()))
	cure := ""
	if strings.IndexFunc(found, unicode.IsLetter) == 0 || strings.HasPrefix(found, "'") {
		cure = ": text goes in double quotes"
	}
	d.err = fmt.Errorf("invalid JSON near %s: %w%s", Quote(found), cause, cure)
}
