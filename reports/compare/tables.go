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
	"github.com/claimgrid/claimgrid/results"
)

// A Style says how a table is written.
type Style struct {
	table.Numbers
	Brief bool // leaves out the note for each pair of systems, for which a page has no room
}

func (s Style) difference(d metrics.Difference, caution string) table.Entry {
	entry := table.Entry{Text: s.Signed(d.Value), Detail: "[" + s.Signed(d.CI95[0]) + ", " + s.Signed(d.CI95[1]) + "]"}
	if caution != "" {
		entry.Detail += "?"
	}
	return entry
}

// A caveatList gathers what the reader of a table's rows must be told.
type caveatList struct{ cautions, failures []string }

func (l *caveatList) addFailures(side Side, place string) {
	if side.Failed > 0 {
		l.failures = append(l.failures, fmt.Sprintf("%d of %s on %s", side.Failed, side.Name, place))
	}
}

func (l *caveatList) notes() (notes []string) {
	if reasons := lists.JoinSome(", or ", l.cautions...); reasons != "" {
		notes = append(notes, "An interval with a question mark may be too narrow: "+reasons+".")
	}
	if l.failures != nil {
		notes = append(notes, "Failed items score zero: "+abridge(lists.Distinct(l.failures), 6)+
			". A part of the answer that did not fail keeps its score.")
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

// Table returns the comparison for people to read.
func (c *Comparison) Table(style Style) *table.Table {
	t := table.New(5, "Dataset", "Split", "Metric", "Against", "System", "Score", "Baseline")
	t.Columns = slices.Concat(t.Columns, table.Columns(table.Score, "Difference [95% CI]"),
		table.Columns(table.Number, "p", "Holm p", "Wins/ties/losses"), table.Columns(table.Text, "Verdict"))
	var settings []string
	var caveats caveatList
	for i, x := range c.Contrasts {
		previous := c.Contrasts[max(0, i-1)]
		if previous.Dataset != x.Dataset || previous.Split != x.Split || previous.Metric != x.Metric {
			t.StartGroup()
		}
		d, tally := x.Difference, "–"
		if d.Tally != nil {
			tally = fmt.Sprintf("%d/%d/%d", d.Wins, d.Ties, d.Losses)
		}
		t.AddRow(slices.Concat(
			table.Texts(x.Dataset, x.Split, x.Metric, x.Against.Name, x.System.Name),
			table.Texts(style.Score(x.System.Value), style.Score(x.Against.Value)),
			table.Row{style.difference(d, x.Caution)},
			table.Texts(probability(d.P), probability(x.HolmP), tally, x.Verdict()),
		))
		// The names of two scored files already say that the files differ.
		onlyFiles := len(x.Settings) == 1 && x.Settings[0].Key == results.PredictionsParam
		if !style.Brief && !onlyFiles {
			settings = append(settings, x.settingsNote())
		}
		caveats.cautions = lists.AppendNew(caveats.cautions, x.Caution)
		if !x.Mean {
			place := lists.JoinSome(" ", x.Dataset, x.Split)
			caveats.addFailures(x.System, place)
			caveats.addFailures(x.Against, place)
		}
	}
	reference := t.RemoveConstant(3)
	title := append(t.RemoveConstant(0, 1, 2), c.Slice)
	if reference != nil {
		title = append(title, "against "+reference[0])
	}
	t.Title = cmp.Or(lists.JoinSome(", ", title...), "Paired comparisons")
	t.Notes = []string{
		fmt.Sprintf("p is by the %s, and Holm p is corrected within each dataset, split and metric.", c.Procedure),
		fmt.Sprintf("A verdict needs a Holm p of at most %g. "+
			"Unclear does not mean equal: the interval says how large the difference may be.", c.Alpha),
	}
	t.Notes = slices.Concat(t.Notes, caveats.notes(), lists.Distinct(settings), warningNotes(c.Warnings))
	return t
}

// A Wording is a finding as a table prints it.
type Wording struct {
	Difference string `json:"difference"`
	Interval   string `json:"interval"`
	P          string `json:"p"`
	HolmP      string `json:"holm"`
	Verdict    string `json:"verdict"`
}

// Word returns the wording of a finding.
func (s Style) Word(f Finding) Wording {
	entry := s.difference(f.Difference, "")
	return Wording{entry.Text, entry.Detail, probability(f.Difference.P), probability(f.HolmP), f.Verdict()}
}

// Verdict says whether the system is "better" or "worse" than its reference, or whether that is "unclear".
func (f Finding) Verdict() string {
	switch {
	case f.Significant && f.Difference.Value > 0:
		return "better"
	case f.Significant:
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
	return fmt.Sprintf("Settings from %s to %s: %s.", x.Against.Name, x.System.Name, abridge(parts, 4))
}

// abridge lists the first parts of a long list, and counts the others.
func abridge(parts []string, most int) string {
	if len(parts) <= most+1 {
		return strings.Join(parts, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(parts[:most], "; "), len(parts)-most)
}

// shorten keeps both ends of a long text, since paths differ at their ends.
func shorten(text string) string {
	const half = 28
	if runes := []rune(text); len(runes) > 2*half+3 {
		return string(runes[:half]) + "..." + string(runes[len(runes)-half:])
	}
	return text
}

func warningNotes(warnings []string) (notes []string) {
	for _, warning := range warnings {
		notes = append(notes, "Warning: "+warning+".")
	}
	return notes
}

// Flat returns the comparison unrounded, with one value in each column.
func (c *Comparison) Flat() *table.Table {
	t := table.New(5, "dataset", "split", "metric", "system", "against", "value", "against_value",
		"difference", "ci95_low", "ci95_high", "n", "p", "p_holm", "verdict", "wins", "ties", "losses", "settings", "caution", "blind")
	for _, x := range c.Contrasts {
		var settings []string
		for _, s := range x.Settings {
			settings = append(settings, fmt.Sprintf("%s: %s -> %s", s.Key, s.Against, s.System))
		}
		d := x.Difference
		var wins, ties, losses string
		if d.Tally != nil {
			wins, ties, losses = strconv.Itoa(d.Wins), strconv.Itoa(d.Ties), strconv.Itoa(d.Losses)
		}
		t.Add(x.Dataset, x.Split, x.Metric, x.System.Name, x.Against.Name, exact(x.System.Value), exact(x.Against.Value),
			exact(d.Value), exact(d.CI95[0]), exact(d.CI95[1]), strconv.Itoa(d.N), exact(d.P), exact(x.HolmP), x.Verdict(),
			wins, ties, losses, strings.Join(settings, ", "), x.Caution, x.Blind)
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
	t := table.New(2, "Dataset", "System", s.Metric)
	t.Columns = slices.Concat(t.Columns, table.Columns(table.Score, "Behind [95% CI]"),
		table.Columns(table.Number, "Holm p", "Best in", "Selection bias", "Expect"))
	hidden := 0
	var caveats caveatList
	for _, c := range s.choices() {
		t.StartGroup()
		for i, x := range c.Candidates {
			score, share := style.Score(x.Value), fmt.Sprintf("%.0f%%", 100*x.Share)
			switch {
			case i == 0:
				t.Add(c.name(), x.Name, score, "chosen", "", share, style.Score(c.Optimism), style.Score(c.Expected))
			case x.Close:
				t.AddRow(slices.Concat(table.Texts(c.name(), x.Name, score), table.Row{style.difference(x.Behind, x.Caution)},
					table.Texts(probability(x.HolmP), share, "", "")))
				caveats.cautions = lists.AppendNew(caveats.cautions, x.Caution)
			default:
				hidden++
			}
			caveats.addFailures(x.Side, c.name())
		}
	}
	t.Title = lists.JoinSome(", ", append(t.RemoveConstant(0), "selected on "+cmp.Or(s.Split, "the gold file"))...)
	t.Notes = []string{
		fmt.Sprintf("Under each choice stand the systems that a %s cannot tell from it, at %g after Holm's correction.",
			s.Procedure, s.Alpha),
		"Best in: the share of resamples in which the system comes first. " +
			"Selection bias: the luck in the best score, which new items will not repeat. Expect: the score without that luck.",
	}
	if hidden > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Clearly worse, and not shown: %d.", hidden))
	}
	if len(s.Each) > 0 && s.Overall != nil {
		apart := 0.0
		for _, c := range s.Each {
			apart += c.Expected / float64(len(s.Each))
		}
		t.Notes = append(t.Notes, fmt.Sprintf("On new items expect a mean of %s from these choices, and %s from using %s everywhere. "+
			"It is used where there is no %s split.",
			style.Score(apart), style.Score(s.Overall.Expected), s.Overall.Candidates[0].Name, s.Split))
	}
	t.Notes = slices.Concat(t.Notes, caveats.notes(), warningNotes(s.Warnings))
	return t
}

// Flat returns every candidate unrounded, with one value in each column.
func (s *Selection) Flat() *table.Table {
	t := table.New(4, "dataset", "split", "metric", "system",
		"value", "n", "chosen", "close", "difference", "p_holm", "share_best", "optimism", "blind")
	for _, c := range s.choices() {
		for i, x := range c.Candidates {
			optimism := ""
			if i == 0 {
				optimism = exact(c.Optimism)
			}
			t.Add(c.name(), s.Split, s.Metric, x.Name, exact(x.Value), strconv.Itoa(c.N),
				strconv.FormatBool(i == 0), strconv.FormatBool(x.Close), exact(x.Behind.Value), exact(x.HolmP), exact(x.Share), optimism, c.Blind)
		}
	}
	return t
}
