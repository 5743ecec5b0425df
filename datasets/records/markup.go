package records

import (
	"bufio"
	"bytes"
	"errors"
	"strings"
)

// maxTag is the length of the longest tag or comment. A longer one is taken for text.
const maxTag = 4096

// A markupScanner cuts SGML into texts and tags. Unlike an HTML parser, it takes the < of "x<y" for text.
type markupScanner struct {
	in   *bufio.Reader
	line int // on which the latest tag ends
	size int // the bytes read, since the caller last reset it

	text []byte // before the latest tag
	tag  string // what stands between its brackets
	name string // in lower case, after a slash if it closes; empty for a comment
}

// scan reads the next tag and the text before it.
func (s *markupScanner) scan() error {
	s.text, s.tag, s.name = s.text[:0], "", ""
	for {
		text, err := s.in.ReadSlice('<')
		s.text = append(s.text, text...)
		s.count(text)
		switch {
		case s.size > MaxRecord:
			return errRecordSize
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil:
			return err
		}
		ahead, _ := s.in.Peek(maxTag) // the next ReadSlice meets any error again
		if bytes.HasPrefix(ahead, []byte(cdataStart[1:])) {
			if err := s.scanCDATA(); err != nil {
				return err
			}
		} else if length := tagLength(ahead); length > 0 {
			s.text, s.tag = s.text[:len(s.text)-1], string(ahead[:length])
			if s.tag[0] != '!' && s.tag[0] != '?' {
				s.name = strings.ToLower(strings.Fields(s.tag)[0])
			}
			s.count(ahead[:length+1])
			_, err = s.in.Discard(length + 1)
			return err
		}
	}
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// scanCDATA reads a section whose < has been read. Its content is escaped, since the entities in a text are decoded later.
func (s *markupScanner) scanCDATA() error {
	section := []byte("<")
	for !bytes.HasSuffix(section, []byte(cdataEnd)) {
		text, err := s.in.ReadSlice('>')
		section = append(section, text...)
		s.count(text)
		switch {
		case s.size > MaxRecord:
			return errRecordSize
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
	content := section[len(cdataStart) : len(section)-len(cdataEnd)]
	s.text = append(s.text[:len(s.text)-1], bytes.ReplaceAll(content, []byte("&"), []byte("&amp;"))...)
	return nil
}

func (s *markupScanner) count(read []byte) {
	s.size += len(read)
	s.line += bytes.Count(read, []byte("\n"))
}

// tagLength is given the text after a <. It returns the place of the > that ends the tag, or 0 if it is no tag.
func tagLength(text []byte) int {
	end := bytes.IndexAny(text, "<>")
	if end <= 0 || text[end] == '<' {
		return 0
	}
	if text[0] == '!' || text[0] == '?' {
		return end
	}
	words := bytes.Fields(bytes.Trim(text[:end], "/"))
	if len(words) == 0 || text[0] != '/' && !isLetter(text[0]) || len(words) > 1 && !bytes.Contains(text[:end], []byte("=")) {
		return 0
	}
	return end
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }
