package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
	"github.com/claimgrid/claimgrid/settings"
)

// PublishedKeys returns the keys of a [[published]] table. Any other key is a
// term, such as split = "dev", that holds for all its figures.
func PublishedKeys() []settings.Key { return append(tableKeys(), figureKeys()...) }

func tableKeys() []settings.Key {
	return []settings.Key{
		{Name: "source", Kind: settings.Text, Required: true, Help: "where the figures stand, such as a paper and its table"},
		{Name: "scale", Kind: settings.Float, Default: 1.0, Range: settings.Above(0), Help: "100 if the figures are percentages"},
		{Name: ChangedKey, Kind: settings.Texts, Help: "set by claimgrid in a stored config: what --set changed of the figures' subjects"},
	}
}

// figureKeys may also stand in a column or a row.
func figureKeys() []settings.Key {
	return []settings.Key{
		{
			Name: "digits", Kind: settings.Int, Range: settings.Between(0, mostDigits),
			Help: "the decimals that the source prints; else the most that any figure is written with",
		},
		{
			Name: "tolerance", Kind: settings.Float, Range: settings.Above(0),
			Help: "how far a score may lie from a figure and still match, on the figure's scale; if unset, it must round to the figure",
		},
		{Name: "items", Kind: settings.Int, Range: settings.AtLeast(1), Help: "how many items the source scored; no other is comparable"},
		{Name: "incomparable", Kind: settings.Text, Help: `why the config does not measure what the source did, such as "another model"`},
		{Name: "note", Kind: settings.Text, Help: "a sentence under the table, such as the reason for a tolerance or the cause of a miss"},
	}
}

// A figureReader finds the cells that published figures are compared with.
// If options have taken a figure's cell out of the grid, the figure is kept without one.
type figureReader struct {
	grid     *Grid
	variants []*Variant // on no split in particular
	table    Table
	assigned []string // the paths that --set has changed, for this run or the stored one that it repeats
}

func readPublished(g *Grid, variants []*Variant) error {
	for i, table := range g.config.Published {
		figures, err := figureReader{grid: g, variants: variants, table: table}.read()
		if err != nil {
			return fmt.Errorf("published %d: %w", i+1, err)
		}
		g.Figures = append(g.Figures, figures...)
	}
	return nil
}

func (r figureReader) read() ([]results.Figure, error) {
	shared := maps.Clone(r.table)
	delete(shared, "columns")
	delete(shared, "rows")
	spec, err := takeKeys(shared, tableKeys()...)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(shared, r.table["columns"], r.table["rows"])
	if err != nil {
		return nil, err
	}
	r.assigned = slices.Concat(spec.Texts(ChangedKey), r.grid.config.assigned)
	decimals := mostDecimals(entries)

	var figures []results.Figure
	for _, entry := range entries {
		f, err := newFigure(entry, spec, decimals)
		if err == nil {
			err = r.describe(&f, entry.terms)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.place, err)
		}
		figures = append(figures, f)
	}
	return figures, nil
}

// newFigure brings an entry to the scale of 0 to 1. It has the given decimals, unless it names its own.
func newFigure(entry entry, table *settings.Spec, decimals int) (results.Figure, error) {
	spec, err := settings.Decode("", figureKeys(), entry.keys, nil)
	if err != nil {
		return results.Figure{}, err
	}
	if spec.Has("digits") {
		decimals = spec.Int("digits")
	}
	scale := table.Float("scale")
	scaled := func(x float64) float64 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x/scale, 'g', 12, 64), 64) // without the division's rounding error
		return x
	}
	f := results.Figure{
		Source: table.Text("source"), Value: scaled(entry.value), Digits: decimals + max(0, int(math.Ceil(math.Log10(scale)))),
		Tolerance: scaled(spec.Float("tolerance")), Items: spec.Int("items"), Incomparable: spec.Text("incomparable"), Note: spec.Text("note"),
	}
	switch {
	case f.Value < 0 || f.Value > 1:
		return f, fmt.Errorf("%g is not between 0 and %g: for percentages, set scale = 100", entry.value, scale)
	case f.Tolerance >= 1:
		return f, fmt.Errorf("a tolerance of %g lets any score match: give it on the scale of the figures", spec.Float("tolerance"))
	}
	return f, nil
}

// describe fills in what a figure is a score of.
func (r figureReader) describe(f *results.Figure, terms map[string]string) error {
	take := func(key string) string {
		defer delete(terms, key)
		return terms[key]
	}
	var err error
	f.Metric, err = r.grid.metricName(take("metric"))
	if err != nil {
		return err
	}
	f.Split = take("split")
	if f.Split == "" {
		return errors.New(`name the split that the figure was measured on, as in split = "dev"`)
	}
	var measured splits.Datasets
	f.Dataset, measured, err = r.datasets(take("dataset"), take("language"))
	if err != nil {
		return err
	}
	if err := r.checkSplit(f.Split); err != nil {
		return err
	}
	f.Label = take("outside")
	switch {
	case f.Label == "":
		return r.findCells(f, measured, terms)
	case len(terms) > 0:
		return fmt.Errorf(`a figure has "outside" or the terms of a cell, not both: remove %s`, slices.Min(slices.Collect(maps.Keys(terms))))
	}
	return nil
}

