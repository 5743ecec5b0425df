package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A scoring says by which rules a cell's items are scored.
type scoring int

const (
	// asStored gives the values of the summary.
	asStored scoring = iota

	// asToday differs from that only for the label metrics of format 1, which did
	// not count a failure as a wrong label and took evidence from any rank.
	asToday

	// asSubmitted is asToday with each ranking cut at the task's official limit.
	asSubmitted
)

// A ReadFunc returns a cell's items in a slice of their own. They may lack their predictions
// unless those are asked for, which then have their whole rankings.
type ReadFunc func(cell *results.Cell, predictions bool) ([]folders.Answer, error)

// readSamples returns a cell's samples, for those of the named metrics that it has. A pooled
// metric is computed again from the predictions, and is left out if it has no definition.
func (run *Run) readSamples(cell *results.Cell, names []string, definitions []metrics.Definition, rules scoring) (samples, error) {
	r := &reader{run: run, cell: cell, definitions: definitions, rules: rules}
	if rules == asSubmitted {
		r.cut = cell.Depth
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return cell.Metrics[name].N == 0 })
	all := samples{}
	if len(names) == 0 {
		return all, nil
	}
	needsPredictions := func(name string) bool {
		m := r.metric(name, cell.Depth)
		return m != nil && (m.Pool != nil || r.cut > 0)
	}
	err := r.load(slices.ContainsFunc(names, needsPredictions))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		stored, found := r.stored(name)
		if !found {
			continue
		}
		want := cell.Metrics[name]
		if stored.Len() != want.N || math.Abs(stored.Value()-want.Value) > sameValue {
			return nil, fault.Inputf("%s: %s: the stored items give %s %.6g over %d items, but the summary has %.6g over %d: run it again",
				run.Dir, cell.Name(), name, stored.Value(), stored.Len(), want.Value, want.N)
		}
		all[name] = r.rescored(name, stored)
	}
	return all, nil
}

// sameValue absorbs the rounding of sums that were made in another order.
const sameValue = 1e-9

// A reader holds one cell's items while its samples are made.
type reader struct {
	run         *Run
	cell        *results.Cell
	definitions []metrics.Definition
	rules       scoring
	cut         int // the depth that rankings are cut at, if any

	answers []*folders.Answer // in order of id
	items   []item
}

func (r *reader) load(predictions bool) error {
	all, err := r.run.read(r.cell, predictions)
	// Sorting lets two files be paired that list their items in different orders.
	r.answers = folders.ByID(all)
	r.items = make([]item, len(r.answers))
	for i, a := range r.answers {
		r.items[i] = item{a.ID, fingerprint(&a.Gold)}
	}
	return err
}

// metric returns nil for a name without a definition, such as that of a check.
func (r *reader) metric(name string, depth int) *metrics.Metric {
	options := metrics.Options{Labels: r.cell.Labels, Language: r.cell.Language, Depth: depth}
	parsed, err := metrics.Parse(r.definitions, []string{name}, options)
	if err != nil {
		return nil
	}
	return &parsed[0]
}

// isFormer reports whether the cell was scored by the rule that the metric had in format 1.
func (r *reader) isFormer(name string, today *metrics.Metric) bool {
	stored := r.cell.Metrics[name].Signature
	return stored != today.Signature && stored == metrics.FormerSignature(today.Signature)
}

// stored rebuilds the sample that the summary's value was made from.
func (r *reader) stored(name string) (s sample, found bool) {
	signature, m := r.cell.Metrics[name].Signature, r.metric(name, r.cell.Depth)
	switch {
	case m == nil || m.Pool == nil:
		scores, covered := make([]float64, 0, len(r.answers)), make([]int, 0, len(r.answers))
		for i, a := range r.answers {
			if score, ok := metrics.StoredScore(a.Scores, name); ok {
				scores = append(scores, score)
				covered = append(covered, i)
			}
		}
		return r.sample(metrics.Scores(scores), covered, signature), len(covered) > 0 || len(r.answers) == 0
	case r.isFormer(name, m):
		return r.score(r.metric(name, 0), signature, func(c *metrics.Case) {
			c.Prediction.Label = cmp.Or(c.Prediction.Label, noLabel)
		}), true
	}
	return r.score(m, signature, func(*metrics.Case) {}), true
}

// noLabel is in no label set. So it counts as a miss but not as a false positive, as a failure did in format 1.
const noLabel = "\x00"

// rescored returns the sample under the reader's rules.
func (r *reader) rescored(name string, stored sample) sample {
	m := r.metric(name, r.cell.Depth)
	if m == nil {
		return stored
	}
	former := r.isFormer(name, m)
	isCut := func(a *folders.Answer) bool { return r.cut > 0 && len(a.Prediction.Ranking) > r.cut }
	if !former && (m.Kind != metrics.Ranking || !slices.ContainsFunc(r.answers, isCut)) {
		return stored
	}
	today := r.score(m, m.Signature, func(c *metrics.Case) { c.Prediction.Ranking = metrics.Submitted(c.Prediction.Ranking, r.cut) })
	today.changed = math.Abs(today.Value()-stored.Value()) > sameValue
	stored.former = former
	switch {
	case r.rules != asStored:
		return today
	case !today.changed:
		stored.parts[0].signatures = append(stored.parts[0].signatures, m.Signature)
	}
	return stored
}

// score makes a sample from the predictions, after a change to each.
func (r *reader) score(m *metrics.Metric, signature string, change func(*metrics.Case)) sample {
	sheet := metrics.NewSheet([]metrics.Metric{*m}, len(r.answers))
	c := new(metrics.Case)
	for i, a := range r.answers {
		*c = metrics.Case{Gold: a.Gold, Prediction: a.Prediction, Failed: a.Failed(), Checks: a.Scores}
		change(c)
		sheet.Score(i, *c)
	}
	values, covered := sheet.Sample(m.Name)
	s := r.sample(values, covered, signature)
	s.pooled = m.Pool != nil
	return s
}

// sample adds to the values of the covered items what it takes to check that they can be paired.
func (r *reader) sample(values metrics.Sample, covered []int, signature string) sample {
	p := part{cell: fmt.Sprintf("%q in %s", r.cell.Name(), r.run.Dir), signatures: []string{signature}, items: r.items}
	p.repeats, p.merged = []metrics.Sample{values}, r.cell.MergedDuplicates
	if len(covered) < len(r.items) {
		p.items = make([]item, len(covered))
		for k, i := range covered {
			p.items[k] = r.items[i]
		}
	}
	return sample{Sample: values, parts: []part{p}}
}
