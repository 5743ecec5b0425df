package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
	"github.com/claimgrid/claimgrid/settings"
)

// readPublished ties the figures of the [[published]] tables to cells.
func (e *Experiment) readPublished() error {
	for i, table := range e.config.Published {
		if err := e.readFigures(table); err != nil {
			return fmt.Errorf("published %d: %w", i+1, err)
		}
	}
	return nil
}

// PublishedKeys returns the keys of a [[published]] table. Any other key is a
// term, such as split = "dev", that holds for all its figures.
func PublishedKeys() []settings.Key {
	return []settings.Key{
		{Name: "source", Kind: settings.Text, Required: true, Help: "where the figures stand, such as a paper and its table"},
		{Name: "scale", Kind: settings.Float, Default: 1.0, Range: settings.Above(0), Help: "100 if the figures are percentages"},
		{Name: "digits", Kind: settings.Int, Range: settings.Between(0, 12), Help: "the decimals that the source prints; else the most that any figure has"},
	}
}

func (e *Experiment) readFigures(table grid.Table) error {
	shared := maps.Clone(table)
	delete(shared, "columns")
	delete(shared, "rows")
	spec, err := takeKeys(shared, PublishedKeys()...)
	if err != nil {
		return err
	}
	entries, err := grid.Cross(shared, table["columns"], table["rows"])
	if err != nil {
		return err
	}
	digits := spec.Int("digits")
	for _, entry := range entries {
		if _, decimals, _ := strings.Cut(strconv.FormatFloat(entry.Value, 'f', -1, 64), "."); !spec.Has("digits") {
			digits = max(digits, len(decimals))
		}
	}
	scale := spec.Float("scale")
	digits += max(0, int(math.Ceil(math.Log10(scale))))

	for _, entry := range entries {
		f := results.Figure{Source: spec.Text("source"), Digits: digits}
		f.Value, _ = strconv.ParseFloat(strconv.FormatFloat(entry.Value/scale, 'g', 12, 64), 64)
		if f.Value < 0 || f.Value > 1 {
			return fmt.Errorf("%s: %g is not between 0 and %g: for percentages, set scale = 100", entry.Place, entry.Value, scale)
		}
		if err := e.tie(&f, entry.Terms); err != nil {
			return fmt.Errorf("%s: %w", entry.Place, err)
		}
		e.figures = append(e.figures, f)
	}
	return nil
}

// tie fills in what a figure is a score of.
func (e *Experiment) tie(f *results.Figure, given map[string]string) error {
	take := func(key string) string {
		defer delete(given, key)
		return given[key]
	}
	var err error
	if f.Metric, err = e.metricName(take("metric")); err != nil {
		return err
	}
	if f.Split = take("split"); f.Split == "" {
		return errors.New(`name the split that the figure was measured on, as in split = "dev"`)
	}
	measured, err := e.datasetsOfFigure(f, take("dataset"), take("language"))
	if err != nil {
		return err
	}
	if err := e.checkSplitOfFigure(f.Split); err != nil {
		return err
	}
	if f.Label = take("outside"); f.Label != "" {
		if len(given) > 0 {
			return fmt.Errorf(`a figure has "outside" or the terms of a cell, not both: remove %s`, slices.Min(slices.Collect(maps.Keys(given))))
		}
		return nil
	}
	v, output, err := e.variantOfFigure(given)
	if err != nil {
		return err
	} else if v == nil {
		f.Label = strings.Join(slices.Insert(spell(given, "system"), 0, given["system"]), " ")
		return nil
	}
	f.Label = results.Cell{System: v.system, Axes: v.axes, Output: output}.Label()
	for _, j := range e.jobs {
		if j.split.name == f.Split && slices.Contains(measured, j.dataset) && j.label() == v.label() {
			f.Cells = append(f.Cells, j.cells[slices.Index(outputsOf(v.method, v.spec), output)].ID)
		}
	}
	if len(f.Cells) < len(measured) {
		f.Cells = nil
	}
	return nil
}

