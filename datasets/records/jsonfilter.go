package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// infinity is the number that stands for Infinity in the filtered text. No program spells a number so.
const infinity = "1E+0099999"

var (
	errRecordSize     = fmt.Errorf("the record is longer than %d MiB, which is the limit", MaxRecord>>20)
	errStringOverLine = errors.New(`invalid JSON: a string runs past the end of the line: close it, or write the line break as \n`)
	errStringUnclosed = errors.New("a JSON string is never closed: is the file cut short?")
)

// A jsonFilter makes strict JSON of what Python and people write. It respells NaN, Infinity
// and a tab within a string. It drops a comma after a last element or between records,
// the byte-order marks of files that were joined, and white space.
//
// One Read never spans two lines, so the decoder's latest token is on the filter's latest line.
type jsonFilter struct {
	in   *bufio.Reader
	line int // from 1
	room int // how many more bytes the current record may have
	err  error

	out       bytes.Buffer
	lineEnded bool
	depth     int
	last      byte   // the latest that was written outside a string
	comma     bool   // one is held back, until it is known what follows
	word      []byte // a number or a literal, so far
	inString  bool
	escapes   int // backslashes at the end of the string so far
}

func (f *jsonFilter) Read(p []byte) (int, error) {
	for f.out.Len() == 0 && f.err == nil && len(f.word) < f.room {
		f.filterLine()
	}
	switch {
	case f.out.Len() == 0 && f.err != nil:
		return 0, f.err
	case f.out.Len() == 0 || f.room <= 0:
		return 0, errRecordSize
	}
	n := copy(p, f.out.Next(min(len(p), f.room)))
	f.room -= n
	return n, nil
}

// filterLine filters the next line, or as much of it as the reader's buffer holds.
func (f *jsonFilter) filterLine() {
	if f.lineEnded {
		f.line++
	}
	text, err := f.in.ReadSlice('\n')
	f.lineEnded = err == nil
	if f.lineEnded {
		text = text[:len(text)-1]
	}
	for len(text) > 0 {
		if f.inString {
			text = f.copyString(text)
		} else {
			f.filterByte(text[0])
			text = text[1:]
		}
	}
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
	case f.inString && f.lineEnded:
		f.err = errStringOverLine
	case f.inString && errors.Is(err, io.EOF):
		f.err = errStringUnclosed
	default:
		f.endWord()
		f.err = err
	}
}

// copyString copies text up to its next quote, and returns the rest.
func (f *jsonFilter) copyString(text []byte) []byte {
	body, rest, quoted := bytes.Cut(text, []byte{'"'})
	if bytes.IndexByte(body, '\t') >= 0 {
		body = bytes.ReplaceAll(body, []byte("\t"), []byte(`\t`))
	}
	f.out.Write(body)
	unescaped := bytes.TrimRight(body, `\`)
	if len(unescaped) > 0 {
		f.escapes = 0
	}
	f.escapes += len(body) - len(unescaped)
	if quoted {
		f.out.WriteByte('"')
		f.inString, f.escapes = f.escapes%2 == 1, 0
	}
	return rest
}

// filterByte takes a byte outside the strings.
func (f *jsonFilter) filterByte(b byte) {
	switch b {
	case ' ', '\t', '\r':
		f.endWord()
	case ',':
		f.endWord()
		if f.comma || f.last == '[' || f.last == '{' || f.last == ':' { // no value is before it, so the decoder must refuse it
			f.write(b)
		} else {
			f.comma = true
		}
	case ']', '}':
		f.endWord()
		f.comma = false
		f.write(b)
		f.depth--
	case '[', '{':
		f.endWord()
		f.write(b)
		f.depth++
	case ':', '"':
		f.endWord()
		f.write(b)
		f.inString = b == '"'
	default:
		f.word = append(f.word, b)
	}
}

func (f *jsonFilter) write(b byte) {
	if f.comma && (f.depth > 0 || b == ',') {
		f.out.WriteByte(',')
	}
	f.out.WriteByte(b)
	f.comma, f.last = false, b
}

func (f *jsonFilter) endWord() {
	if len(f.word) == 0 {
		return
	}
	word := bytes.TrimPrefix(f.word, []byte("\ufeff"))
	f.word = f.word[:0]
	switch string(word) {
	case "":
		return
	case "NaN":
		word = []byte("null")
	case "Infinity":
		word = []byte(infinity)
	case "-Infinity":
		word = []byte("-" + infinity)
	}
	f.write(word[0])
	f.out.Write(word[1:])
	f.out.WriteByte(' ') // so that the decoder need not read the next line to see that the word has ended
}
