package records

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// idLine matches a line of an id that has a digit, a space and a text, as in "301 ferry fares".
var idLine = regexp.MustCompile(`^\pZ*([\w.-]*\d[\w.-]*):?\pZ+([^\t]*)\t*$`)

var errNoID = errors.New("the line does not start with an id and a space, as those above it do")

// hasIDLines reports whether the top of a file is such lines, and not a table whose ids have spaces.
func hasIDLines(head string) bool {
	var lines []string
	for line := range strings.SplitSeq(head, "\n") {
		if IsBlank(line) {
			continue
		}
		if !idLine.MatchString(line) {
			return false
		}
		lines = append(lines, line)
		if len(lines) == topLines {
			break
		}
	}
	return !strings.ContainsFunc(delimiters, func(delimiter rune) bool {
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.ContainsRune(line, delimiter) })
	})
}

func (s *splitter) splitAfterID(line string) error {
	if IsBlank(line) {
		return nil
	}
	match := idLine.FindStringSubmatch(line)
	if match == nil {
		return errNoID
	}
	s.cells = append(s.cells, match[1], strings.TrimSpace(match[2]))
	return nil
}
