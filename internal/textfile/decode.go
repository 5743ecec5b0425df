package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// An Encoding is what the user has said of a file's bytes. The zero value is for
// a file whose encoding can't be named. A byte-order mark always wins.
type Encoding struct {
	name     string // empty for UTF-8
	nameable bool
}

// Named returns the encoding of a file for which there is a key "encoding", given that key's value.
func Named(name string) Encoding { return Encoding{name: name, nameable: true} }

// errNotInEncoding is for bytes that a named encoding has no character for.
var errNotInEncoding = errors.New("bytes that the encoding lacks")

// decode returns the text of the bytes in raw.
func decode(name string, raw *bufio.Reader, given Encoding) (io.Reader, error) {
	var unmarked transform.Transformer = transform.Nop
	if given.name != "" {
		named, err := htmlindex.Get(given.name)
		if err != nil {
			return nil, fault.Inputf("%s: unknown encoding %q: give a name such as windows-1250, iso-8859-2, utf-16le or shift_jis",
				name, given.name)
		}
		if named != unicode.UTF8 {
			unmarked = transform.Chain(named.NewDecoder(), noReplacement{})
			if err := refuseUTF8(name, raw, given); err != nil {
				return nil, err
			}
		}
	}
	text := transform.NewReader(raw, transform.Chain(unicode.BOMOverride(unmarked), validUTF8{}))
	return &lineReader{name: name, from: text, encoding: given}, nil
}

// refuseUTF8 stops a file that the named encoding would garble with no error.
// One name covers several files, and often only one of them is in that encoding.
func refuseUTF8(name string, raw *bufio.Reader, given Encoding) error {
	head, err := raw.Peek(bufferSize)
	if err == nil { // the file goes on, so its last character may be cut
		head = bytes.TrimRightFunc(head, func(r rune) bool { return r == utf8.RuneError })
	} else if !errors.Is(err, io.EOF) {
		return describe(name, err)
	}
	if !utf8.Valid(head) || utf8.RuneCount(head) == len(head) || bytes.HasPrefix(head, []byte(mark)) {
		return nil
	}
	return fault.Inputf("%s is valid UTF-8, which reading it as %s would garble: "+
		"name utf-8 for this file, or save all the files as UTF-8. "+
		"In score, --encoding names the predictions' encoding and --set encoding=NAME the gold's; in a config, each split may have its own",
		name, given.name)
}

// validUTF8 is encoding.UTF8Validator, which goes byte by byte. Here it sees only
// the last character of a valid block, which may be cut, and that is much quicker.
type validUTF8 struct{ transform.NopResetter }

func (validUTF8) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	n := max(min(len(dst), len(src))-1, 0)
	for n > 0 && !utf8.RuneStart(src[n]) {
		n--
	}
	if !utf8.Valid(src[:n]) {
		n = 0
	}
	copy(dst, src[:n])
	nDst, nSrc, err = encoding.UTF8Validator.Transform(dst[n:], src[n:], atEOF)
	return n + nDst, n + nSrc, err
}

// noReplacement fails at U+FFFD, which a decoder writes for bytes that it can't read.
type noReplacement struct{ transform.NopResetter }

func (noReplacement) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	before, _, found := bytes.Cut(src, []byte("\ufffd"))
	nDst, nSrc, err = transform.Nop.Transform(dst, before, atEOF)
	if found && err == nil {
		err = errNotInEncoding
	}
	return nDst, nSrc, err
}

// mark is the byte-order mark.
const mark = "\ufeff"

// A lineReader turns CRLF and CR into LF, and gives the line of whatever is not text.
type lineReader struct {
	name     string
	from     io.Reader
	encoding Encoding

	begun   bool
	afterCR bool // the last read ended in CR
	lines   int  // line ends read
	err     error
}

func (r *lineReader) Read(p []byte) (int, error) {
	for r.err == nil && len(p) > 0 {
		n, err := r.from.Read(p)
		text, _, hasNUL := bytes.Cut(r.unifyLineEnds(p[:n]), []byte{0})
		if !r.begun && n > 0 { // saving a marked file again may mark it twice
			text, r.begun = bytes.TrimLeft(text, mark), true
		}
		r.lines += bytes.Count(text, []byte("\n"))
		switch {
		case hasNUL:
			r.err = r.refuse("a NUL byte, so this is not text in %s", "utf-16le")
		case errors.Is(err, encoding.ErrInvalidUTF8), errors.Is(err, errNotInEncoding):
			r.err = r.refuse("the text is not %s", "windows-1252")
		case errors.Is(err, io.EOF):
			r.err = io.EOF
		case err != nil:
			r.err = describe(r.name, err)
		}
		if len(text) > 0 {
			return copy(p, text), nil
		}
	}
	return 0, r.err
}

// refuse returns an error with the line, the cause and what to do. The cause has a %s
// for the encoding, and the example is an encoding that could give such bytes.
func (r *lineReader) refuse(cause, example string) error {
	read, cure := "UTF-8", "save the file as UTF-8"
	if r.encoding.name != "" {
		read = r.encoding.name
	}
	if r.encoding.nameable {
		cure += fmt.Sprintf(`, or name its encoding, such as %s, with the key "encoding" or the flag --encoding`, example)
	}
	return fault.Inputf("%s: line %d: %s: %s", r.name, r.lines+1, fmt.Sprintf(cause, read), cure)
}

// unifyLineEnds works in place.
func (r *lineReader) unifyLineEnds(block []byte) []byte {
	if len(block) == 0 {
		return block
	}
	if r.afterCR {
		block = bytes.TrimPrefix(block, []byte("\n"))
	}
	r.afterCR = bytes.HasSuffix(block, []byte("\r"))
	if bytes.IndexByte(block, '\r') < 0 {
		return block
	}
	out := block[:0]
	for {
		line, rest, found := bytes.Cut(block, []byte("\r"))
		out = append(out, line...)
		if !found {
			return out
		}
		block = bytes.TrimPrefix(rest, []byte("\n"))
		out = append(out, '\n')
	}
}
