package records

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// errEnough ends a walk early.
var errEnough = errors.New("enough has been read")

// maxToken is the most bytes of one tag or text. A spreadsheet's cell holds 32,767 characters.
const maxToken = 2 << 20

// An xmlReader reads one part of a workbook, within the limits on a token and on nesting.
type xmlReader struct {
	name    string           // of the workbook
	source  io.LimitedReader // of the decoder; each token renews its limit
	decoder *xml.Decoder
	depth   int
}

// walk calls visit with each element of a part, except those that visit itself reads.
func (w *workbook) walk(name string, visit func(*xmlReader, xml.StartElement) error) error {
	part := w.members[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("it lacks its part %s", Quote(name))
	}
	if err := w.file.CheckUnpacked(w.unpacked + int64(min(part.UncompressedSize64, math.MaxInt64/2))); err != nil {
		return err
	}
	content, err := part.Open() // it holds the part to that size
	if err != nil {
		return err
	}
	defer content.Close()
	in := &xmlReader{name: w.file.Name, source: io.LimitedReader{R: content}}
	in.decoder = xml.NewDecoder(&in.source)
	for err == nil {
		var token xml.Token
		token, err = in.token()
		if element, ok := token.(xml.StartElement); ok && err == nil {
			err = visit(in, element)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, errEnough) {
		return w.count(in.decoder.InputOffset())
	}
	return err
}

func (in *xmlReader) token() (xml.Token, error) {
	in.source.N = maxToken
	token, err := in.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		in.depth++
	case xml.EndElement:
		in.depth--
	}
	switch {
	case in.source.N == 0:
		return nil, fault.Inputf("%s has a cell or a tag of more than %d MiB, which is the limit: save it as CSV", in.name, maxToken>>20)
	case in.depth < 0:
		return nil, errors.New("it closes a tag that is not open")
	case errors.Is(err, io.EOF) && in.depth != 0:
		return nil, io.ErrUnexpectedEOF
	case in.depth > MaxDepth:
		return nil, fault.Inputf("%s is nested more than %d deep, which is the limit", in.name, MaxDepth)
	}
	return token, err
}

// content reads to the end of a cell or a shared text. It returns the text or value, and whether a formula gave it.
func (in *xmlReader) content() (text string, isFormula bool, err error) {
	inText, phonetic := false, false // rPh holds the pronunciation of Japanese text
	var all strings.Builder
	for depth := in.depth; in.depth >= depth; {
		token, err := in.token()
		if err != nil {
			return "", false, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			name := t.Name.Local
			inText, phonetic, isFormula = name == "t" || name == "v", phonetic || name == "rPh", isFormula || name == "f"
		case xml.EndElement:
			inText, phonetic = false, phonetic && t.Name.Local != "rPh"
		case xml.CharData:
			if inText && !phonetic {
				all.Write(t)
			}
		}
	}
	return unescapeCell(all.String()), isFormula, nil
}

// escapedCharacter matches a character that XML can't hold, as a workbook writes it.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescapeCell also unifies line ends, as textfile does for a CSV file.
func unescapeCell(text string) string {
	if strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern has checked it
			return string(rune(code))
		})
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func isTrue(value string) bool { return value == "1" || value == "true" }

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
