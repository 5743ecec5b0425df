package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
)

// A Style says how a table is written.
type Style struct {
	Scale  float64
	Digits int
	Brief  bool // leaves out the note for each pair of systems, for which a page has no room
}

func (s Style) score(x float64) string { return strconv.FormatFloat(x*s.Scale, 'f', s.Digits, 64) }

func (s Style) signed(x float64) string {
	text := fmt.Sprintf("%+.*f", s.Digits, x*s.Scale)
	if strings.Trim(text, "+-0.") == "" {
		return text[1:]
	}
	return text
}

func (s Style) difference(d metrics.Difference, caution string) table.Entry {
	entry := table.Entry{Text: s.signed(d.Value), Detail: "[" + s.signed(d.CI95[0]) + ", " + s.signed(d.CI95[1]) + "]"}
	if caution != "" {
		entry.Detail += "?"
	}
	return entry
}

// doubts gathers what the reader of a table's rows must be told.
type doubts struct{ cautions, failures []string }

func (d *doubts) addFailures(side Side, place string) {
	if side.Failed > 0 {
		d.failures = lists.AppendNew(d.failures, fmt.Sprintf("%d of %s on %s", side.Failed, side.Name, place))
	}
}

func (d *doubts) notes() (notes []string) {
	if reasons := lists.JoinSome(", or ", slices.Clone(d.cautions)...); reasons != "" {
		notes = append(notes, "An interval with a question mark may be too narrow: "+reasons+".")
	}
	if d.failures != nil {
		notes = append(notes, "Failed items score zero: "+abridge(d.failures, 6, "; ")+". A part of the answer that did not fail keeps its score.")
	}
	return notes
}

func probability(p float64) string {
	if p < 0.00005 {
		return "<0.0001"
	}
	return strconv.FormatFloat(p, 'f', 4, 64)
}