// checkSplitOfFigure refuses a misspelt split. A standard one may be absent, as a
// paper's test set often is.
func (e *Experiment) checkSplitOfFigure(name string) error {
	known := standardSplits()
	for _, d := range e.datasets {
		for _, s := range d.splits {
			known = lists.AppendNew(known, s.name)
		}
	}
	if slices.Contains(known, name) || e.reshaped() {
		return nil
	}
	return suggest.Unknown("split", name, known)
}

// reshaped reports whether --set may have taken cells out of the config. Their
// figures are then kept with nothing measured, where otherwise they are slips.
func (e *Experiment) reshaped() bool { return len(e.options.Set) > 0 || e.options.Repeat != nil }

// spell writes the terms but one as KEY=VALUE, in order.
func spell(given map[string]string, but string) (words []string) {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if key != but {
			words = append(words, key+"="+given[key])
		}
	}
	return words
}

func (e *Experiment) metricName(name string) (string, error) {
	if name == "" {
		return "", errors.New(`name the metric, as in metric = "MAP"`)
	} else if e.isCheck(name) {
		return name, nil
	}
	parsed, err := metrics.Parse(e.registry.Metrics, []string{name}, metrics.Options{})
	if err != nil {
		return "", err
	}
	return parsed[0].Name, nil
}

// datasetsOfFigure returns the dataset of a figure, or those whose mean it is.
func (e *Experiment) datasetsOfFigure(f *results.Figure, name, language string) ([]*dataset, error) {
	var names, families []string
	var found []*dataset
	for _, d := range e.datasets {
		if names = append(names, d.name, d.family); d.evaluate {
			families = lists.AppendNew(families, d.family)
		}
	}
	if name == "" && len(families) > 1 {
		return nil, fmt.Errorf("name the dataset that the figure was measured on: %s", strings.Join(families, ", "))
	}
	name = cmp.Or(name, families[0])
	if !slices.Contains(names, name) {
		return nil, suggest.Unknown("dataset", name, names)
	}
	var languages []string
	for _, d := range e.datasets {
		if d.name == name || d.family == name {
			if languages = append(languages, d.language); language == "" || d.language == language {
				found = append(found, d)
			}
		}
	}
	if found == nil && !e.reshaped() {
		return nil, suggest.Unknown("language", language, languages)
	}
	if f.Dataset = name; language != "" && len(found) == 1 {
		f.Dataset = found[0].name
	} else if language != "" {
		f.Dataset = name + "/" + language
	}
	return found, nil
}

// variantOfFigure returns the one variant and output that has all the terms. It
// returns nil if a reshaped config has none.
func (e *Experiment) variantOfFigure(given map[string]string) (found *variant, output string, err error) {
	filter := filter.Parse(spell(given, ""))
	var cells []*results.Cell
	var labels []string
	for _, v := range e.variants {
		for _, name := range outputsOf(v.method, v.spec) {
			cell := results.Cell{System: v.system, Axes: v.axes, Params: v.params(), Output: name}
			if cells = append(cells, v.forFilter(cell)); filter.Matches(cells[len(cells)-1]) {
				found, output, labels = v, name, append(labels, cell.Label())
			}
		}
	}
	switch {
	case len(labels) == 1:
		return found, output, nil
	case e.reshaped():
		return nil, "", nil
	case len(labels) > 1:
		return nil, "", fmt.Errorf("the figure fits both %q and %q: add a term that tells them apart", labels[0], labels[1])
	}
	return nil, "", filter.Check(cells)
}

func (e *Experiment) published(cells []results.Cell) []results.Figure {
	return tieFigures(e.figures, cells)
}

// tieFigures returns a config's figures for a run that has the given cells.
func tieFigures(figures []results.Figure, cells []results.Cell) []results.Figure {
	byID := map[string]*results.Cell{}
	for i := range cells {
		byID[cells[i].ID] = &cells[i]
	}
	var list []results.Figure
	for _, f := range figures {
		if len(f.Cells) > 0 && !slices.ContainsFunc(f.Cells, func(id string) bool { return byID[id] == nil }) {
			for name := range byID[f.Cells[0]].Metrics { // a label is spelled as its dataset does
				if strings.EqualFold(name, f.Metric) {
					f.Metric = name
				}
			}
		} else {
			f.Cells = nil
		}
		list = append(list, f)
	}
	return list
}
