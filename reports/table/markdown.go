package table

import (
	"io"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// Markdown writes the table in GitHub's dialect.
func (t *Table) Markdown(w io.Writer) error {
	var out strings.Builder
	if t.Title != "" {
		out.WriteString("## " + markdownText(t.Title) + "\n\n")
	}
	var headings, rules []string
	for _, column := range t.Columns {
		rule := ":--"
		if column.Kind == Number {
			rule = "--:"
		}
		headings, rules = append(headings, markdownText(column.fullHeading())), append(rules, rule)
	}
	line := func(texts []string) { out.WriteString("| " + strings.Join(texts, " | ") + " |\n") }
	line(headings)
	line(rules)
	for _, row := range t.rows() {
		texts := make([]string, len(row))
		for i, entry := range row {
			text := markdownText(entry.Text)
			if entry.Best {
				text = "**" + text + "**"
			}
			texts[i] = join(text+markdownText(entry.Mark), markdownText(entry.Detail))
		}
		line(texts)
	}
	for _, notes := range [][]string{t.notes("Bold"), t.Remarks} {
		if len(notes) > 0 {
			out.WriteString("\n")
		}
		for _, note := range notes {
			out.WriteString("- " + markdownText(note) + "\n")
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// markdownText escapes what could start markup, HTML, mathematics or a link.
// A link needs "](" or a definition "]:", so an interval keeps its brackets.
func markdownText(text string) string {
	var out strings.Builder
	text = printable.Line(text)
	for i, r := range text {
		before, after := text[:i], text[i+1:]
		switch {
		case r == '<':
			out.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*_|~$&#>", r),
			r == ']' && strings.IndexAny(after, "(:[") == 0,
			r == ':' && strings.HasPrefix(after, "//"),
			r == '.' && strings.HasSuffix(before, "www"),
			(r == '-' || r == '+') && i == 0 && strings.IndexFunc(after, unicode.IsDigit) != 0,
			(r == '.' || r == ')') && strings.HasPrefix(after, " ") && strings.TrimFunc(before, unicode.IsDigit) == "":
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
