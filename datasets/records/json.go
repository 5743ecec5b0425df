package records

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A parser reads JSON values from a stream. Unlike encoding/json's decoder it
// bounds each record, knows its line, keeps repeated keys so that they can be
// refused, and reads Python's NaN as null. Its first error sticks.
type parser struct {
	in   *bufio.Reader
	line int // line ends read
	err  error

	size, values int // of the current record
	scratch      []byte
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) readFailed(err error) {
	if !errors.Is(err, io.EOF) {
		p.failf("%w", err)
	}
}

func (p *parser) count(n int) {
	if p.size += n; p.size > MaxRecord {
		p.failf("the record is longer than %d MiB, which is the limit", MaxRecord>>20)
	}
}

// peek skips white space and returns the next byte, or 0 at the end or after an error.
func (p *parser) peek() byte {
	for p.err == nil {
		b, err := p.in.ReadByte()
		switch {
		case err != nil:
			p.readFailed(err)
			return 0
		case b == '\n':
			p.line++
		case b != ' ' && b != '\t' && b != '\r':
			_ = p.in.UnreadByte() // it has just been read
			return b
		}
	}
	return 0
}

// take reads b if it comes next.
func (p *parser) take(b byte) bool {
	if p.peek() != b {
		return false
	}
	_, _ = p.in.ReadByte() // it is in the buffer
	p.count(1)
	return true
}

func (p *parser) unexpected(want string) {
	if p.peek() == 0 {
		p.failf("the JSON ends where %s should come: is the file cut short?", want)
		return
	}
	ahead, _ := p.in.Peek(min(20, p.in.Buffered()))
	found, _, _ := strings.Cut(strings.ToValidUTF8(string(ahead), ""), "\n")
	p.failf("invalid JSON: found %s where %s should come", Quote(found), want)
}

// record reads one value within the limits.
func (p *parser) record() Value {
	p.size, p.values = 0, 0
	return p.value(1)
}

func (p *parser) value(depth int) Value {
	if p.values++; p.values > MaxValues {
		p.failf("the record has more than %d values, which is the limit", MaxValues)
	}
	switch b := p.peek(); {
	case b == '"':
		return Value{Kind: String, Text: p.text()}
	case b != '[' && b != '{':
		return p.word()
	case depth > MaxDepth:
		p.failf("the JSON is nested more than %d deep, which is the limit", MaxDepth)
		return Value{}
	case p.take('['):
		v := Value{Kind: List}
		for p.more(']', len(v.Items) == 0) {
			v.Items = append(v.Items, p.value(depth+1))
		}
		return v
	default:
		p.take('{')
		v := Value{Kind: Object}
		for p.more('}', len(v.Items) == 0) {
			v.Keys = append(v.Keys, p.key())
			v.Items = append(v.Items, p.value(depth+1))
		}
		return v
	}
}

// more reads up to the next element of a list or object and reports whether
// there is one. A comma after the last does no harm.
func (p *parser) more(closer byte, first bool) bool {
	separated := first || p.take(',')
	if p.take(closer) {
		return false
	}
	if !separated {
		p.unexpected(fmt.Sprintf("a comma or %c", closer))
	}
	return p.err == nil
}

func (p *parser) key() string {
	if p.peek() != '"' {
		p.unexpected("a key in double quotes")
		return ""
	}
	key := p.text()
	if !p.take(':') {
		p.unexpected("a colon")
	}
	return key
}

// text reads a string from its opening quote.
func (p *parser) text() string {
	p.take('"')
	raw := append(p.scratch[:0], '"')
	for closed := false; !closed; {
		part, err := p.in.ReadSlice('"')
		raw = append(raw, part...)
		if p.count(len(part)); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			p.readFailed(err)
			p.failf("a JSON string is never closed: is the file cut short?")
		}
		if bytes.IndexByte(part, '\n') >= 0 {
			p.failf(`invalid JSON: a string runs past the end of the line: close it, or write the line break as \n`)
		}
		if p.err != nil {
			return ""
		}
		body := raw[:len(raw)-1]
		closed = err == nil && (len(body)-len(bytes.TrimRight(body, `\`)))%2 == 0
	}
	p.scratch = raw
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	var text string
	if err := json.Unmarshal(raw, &text); err != nil {
		p.failf("invalid JSON: %w", err)
	}
	return text
}

// word reads a number or a literal.
func (p *parser) word() Value {
	word := p.scratch[:0]
	for p.err == nil {
		b, err := p.in.ReadByte()
		if err != nil {
			p.readFailed(err)
			break
		}
		if letter := b | 0x20; (letter < 'a' || letter > 'z') && (b < '0' || b > '9') && b != '-' && b != '+' && b != '.' {
			_ = p.in.UnreadByte() // it has just been read
			break
		}
		word = append(word, b)
		p.count(1)
	}
	p.scratch = word
	switch text := string(word); {
	case text == "":
		p.unexpected("a value")
	case text == "null", text == "NaN":
		return Value{Kind: Null}
	case text == "true", text == "false":
		return Value{Kind: Bool, Text: text}
	case json.Valid(word), text == "Infinity", text == "-Infinity":
		return Value{Kind: Number, Text: text}
	default:
		p.failf("invalid JSON: %s is not a value: text goes in double quotes", Quote(text))
	}
	return Value{}
}
