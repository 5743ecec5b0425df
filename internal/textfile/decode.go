package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/claimgrid/claimgrid/internal/fault"
)

const (
	blockSize = 64 << 10
	utf8Mark  = "\xef\xbb\xbf"
)

// A charset is what is known of a stream's encoding.
type charset int

const (
	asciiSoFar  charset = iota // UTF-8 and Windows-1252 would read alike
	knownUTF8                  // by its mark, or by its first other characters
	windows1252                // assumed, with a warning
	wide                       // UTF-16 or UTF-32, converted on the way in
)

// A decoder turns bytes into UTF-8 with LF line ends, a block at a time.
type decoder struct {
	name     string
	from     io.Reader
	charset  charset
	block    []byte
	held     []byte // the start of a character that the last block cut in two
	ready    []byte
	afterCR  bool // the last block ended in CR
	lines    int  // line ends before this block
	err      error
	warnings []string
}

func newDecoder(name string, from *bufio.Reader) *decoder {
	d := &decoder{name: name, from: from, block: make([]byte, blockSize)}
	head, err := from.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		d.err = describe(name, err)
	} else if enc := wideEncoding(head); enc != nil {
		d.from, d.charset = enc.NewDecoder().Reader(from), wide
	} else if bytes.HasPrefix(head, []byte(utf8Mark)) {
		d.charset = knownUTF8
		for ; bytes.HasPrefix(head, []byte(utf8Mark)); head = head[len(utf8Mark):] {
			_, _ = from.Discard(len(utf8Mark)) // these bytes are in the buffer
		}
	}
	return d
}

// wideEncoding recognises UTF-32 by its mark, and UTF-16 by its mark or by
// zeros in every second byte.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side] > max(1, len(head)/8) && zeros[1-side] <= zeros[side]/8 }
	switch text := string(head[:min(4, len(head))]); {
	case text == "\xff\xfe\x00\x00", text == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func (d *decoder) Read(p []byte) (int, error) {
	for len(d.ready) == 0 {
		if d.err != nil {
			return 0, d.err
		}
		d.ready, d.err = d.nextBlock()
	}
	n := copy(p, d.ready)
	d.ready = d.ready[n:]
	return n, nil
}

// nextBlock returns the next stretch of text, and io.EOF with the last.
func (d *decoder) nextBlock() ([]byte, error) {
	n := copy(d.block, d.held)
	// io.ReadFull will not do: it hides a packed stream's ErrUnexpectedEOF behind its own.
	var end error
	for n < len(d.block) && end == nil {
		var got int
		got, end = d.from.Read(d.block[n:])
		n += got
	}
	if end != nil && !errors.Is(end, io.EOF) {
		return nil, describe(d.name, end)
	}
	whole := n
	if end == nil {
		whole = wholeRunes(d.block[:n])
	}
	d.held = append(d.held[:0], d.block[whole:n]...)
	block := d.unifyLineEnds(d.block[:whole])
	if i := bytes.IndexByte(block, 0); i >= 0 {
		return nil, d.failAt(block, i, "a NUL byte, so this is not a text file: save it as UTF-8 text, plain or gzipped")
	}
	text, err := d.toUTF8(block)
	if err != nil {
		return nil, err
	}
	d.lines += bytes.Count(block, []byte("\n"))
	return text, end
}

// wholeRunes returns the length of block without a last, unfinished character.
func wholeRunes(block []byte) int {
	for i := len(block) - 1; i >= max(0, len(block)-utf8.UTFMax); i-- {
		if utf8.RuneStart(block[i]) {
			if !utf8.FullRune(block[i:]) {
				return i
			}
			break
		}
	}
	return len(block)
}

// unifyLineEnds turns CRLF and CR into LF, in place.
func (d *decoder) unifyLineEnds(block []byte) []byte {
	if d.afterCR {
		block = bytes.TrimPrefix(block, []byte("\n"))
	}
	d.afterCR = bytes.HasSuffix(block, []byte("\r"))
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

// toUTF8 converts a block. The first one that is not all ASCII settles the
// encoding, and a later one that contradicts it is refused.
func (d *decoder) toUTF8(block []byte) ([]byte, error) {
	if d.charset == wide {
		if i := bytes.IndexRune(block, utf8.RuneError); i >= 0 && d.warnings == nil {
			d.warnAt(block, i, "a broken or replaced character (U+FFFD) in UTF-16 or UTF-32 text")
		}
		return block, nil
	}
	if d.charset != windows1252 && utf8.Valid(block) {
		if d.charset == asciiSoFar && utf8.RuneCount(block) < len(block) {
			d.charset = knownUTF8
		}
		return block, nil
	}
	good, bad := survey(block)
	switch {
	// Windows-1252 text forms a UTF-8 character now and then by chance, as in `ß“`.
	case d.charset == knownUTF8, d.charset == asciiSoFar && bad.count <= 4*good.count:
		return nil, d.failAt(block, bad.first, fmt.Sprintf("byte 0x%02X is not UTF-8, though other text in the file is: mend it, or save the whole file in one encoding", block[bad.first]))
	case good.count > 1 && bad.count <= 4*good.count:
		return nil, d.failAt(block, good.first, "UTF-8 text, though earlier text in the file is Windows-1252: save the whole file in one encoding")
	}
	if i := notWestern(block); i >= 0 {
		return nil, d.failAt(block, i, "the text is neither UTF-8 nor Windows-1252: save it as UTF-8")
	}
	if d.charset == asciiSoFar {
		d.charset = windows1252
		d.warnAt(block, bad.first, "not UTF-8, so the file is read as Windows-1252; if its accents come out wrong, save it as UTF-8")
	}
	return charmap.Windows1252.NewDecoder().Bytes(block)
}

type sightings struct{ count, first int }

// survey finds the UTF-8 characters beyond ASCII, and the bytes that belong to none.
func survey(block []byte) (good, bad sightings) {
	for i := 0; i < len(block); {
		r, size := utf8.DecodeRune(block[i:])
		if r >= utf8.RuneSelf {
			kind := &good
			if size == 1 {
				kind = &bad
			}
			if kind.count++; kind.count == 1 {
				kind.first = i
			}
		}
		i += size
	}
	return good, bad
}

// notWestern returns the place of a sign of another code page, or -1: a byte
// that Windows-1252 lacks, or a run of accented letters that no Western word has.
func notWestern(block []byte) int {
	run := 0
	for i, b := range block {
		switch {
		case b == 0x81, b == 0x8d, b == 0x8f, b == 0x90, b == 0x9d:
			return i
		case b < 0xc0:
			run = 0
		case run == 0 || b != block[i-1]:
			if run++; run > 5 {
				return i
			}
		}
	}
	return -1
}

func (d *decoder) place(block []byte, i int) string {
	return fmt.Sprintf("%s: line %d", d.name, d.lines+bytes.Count(block[:i], []byte("\n"))+1)
}

func (d *decoder) failAt(block []byte, i int, cause string) error {
	return fault.Inputf("%s: %s", d.place(block, i), cause)
}

func (d *decoder) warnAt(block []byte, i int, cause string) {
	d.warnings = append(d.warnings, d.place(block, i)+": "+cause)
}