// findCells gives a figure its label, and its cell on each of the datasets if all have one.
func (r figureReader) findCells(f *results.Figure, measured splits.Datasets, terms map[string]string) error {
	v, output, err := r.variant(terms)
	if err != nil {
		if !r.excusesAbsence() {
			return err
		}
		if errors.Is(err, errSeveralCells) {
			f.Incomparable = results.SeveralCells
		}
		system := terms["system"]
		delete(terms, "system")
		f.Label = strings.Join(append([]string{system}, spelled(terms)...), " ")
		return nil
	}
	f.Label = results.Cell{System: v.System, Axes: v.Axes, Output: output}.WithoutRepeat().Label()
	r.markChanged(f, subject{v, measured, f.Metric, terms})
	for _, j := range r.grid.Jobs {
		if j.Split.Name == f.Split && slices.Contains(measured, j.Split.Dataset) && j.label() == v.label() {
			f.Cells = append(f.Cells, j.Cells[slices.Index(v.Method.OutputNames(v.Spec), output)].ID)
		}
	}
	if len(f.Cells) < len(measured) {
		f.Cells = nil
	}
	return nil
}

// markChanged makes a figure incomparable if --set has changed its subject, and records that in its table.
func (r figureReader) markChanged(f *results.Figure, s subject) {
	paths := slices.DeleteFunc(slices.Clone(r.assigned), func(path string) bool { return !s.restsOn(r.grid, path) })
	if len(paths) == 0 {
		return
	}
	f.Incomparable = cmp.Or(f.Incomparable, "changed by --set "+slices.Min(paths))
	r.record(paths)
}

// excusesAbsence reports whether options may be why a figure has no cell of its own. It
// then records the changes in the figure's table, so that the stored config is excused too.
func (r figureReader) excusesAbsence() bool {
	r.record(r.assigned)
	return len(r.assigned) > 0 || r.grid.mayLackCells()
}

func (r figureReader) record(paths []string) {
	if len(paths) > 0 {
		recorded, _ := r.table[ChangedKey].([]any)
		r.table[ChangedKey] = lists.AppendNew(recorded, asList(paths)...)
	}
}

// checkSplit refuses a misspelt split. A standard one may be absent, as a paper's test set often is.
func (r figureReader) checkSplit(name string) error {
	known := splits.Standard()
	for _, d := range r.grid.Datasets {
		for _, s := range d.Splits {
			known = lists.AppendNew(known, s.Name)
		}
	}
	if slices.Contains(known, name) || r.excusesAbsence() {
		return nil
	}
	return suggest.Unknown("split", name, known)
}

// datasets returns the dataset that a figure was measured on, or those whose mean it is, with the name that the figure stores.
func (r figureReader) datasets(name, language string) (string, splits.Datasets, error) {
	var families []string
	for _, d := range r.grid.Datasets {
		if d.Evaluated {
			families = lists.AppendNew(families, d.Family)
		}
	}
	if name == "" && len(families) > 1 {
		return "", nil, fmt.Errorf("name the dataset that the figure was measured on: %s", strings.Join(families, ", "))
	}
	name = cmp.Or(name, families[0])
	members, err := r.grid.Datasets.Named(name)
	if err != nil || language == "" {
		return name, members, err
	}
	var languages []string
	for _, d := range members {
		if d.Language == language {
			return d.Name, splits.Datasets{d}, nil
		}
		languages = append(languages, d.Language)
	}
	if r.excusesAbsence() {
		return name + "/" + language, nil, nil
	}
	return "", nil, suggest.Unknown("language", language, languages)
}

var errSeveralCells = errors.New("add a term that tells them apart")

// variant returns the one variant and output that has all the terms.
func (r figureReader) variant(terms map[string]string) (found *Variant, output string, err error) {
	wanted := filter.Parse(spelled(terms))
	var cells []*results.Cell
	var labels []string
	for _, v := range r.variants {
		if v.writtenSpec != nil { // the first repeat stands for the mean of all
			continue
		}
		for _, name := range v.Method.OutputNames(v.Spec) {
			cell := results.Cell{System: v.System, Axes: v.Axes, Params: v.params(), Output: name}
			filtered := v.forFilter(cell)
			cells = append(cells, filtered)
			if wanted.Matches(filtered) {
				found, output, labels = v, name, append(labels, cell.Label())
			}
		}
	}
	switch {
	case len(labels) == 1:
		return found, output, nil
	case len(labels) > 1:
		return nil, "", fmt.Errorf("the figure fits both %q and %q: %w", labels[0], labels[1], errSeveralCells)
	}
	if err := r.checkMisspelt(terms); err != nil {
		return nil, "", err
	}
	return nil, "", cmp.Or(wanted.Check(cells), errors.New("the config has no system"))
}

// spelled writes terms as KEY=VALUE, in the order of their keys.
func spelled(terms map[string]string) []string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(terms)) {
		words = append(words, key+"="+terms[key])
	}
	return words
}

// checkMisspelt refuses a term that no system has, and that is nearly one of a figure's own keys.
func (r figureReader) checkMisspelt(terms map[string]string) error {
	own := settings.Names(figureKeys())
	for _, key := range slices.Sorted(maps.Keys(terms)) {
		isSetting := key == "system" || slices.ContainsFunc(r.variants, func(v *Variant) bool { return v.Spec.Has(key) })
		if _, near := suggest.Nearest(key, own); near && !isSetting {
			return suggest.Unknown("key", key, own)
		}
	}
	return nil
}
