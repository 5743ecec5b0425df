package records

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The delimiters that are not a character between cells.
const (
	oneColumn = '\n' // a line is a cell
	spaces    = ' '  // any run of spaces and tabs, with no quoting
	afterID   = 0    // the space after a line's first word
)

var (
	errUnclosed   = errors.New(`a quoted cell is never closed: is the file cut short? Within quotes, write a quote as ""`)
	errAfterQuote = errors.New(`text follows the closing quote of a cell: within quotes, write a quote as ""`)
	errTooLong    = fmt.Errorf("%w: is a quote left open, or are the line ends lost?", errRecordSize)
	errTooWide    = fmt.Errorf("the row has more than %d columns, which is the limit", MaxColumns)
)

// A splitter cuts lines into cells. It differs from encoding/csv in keeping
// blank lines, in bounding a record, and in taking a quote in the middle of an
// unquoted cell as text, as Python's csv does, while staying strict about quoted cells.
type splitter struct {
	in        *bufio.Reader
	held      string // without a reader, the lines that are left, each with its end
	delimiter byte
	literal   bool // a quote is text
	padded    bool // a space follows each delimiter

	line    int  // the lines read
	unended bool // the last of them has no line end
	cells   []string
	long    []byte
}

func splitterOf(text string, delimiter byte) *splitter {
	return &splitter{in: bufio.NewReader(strings.NewReader(text)), delimiter: delimiter}
}

// readLine returns the next line without its end, or io.EOF.
func (s *splitter) readLine() (string, error) {
	if s.in == nil {
		return s.readHeldLine()
	}
	line, err := s.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		s.long = append(s.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) && len(s.long) <= MaxRecord {
			line, err = s.in.ReadSlice('\n')
			s.long = append(s.long, line...)
		}
		line = s.long
	}
	switch {
	case len(line) > MaxRecord:
		return "", errTooLong
	case err == nil:
		line = line[:len(line)-1]
	case len(line) == 0 || !errors.Is(err, io.EOF):
		return "", err
	}
	s.line++
	s.unended = err != nil
	return unmarked(string(line)), nil
}

func (s *splitter) readHeldLine() (string, error) {
	end := strings.IndexByte(s.held, '\n')
	if end < 0 {
		return "", io.EOF
	}
	line := s.held[:end]
	s.held = s.held[end+1:]
	s.line++
	return unmarked(line), nil
}

// unmarked drops a byte-order mark, since files joined by cat keep theirs.
func unmarked(line string) string { return strings.TrimPrefix(line, "\ufeff") }

// read splits the next record into s.cells.
func (s *splitter) read() error {
	line, err := s.readLine()
	if err != nil {
		return err
	}
	return s.split(line)
}

// split fills s.cells from line, and from the lines below if a quoted cell runs on.
func (s *splitter) split(line string) error {
	s.cells = s.cells[:0]
	if s.delimiter == spaces {
		return s.splitSpaced(line)
	}
	if s.delimiter == afterID {
		return s.splitAfterID(line)
	}
	size := len(line)
	for more := true; more; {
		if len(s.cells) == MaxColumns {
			return errTooWide
		}
		if s.padded && len(s.cells) > 0 {
			line = strings.TrimPrefix(line, " ")
		}
		var cell string
		if s.literal || !strings.HasPrefix(line, `"`) {
			cell, line, more = strings.Cut(line, string(s.delimiter))
		} else {
			var err error
			cell, line, err = s.unquote(line[1:], &size)
			if err != nil {
				return err
			}
			var after string
			after, line, more = strings.Cut(line, string(s.delimiter))
			if strings.Trim(after, " \t") != "" {
				return errAfterQuote
			}
		}
		s.cells = append(s.cells, cell)
	}
	return nil
}

// unquote reads a quoted cell from just after its opening quote. It returns
// the rest of the cell's last line, and adds the lines that it takes to size.
func (s *splitter) unquote(line string, size *int) (cell, rest string, err error) {
	var text strings.Builder
	for {
		part, after, found := strings.Cut(line, `"`)
		closed := found && !strings.HasPrefix(after, `"`)
		if closed && text.Len() == 0 {
			return part, after, nil
		}
		text.WriteString(part)
		switch {
		case closed:
			return text.String(), after, nil
		case found:
			text.WriteByte('"')
			line = after[1:]
		default:
			text.WriteByte('\n')
			line, err = s.readLine()
			if errors.Is(err, io.EOF) {
				return "", "", errUnclosed
			}
			if err != nil {
				return "", "", err
			}
			*size += len(line) + 1
			if *size > MaxRecord {
				return "", "", errTooLong
			}
		}
	}
}

// filled counts the cells that are not blank.
func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if !IsBlank(cell) {
			n++
		}
	}
	return n
}

// used returns the number of cells up to the last that is not blank.
func used(cells []string) int {
	n := len(cells)
	for n > 0 && IsBlank(cells[n-1]) {
		n--
	}
	return n
}
