// Package paired rebuilds, from stored results, the samples that paired tests
// need. It refuses to pair cells unless they were scored on the same items,
// against the same gold and by the same metric.
package paired

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/folders"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// A Sample is one cell's results on one metric, or the mean of several cells'.
// It holds a few numbers for each item, and no text but ids.
type Sample struct {
	metrics.Sample
	parts []part
}

// A part says what one cell was scored on.
type part struct {
	cell, signature string
	items           []item // by id
}

type item struct {
	id   string
	gold [3]uint64 // hashes of its text, label and judgments; 0 for what it lacks
}

// Read returns a cell's samples by metric, for those of the names that the cell
// has. Pooled metrics are recomputed from the predictions, which takes their
// definitions; nil stands for the built-in ones. One that has none is left out.
func Read(dir string, cell results.Cell, names []string, definitions []metrics.Definition) (map[string]Sample, error) {
	if definitions == nil {
		definitions = metrics.Builtins()
	}
	var means []string
	var pooled []metrics.Metric
	for _, name := range names {
		if _, ok := cell.Metrics[name]; !ok {
			continue
		}
		parsed, err := metrics.Parse(definitions, []string{name}, metrics.Options{Labels: cell.Labels, Language: cell.Language})
		if err == nil && parsed[0].Pool != nil {
			pooled = append(pooled, parsed[0])
		} else {
			means = append(means, name)
		}
	}
	samples := map[string]Sample{}
	if len(means)+len(pooled) == 0 {
		return samples, nil
	}
	outcomes, err := folders.ReadAnswers(dir, cell.ID, len(pooled) > 0)
	if err != nil {
		return nil, err
	}
	// In order of id, two files that list the items differently still pair.
	slices.SortStableFunc(outcomes, func(a, b folders.Answer) int { return cmp.Compare(a.ID, b.ID) })
	items := make([]item, len(outcomes))
	sheet := metrics.NewSheet(pooled, len(outcomes))
	for i, o := range outcomes {
		items[i] = item{o.ID, fingerprint(o.Gold)}
		sheet.Score(i, metrics.Case{Gold: o.Gold, Prediction: o.Prediction, Failed: o.Failed(), Checks: o.Scores})
	}

	add := func(name string, sample metrics.Sample, covered []int) {
		p := part{cell: fmt.Sprintf("%q in %s", cell.Name(), dir), signature: cell.Metrics[name].Signature, items: items}
		if len(covered) < len(items) {
			p.items = make([]item, len(covered))
			for k, i := range covered {
				p.items[k] = items[i]
			}
		}
		samples[name] = Sample{sample, []part{p}}
	}
	for _, m := range pooled {
		sample, covered := sheet.Sample(m.Name)
		add(m.Name, sample, covered)
	}
	for _, name := range means {
		if scores, covered := scoresOf(outcomes, name); len(covered) > 0 || len(outcomes) == 0 {
			add(name, metrics.Scores(scores), covered)
		}
	}
	for _, name := range names {
		if s, ok := samples[name]; ok && (s.Len() != cell.Metrics[name].N || math.Abs(s.Value()-cell.Metrics[name].Value) > 1e-9) {
			return nil, fault.Inputf("%s: %s: the stored items give %s %.6g over %d items, but the summary has %.6g over %d: run it again",
				dir, cell.Name(), name, s.Value(), s.Len(), cell.Metrics[name].Value, cell.Metrics[name].N)
		}
	}
	return samples, nil
}

func scoresOf(outcomes []folders.Answer, metric string) (scores []float64, covered []int) {
	for i, o := range outcomes {
		if score, ok := o.Scores[metric]; ok {
			scores, covered = append(scores, score), append(covered, i)
		}
	}
	return scores, covered
}

var hashSeed = maphash.MakeSeed()

func fingerprint(gold answers.Gold) (hashes [3]uint64) {
	for k, text := range []string{gold.Text, gold.Label} {
		if text != "" {
			hashes[k] = maphash.String(hashSeed, text)
		}
	}
	for id, grade := range gold.Relevance {
		hashes[2] += maphash.String(hashSeed, id) * uint64(2*grade+1)
	}
	return hashes
}

// Mean returns the sample of the unweighted mean of several cells, such as one
// system's on each language. Means pair if their cells do, in the order given.
func Mean(samples ...Sample) Sample {
	var mean Sample
	for _, s := range samples {
		mean.Sample, mean.parts = metrics.Average(mean.Sample, s.Sample), append(mean.parts, s.parts...)
	}
	return mean
}

// Compare returns a minus b, or the reason why they cannot be paired.
func Compare(a, b Sample, test metrics.Test) (metrics.Difference, error) {
	if err := Check(a, b); err != nil {
		return metrics.Difference{}, err
	}
	return test.Compare(a.Sample, b.Sample)
}

// Check returns the reason why two samples cannot be paired, if there is one.
func Check(a, b Sample) error {
	if len(a.parts) != len(b.parts) {
		return fault.Inputf("a mean over %d datasets cannot be paired with one over %d", len(a.parts), len(b.parts))
	}
	for k, first := range a.parts {
		if reason := first.mismatch(b.parts[k]); reason != "" {
			return fault.Inputf("%s cannot be paired with %s: %s", first.cell, b.parts[k].cell, reason)
		}
	}
	return nil
}

func (p part) mismatch(other part) string {
	for i := range max(len(p.items), len(other.items)) {
		const format = "they are on different items (%d and %d), and only the %s has item %q"
		switch {
		case i == len(other.items) || i < len(p.items) && p.items[i].id < other.items[i].id:
			return fmt.Sprintf(format, len(p.items), len(other.items), "first", p.items[i].id)
		case i == len(p.items) || p.items[i].id != other.items[i].id:
			return fmt.Sprintf(format, len(p.items), len(other.items), "second", other.items[i].id)
		}
	}
	var differing []string
	for i, it := range p.items {
		if !it.agrees(other.items[i]) {
			differing = append(differing, it.id)
		}
	}
	switch {
	case differing != nil:
		return fmt.Sprintf("their gold differs in %d of %d items, such as item %q", len(differing), len(p.items), differing[0])
	case p.signature != other.signature:
		return fmt.Sprintf("they were scored differently, by %s and by %s", p.signature, other.signature)
	}
	return ""
}

// agrees compares the parts of the gold that both items have, so that a run on
// the task's file pairs with one scored against its judgments alone.
func (it item) agrees(other item) bool {
	for k, hash := range it.gold {
		if hash != 0 && other.gold[k] != 0 && hash != other.gold[k] {
			return false
		}
	}
	return true
}
