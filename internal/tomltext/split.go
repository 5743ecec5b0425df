package tomltext

import (
	"fmt"
	"regexp"
	"strings"
)

// maxNesting is the most lists and tables that a value may lie in.
// The library's memory grows with the square of that number.
const maxNesting = 32

var stringOrComment = regexp.MustCompile(`"""(?s:\\.|[^\\])*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*`)

// A part is the text up to the first [[header]], or from one to the next.
type part struct {
	text string
	line int // of its start, from 1
}

// split cuts text before each [[header]]. It also refuses deep nesting,
// in which each open bracket and each dot of a key is one level.
func split(text string) ([]part, error) {
	var parts []part
	start, startLine := 0, 1 // of the part being read
	offset, number := 0, 1   // of the line
	open := []int{0}         // the depth inside each open bracket
	for line := range strings.Lines(outline(text)) {
		if len(open) == 1 && strings.HasPrefix(strings.TrimLeft(line, " \t"), "[[") {
			parts = append(parts, part{text[start:offset], startLine})
			start, startLine = offset, number
		}
		depth := open[len(open)-1]
		for _, c := range line {
			switch c {
			case '.':
				depth++
			case '[', '{':
				depth++
				open = append(open, depth)
			case ']', '}':
				open = open[:max(1, len(open)-1)]
				depth = open[len(open)-1]
			case ',':
				depth = open[len(open)-1]
			}
			if depth > maxNesting {
				return nil, fmt.Errorf("line %d: lists and tables are nested more than %d deep", number, maxNesting)
			}
		}
		offset += len(line)
		number++
	}
	return append(parts, part{text[start:], startLine}), nil
}

// outline blanks the strings and comments of text. Every other byte, and every line end, keeps its place.
func outline(text string) string {
	blanked := []byte(text)
	for _, span := range stringOrComment.FindAllStringIndex(text, -1) {
		for i := span[0]; i < span[1]; i++ {
			if blanked[i] != '\n' {
				blanked[i] = '_'
			}
		}
	}
	return string(blanked)
}
