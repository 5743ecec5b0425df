package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// The size of one float. Widths count characters of \small type, of which a
// line of 16 cm holds about lineWidth.
const (
	floatLines   = 36
	lineWidth    = 104
	columnGap    = 2
	stubWidth    = 40 // a longer stub is wrapped
	floatsQueued = 10 // LaTeX fails when too many floats wait for a page
)

// LaTeX writes the table as floats that need only the booktabs package. A table
// too long or too wide for a page becomes several, since longtable does not
// work in the two-column styles of most conferences.
func (t *Table) LaTeX(w io.Writer) error {
	var out strings.Builder
	out.WriteString("% Needs \\usepackage{booktabs}. In a two-column paper, change table to table*.\n")
	widths := t.widths()
	bands, pages := t.bands(widths), t.pages()
	parts := len(bands) * len(pages)
	for part := range parts {
		if part > 0 && part%floatsQueued == 0 {
			out.WriteString("\\clearpage\n")
		}
		caption := t.Title
		if parts > 1 {
			caption += fmt.Sprintf(", part %d of %d", part+1, parts)
		}
		out.WriteString("\\begin{table}[tp]\n\\centering\\small\\setlength{\\tabcolsep}{4pt}\n")
		out.WriteString("\\caption{" + latexText(caption) + "}\\smallskip\n")
		t.tabular(&out, pages[part/len(bands)], bands[part%len(bands)], widths)
		if notes := t.notes("Bold"); len(notes) > 0 {
			out.WriteString("\\par\\smallskip\n{\\footnotesize\\raggedright\n" + latexText(strings.Join(notes, " ")) + "\\par}\n")
		}
		out.WriteString("\\end{table}\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t *Table) tabular(out *strings.Builder, groups []Group, columns, widths []int) {
	wrapped := func(column int) bool { return t.Columns[column].Kind == Stub && widths[column] == stubWidth }
	line := func(text func(column int) string) {
		texts := make([]string, len(columns))
		for i, column := range columns {
			if texts[i] = text(column); wrapped(column) {
				texts[i] = `\raggedright ` + strings.NewReplacer("/", `/\allowbreak{}`, `\_`, `\_\allowbreak{}`, "][", `]\allowbreak[`).Replace(texts[i])
			}
		}
		out.WriteString(strings.Join(texts, " & ") + " \\\\\n")
	}
	out.WriteString("\\begin{tabular}{@{}")
	for _, column := range columns {
		switch kind := t.Columns[column].Kind; {
		case kind == Number:
			out.WriteString("r")
		case wrapped(column):
			fmt.Fprintf(out, "p{%dem}", stubWidth/2)
		default:
			out.WriteString("l")
		}
	}
	out.WriteString("@{}}\n\\toprule\n")
	line(func(column int) string { return latexText(t.Columns[column].Heading) })
	for _, group := range groups {
		out.WriteString("\\midrule\n")
		for _, row := range group {
			line(func(column int) string { return latexEntry(row[column]) })
		}
	}
	out.WriteString("\\bottomrule\n\\end{tabular}\n")
}

func latexEntry(entry Entry) string {
	text := latexText(entry.Text)
	if entry.Best {
		text = "\\textbf{" + text + "}"
	}
	if entry.Detail != "" {
		text += " {\\scriptsize " + latexText(entry.Detail) + "}"
	}
	return text
}

// widths estimates the width of each column.
func (t *Table) widths() []int {
	widths, rows := make([]int, len(t.Columns)), t.rows()
	for i, column := range t.Columns {
		widths[i] = utf8.RuneCountInString(column.Heading)
		for _, row := range rows {
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i].Text)+len(row[i].Detail)*4/5)
		}
		widths[i] = min(widths[i], stubWidth)
	}
	return widths
}

// bands divides the columns into sets that fit a line, each with the stubs.
func (t *Table) bands(widths []int) [][]int {
	var stubs []int
	room := lineWidth
	for i := 0; i < len(t.Columns) && t.Columns[i].Kind == Stub; i++ {
		stubs, room = append(stubs, i), room-widths[i]-columnGap
	}
	bands, used := [][]int{slices.Clone(stubs)}, 0
	for i := len(stubs); i < len(t.Columns); i++ {
		need := widths[i]
		if i > 0 && t.Columns[i-1].Kind != Number { // counts stay together if they can
			for j := i; j+1 < len(t.Columns) && t.Columns[j].Kind == Number; j++ {
				need += columnGap + widths[j+1]
			}
		}
		if used > 0 && used+need > room {
			bands, used = append(bands, slices.Clone(stubs)), 0
		}
		bands[len(bands)-1] = append(bands[len(bands)-1], i)
		used += widths[i] + columnGap
	}
	return bands
}

// pages divides the rows into sets that fit a page. It cuts a group only when
// that is itself too long.
func (t *Table) pages() [][]Group {
	pages, used := [][]Group{nil}, 0
	for _, group := range t.Groups {
		height := 1
		for _, row := range group {
			for _, entry := range row {
				height = max(height, 1+(utf8.RuneCountInString(entry.Text)-1)/stubWidth)
			}
		}
		for piece := range slices.Chunk(group, max(1, floatLines/height)) {
			if used > 0 && used+len(piece)*height > floatLines {
				pages, used = append(pages, nil), 0
			}
			pages[len(pages)-1] = append(pages[len(pages)-1], piece)
			used += len(piece)*height + 1
		}
	}
	return pages
}
