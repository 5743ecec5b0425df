package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

// A pivot gives each score a row and a column, by its values on a shape's dimensions.
type pivot struct {
	shape
	down, across []*line
	scores       map[[2]*line]point
	systems      map[string][]string // the texts for each key of bySystem
}

// A point is one result's score on one metric.
type point struct {
	result
	metric string
}

// A line is a row or a column.
type line struct {
	values []value
	rank   []int // when each prefix of the values was first seen
	first  point
}

// A side collects the rows or the columns.
type side struct {
	lines []*line
	byKey map[string]*line
	seen  map[string]int
}

func newSide() *side { return &side{byKey: map[string]*line{}, seen: map[string]int{}} }

// line returns the line with these values. One that is taken gets a twin, as
// when the same file is scored twice.
func (s *side) line(values []value, p point, taken func(*line) bool) *line {
	key := keyOf(values)
	for s.byKey[key] != nil && taken(s.byKey[key]) {
		key += "'"
	}
	if s.byKey[key] == nil {
		l := &line{values: values, first: p}
		for i, own := range values {
			prefix := keyOf(values[:i+1])
			s.seen[prefix] = cmp.Or(s.seen[prefix], len(s.seen)+1)
			rank := s.seen[prefix]
			if own == (value{meanLabel, meanLabel}) {
				rank = 1 << 30
			}
			l.rank = append(l.rank, rank)
		}
		s.byKey[key], s.lines = l, append(s.lines, l)
	}
	return s.byKey[key]
}

// sorted keeps the config's order, but brings together the lines that share their outer values.
func (s *side) sorted() []*line {
	slices.SortStableFunc(s.lines, func(a, b *line) int { return slices.Compare(a.rank, b.rank) })
	return s.lines
}

// pivot lays out the scores. Only a listing has lines for results without any.
func (v *view) pivot(s shape, short bool) *pivot {
	all := v.results()
	if !v.complete(s, all).listing() {
		all = slices.DeleteFunc(all, func(r result) bool { return !isScored(r.Cell) })
	}
	p := &pivot{shape: v.complete(s, all), scores: map[[2]*line]point{}}
	metrics := v.metrics
	if len(metrics) == 0 {
		metrics = []string{""}
	}
	down, across := newSide(), newSide()
	for _, r := range all {
		for _, metric := range metrics {
			at := point{r, metric}
			column := across.line(p.values(r, metric, p.columns), at, func(*line) bool { return false })
			row := down.line(p.values(r, metric, p.rows), at, func(row *line) bool { return p.scores[[2]*line{row, column}].Cell != nil })
			p.scores[[2]*line{row, column}] = at
		}
	}
	p.down, p.across = down.sorted(), across.sorted()
	p.nameSystems(v, all, short)
	return p
}

// nameSystems uses the short labels of the plots, or those that name every axis.
// Across a table, a system's name spans the values of its axes.
func (p *pivot) nameSystems(v *view, all []result, short bool) {
	p.systems = map[string][]string{}
	var samples []results.Cell
	var keys, suffixes []string
	for _, r := range all {
		if key := p.value(r, "", bySystem).key; p.systems[key] == nil {
			p.systems[key] = []string{v.label(p.system(r)) + p.seedsSuffix(r)}
			samples, keys, suffixes = append(samples, p.system(r)), append(keys, key), append(suffixes, p.seedsSuffix(r))
		}
	}
	across := slices.Contains(p.columns, bySystem)
	labels := shortLabels(samples)
	stacks := make([][]string, len(labels))
	for i := range labels {
		if stacks[i] = []string{labels[i] + suffixes[i]}; across {
			stacks[i] = []string{samples[i].System, strings.TrimPrefix(variant(samples[i])+suffixes[i], ", ")}
		}
		labels[i] = strings.Join(stacks[i], "\n")
	}
	if (short || across) && distinct(labels) {
		for i, key := range keys {
			p.systems[key] = stacks[i]
		}
	}
}

// texts words a line's values, less those on dimensions where no line has any.
func (p *pivot) texts(lines []*line, dimensions []string) (shown []string, texts [][]string) {
	texts = make([][]string, len(lines))
	for i, d := range dimensions {
		if d != bySystem && !slices.ContainsFunc(lines, func(l *line) bool { return l.values[i].text != "" }) {
			continue
		}
		shown = append(shown, d)
		for k, l := range lines {
			own := []string{l.values[i].text}
			if d == bySystem {
				own = p.systems[l.values[i].key]
			} else if slices.Contains(p.columns, d) && isSetting(d) && isNumber(own[0]) {
				own[0] = symbol(d) + "=" + own[0]
			}
			texts[k] = append(texts[k], own...)
		}
	}
	return shown, texts
}

// A column projects a row onto one entry of a table.
type column struct {
	table.Column
	entry func(row *line) table.Entry
}

// scoreColumns returns the pivot's columns, with entries made from their points.
func (p *pivot) scoreColumns(entry func(point) table.Entry) []column {
	_, headings := p.texts(p.across, p.columns)
	columns := make([]column, len(p.across))
	for i, across := range p.across {
		texts := slices.DeleteFunc(headings[i], func(text string) bool { return text == "" })
		columns[i].Kind = table.Score
		if last := len(texts) - 1; last >= 0 {
			columns[i].Over, columns[i].Heading = texts[:last], texts[last]
		}
		columns[i].entry = func(row *line) table.Entry {
			if at, ok := p.scores[[2]*line{row, across}]; ok {
				return entry(at)
			}
			return table.Entry{Text: absent}
		}
	}
	return columns
}

// table sets the columns after the stubs. A new group of rows starts where an
// outer value changes, and at a mean over languages.
func (p *pivot) table(columns []column) *table.Table {
	t := new(table.Table)
	stubs, texts := p.texts(p.down, p.rows)
	for _, d := range stubs {
		t.Columns = append(t.Columns, table.Column{Heading: heading(d), Kind: table.Stub})
	}
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	outer := max(0, len(stubs)-1)
	inBlocks := false // single rows need no rules between them
	for i := 1; i < len(texts); i++ {
		inBlocks = inBlocks || slices.Equal(texts[i][:outer], texts[i-1][:outer])
	}
	for i, line := range p.down {
		var row table.Row
		for k, text := range texts[i] {
			if k == outer && p.listing() && line.first.incomplete() {
				text += incompleteMark
			}
			row = append(row, table.Entry{Text: text})
		}
		for _, c := range columns {
			row = append(row, c.entry(line))
		}
		startsMeans := i > 0 && line.first.languages > 0 && p.down[i-1].first.languages == 0
		if i == 0 || startsMeans || inBlocks && !slices.Equal(texts[i][:outer], texts[i-1][:outer]) {
			t.Groups = append(t.Groups, nil)
		}
		t.Groups[len(t.Groups)-1] = append(t.Groups[len(t.Groups)-1], row)
	}
	return t
}

// constant returns the text that all scores share on a dimension that the table does not show.
func (p *pivot) constant(d string) string {
	var texts []string
	for _, at := range p.scores {
		texts = lists.AppendNew(texts, p.value(at.result, at.metric, d).text)
	}
	if p.names(d) || len(texts) != 1 {
		return ""
	}
	return texts[0]
}
