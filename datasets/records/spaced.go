package records

import "strings"

// findSpaced decides by the first line that is no comment. Such files have no
// titles, so a damaged first record is never mistaken for one.
func findSpaced(layout Layout, head string) (start, bool) {
	s := splitterOf(head, spaces)
	for {
		line, err := s.readLine()
		if err != nil {
			return start{}, false
		}
		names := s.splitFields(line, layout.Spaced)
		if len(s.cells) > 0 && !isComment(s.cells, names) {
			return start{delimiter: spaces, names: names}, names != nil && !strings.ContainsAny(s.cells[0][len(s.cells[0])-1:], `,;"`)
		}
	}
}

// splitFields splits a TREC line and names its fields. Where tabs alone give
// a record, its fields may hold spaces, and an empty one keeps its place.
func (s *splitter) splitFields(line string, name func([]string) []string) []string {
	tabs := strings.Count(line, "\t")
	if tabs > 0 && tabs < MaxColumns && (strings.Contains(line, " ") || strings.Contains(line, "\t\t")) {
		s.cells = trimAll(strings.Split(strings.TrimSpace(line), "\t"))
		if names := name(s.cells); names != nil && s.cells[1] != "" && !strings.Contains(s.cells[len(s.cells)-1], " ") {
			if len(name(strings.Fields(line))) <= len(names) {
				return names
			}
		}
	}
	if s.split(line) != nil {
		return nil
	}
	return name(s.cells)
}

// isComment tells a comment from a record whose first id starts with #.
func isComment(fields, names []string) bool {
	return strings.HasPrefix(fields[0], "#") && (names == nil || strings.Trim(fields[0], "#") == "")
}

func (s *splitter) splitSpaced(line string) error {
	start := 0
	for i := range len(line) + 1 {
		if i < len(line) && line[i] != ' ' && line[i] != '\t' {
			continue
		}
		if i > start {
			if len(s.cells) == MaxColumns {
				return errTooWide
			}
			s.cells = append(s.cells, line[start:i])
		}
		start = i + 1
	}
	return nil
}

// spacedRow fills row from a TREC line, and reports false if it is blank or a comment.
func (t *table) spacedRow(row *Row, line string) bool {
	names := t.splitFields(line, t.reader.layout.Spaced)
	if len(t.cells) == 0 || isComment(t.cells, names) {
		return false
	}
	if len(names) != len(t.start.names) {
		row.Failf("%s is not a line of the %d fields %s", Quote(line), len(t.start.names), strings.Join(t.start.names, ", "))
	}
	row.set(t.start.names, t.folded, t.cells)
	return true
}