func exact(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func columns(kind table.Kind, headings ...string) (all []table.Column) {
	for _, heading := range headings {
		all = append(all, table.Column{Heading: heading, Kind: kind})
	}
	return all
}

func row(texts ...string) (all table.Row) {
	for _, text := range texts {
		all = append(all, table.Entry{Text: text})
	}
	return all
}

// foldConstant removes the first n columns if all rows agree on them, and returns their texts.
func foldConstant(t *table.Table, n int) (texts []string) {
	rows := slices.Concat(t.Groups...)
	for k := n - 1; k >= 0; k-- {
		if text := rows[0][k].Text; !slices.ContainsFunc(rows, func(r table.Row) bool { return r[k].Text != text }) {
			texts, t.Columns = slices.Insert(texts, 0, text), slices.Delete(t.Columns, k, k+1)
			for _, g := range t.Groups {
				for i := range g {
					g[i] = slices.Delete(g[i], k, k+1)
				}
			}
			rows = slices.Concat(t.Groups...)
		}
	}
	return texts
}

// Table returns the comparison for people to read.
func (c *Comparison) Table(style Style) *table.Table {
	t := &table.Table{Columns: slices.Concat(
		columns(table.Stub, "Dataset", "Split", "Metric", "Against", "System"), columns(table.Number, "Score", "Baseline"),
		columns(table.Score, "Difference [95% CI]"), columns(table.Number, "p", "Holm p", "Wins/ties/losses"), columns(table.Text, "Verdict"),
	)}
	var settings []string
	var told doubts
	for i, x := range c.Contrasts {
		if last := c.Contrasts[max(0, i-1)]; i == 0 || last.Dataset != x.Dataset || last.Split != x.Split || last.Metric != x.Metric {
			t.Groups = append(t.Groups, nil)
		}
		d := x.Difference
		told.cautions = lists.AppendNew(told.cautions, x.Caution)
		last := &t.Groups[len(t.Groups)-1]
		*last = append(*last, slices.Concat(
			row(x.Dataset, x.Split, x.Metric, x.Against.Name, x.System.Name, style.score(x.System.Value), style.score(x.Against.Value)),
			table.Row{style.difference(d, x.Caution)},
			row(probability(d.P), probability(x.HolmP), fmt.Sprintf("%d/%d/%d", d.Wins, d.Ties, d.Losses), x.verdict()),
		))
		if !style.Brief && (len(x.Settings) != 1 || x.Settings[0].Key != "pred") { // a scored file's name says as much
			settings = lists.AppendNew(settings, x.settingsNote())
		}
		if place := lists.JoinSome(" ", x.Dataset, x.Split); !x.Mean {
			told.addFailures(x.System, place)
			told.addFailures(x.Against, place)
		}
	}
	oneBaseline := !slices.ContainsFunc(c.Contrasts, func(x Contrast) bool { return x.Against.Name != c.Contrasts[0].Against.Name })
	constant := foldConstant(t, 4)
	if oneBaseline {
		constant[len(constant)-1] = "against " + constant[len(constant)-1]
	}
	t.Title = cmp.Or(lists.JoinSome(", ", constant...), "Paired comparisons")
	t.Notes = []string{
		fmt.Sprintf("p is by the %s, and Holm p is corrected within each dataset, split and metric.", c.Procedure),
		fmt.Sprintf("A verdict needs a Holm p of at most %g. Unclear does not mean equal: the interval says how large the difference may be.", c.Alpha),
	}
	t.Notes = slices.Concat(t.Notes, told.notes(), settings, sentences(c.Warnings))
	return t
}

func (x Contrast) verdict() string {
	switch {
	case x.Significant && x.Difference.Value > 0:
		return "better"
	case x.Significant:
		return "worse"
	}
	return "unclear"
}

// settingsNote words what sets the system apart from its baseline.
func (x Contrast) settingsNote() string {
	var parts []string
	for _, s := range x.Settings {
		parts = append(parts, fmt.Sprintf("%s %s → %s", s.Key, shorten(cmp.Or(s.Against, "unset")), shorten(cmp.Or(s.System, "unset"))))
	}
	if parts == nil {
		return fmt.Sprintf("%s has the same settings as %s.", x.System.Name, x.Against.Name)
	}
	return fmt.Sprintf("Settings from %s to %s: %s.", x.Against.Name, x.System.Name, abridge(parts, 4, "; "))
}

func abridge(parts []string, most int, separator string) string {
	if len(parts) <= most+1 {
		return strings.Join(parts, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(parts[:most], separator), separator, len(parts)-most)
}

// shorten keeps both ends of a long text, since paths differ at their ends.
func shorten(text string) string {
	const half = 28
	if runes := []rune(text); len(runes) > 2*half+3 {
		return string(runes[:half]) + "..." + string(runes[len(runes)-half:])
	}
	return text
}

func sentences(warnings []string) (notes []string) {
	for _, warning := range warnings {
		notes = append(notes, "Warning: "+warning+".")
	}
	return notes
}

// Flat returns the comparison unrounded, with one value in each column.
func (c *Comparison) Flat() *table.Table {
	t := &table.Table{Groups: make([]table.Group, 1), Columns: columns(table.Text, "dataset", "split", "metric", "system", "against", "value", "against_value",
		"difference", "ci95_low", "ci95_high", "n", "p", "p_holm", "verdict", "wins", "ties", "losses", "settings", "caution", "blind")}
	for _, x := range c.Contrasts {
		var settings []string
		for _, s := range x.Settings {
			settings = append(settings, fmt.Sprintf("%s: %s -> %s", s.Key, s.Against, s.System))
		}
		d := x.Difference
		t.Groups[0] = append(t.Groups[0], row(x.Dataset, x.Split, x.Metric, x.System.Name, x.Against.Name, exact(x.System.Value), exact(x.Against.Value),
			exact(d.Value), exact(d.CI95[0]), exact(d.CI95[1]), strconv.Itoa(d.N), exact(d.P), exact(x.HolmP), x.verdict(),
			strconv.Itoa(d.Wins), strconv.Itoa(d.Ties), strconv.Itoa(d.Losses), strings.Join(settings, ", "), x.Caution, x.Blind))
	}
	return t
}

func (s *Selection) choices() []Choice {
	if s.Overall == nil {
		return s.Each
	}
	return append(slices.Clone(s.Each), *s.Overall)
}

// Table shows each choice with the systems that cannot be told apart from it.
func (s *Selection) Table(style Style) *table.Table {
	t := &table.Table{Columns: slices.Concat(
		columns(table.Stub, "Dataset", "System"), columns(table.Number, s.Metric), columns(table.Score, "Behind [95% CI]"),
		columns(table.Number, "Holm p", "Best in", "Flattered by", "Expect"),
	)}
	hidden := 0
	var told doubts
	for _, c := range s.choices() {
		var g table.Group
		for i, x := range c.Candidates {
			start, share := row(c.name(), x.Name, style.score(x.Value)), fmt.Sprintf("%.0f%%", 100*x.Share)
			switch {
			case i == 0:
				g = append(g, slices.Concat(start, row("chosen", "", share, style.score(c.Optimism), style.score(c.Expected))))
			case x.Close:
				g = append(g, slices.Concat(start, table.Row{style.difference(x.Behind, x.Caution)}, row(probability(x.HolmP), share, "", "")))
				told.cautions = lists.AppendNew(told.cautions, x.Caution)
			default:
				hidden++
			}
			told.addFailures(x.Side, c.name())
		}
		t.Groups = append(t.Groups, g)
	}
	t.Title = lists.JoinSome(", ", append(foldConstant(t, 1), "selected on "+cmp.Or(s.Split, "the gold file"))...)
	t.Notes = []string{
		fmt.Sprintf("Under each choice stand the systems that a %s cannot tell from it, at %g after Holm's correction.", s.Procedure, s.Alpha),
		"Best in: the share of resamples in which the system comes first. Flattered by: the luck in the best score, which new items will not repeat.",
	}
	if hidden > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Clearly worse, and not shown: %d.", hidden))
	}
	if len(s.Each) > 0 && s.Overall != nil {
		apart := 0.0
		for _, c := range s.Each {
			apart += c.Expected / float64(len(s.Each))
		}
		t.Notes = append(t.Notes, fmt.Sprintf("On new items expect a mean of %s from these choices, and %s from using %s everywhere. It is used where there is no %s split.",
			style.score(apart), style.score(s.Overall.Expected), s.Overall.Candidates[0].Name, s.Split))
	}
	t.Notes = slices.Concat(t.Notes, told.notes(), sentences(s.Warnings))
	return t
}

// Flat returns every candidate unrounded, with one value in each column.
func (s *Selection) Flat() *table.Table {
	t := &table.Table{Groups: make([]table.Group, 1), Columns: columns(table.Text,
		"dataset", "split", "metric", "system", "value", "n", "chosen", "close", "difference", "p_holm", "share_best", "optimism", "blind")}
	for _, c := range s.choices() {
		for i, x := range c.Candidates {
			optimism := ""
			if i == 0 {
				optimism = exact(c.Optimism)
			}
			t.Groups[0] = append(t.Groups[0], row(c.name(), s.Split, s.Metric, x.Name, exact(x.Value), strconv.Itoa(c.N),
				strconv.FormatBool(i == 0), strconv.FormatBool(x.Close), exact(x.Behind.Value), exact(x.HolmP), exact(x.Share), optimism, c.Blind))
		}
	}
	return t
}
