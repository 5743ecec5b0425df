package metrics

import (
	"fmt"
	"slices"
	"strings"
)

// A Summary holds the values of a sheet's metrics.
type Summary struct {
	Estimates map[string]Estimate // by metric name; one that covers no item is left out
	N         int                 // the items that any metric covers
	Warnings  []string
}

// Summarize computes each metric with its 95% interval. An interval depends
// only on the seed, the number of resamples and that metric's own items. With
// no resamples both its ends are the value.
func (s *Sheet) Summarize(seed, resamples int) Summary {
	summary := Summary{Estimates: map[string]Estimate{}}
	items := s.items()
	for _, i := range items {
		if s.covers(i) {
			summary.N++
		}
	}
	var notes notes
	var samples []*sample
	for k := range s.columns {
		c := &s.columns[k]
		if c.ReadsProbabilities && !slices.Contains(s.hasProbabilities, true) {
			notes.add(c.Name, "left out, because no answer has probabilities")
		} else if sample := c.sample(items); len(sample.items) > 0 {
			samples = append(samples, sample)
		} else {
			notes.add(c.Name, "left out, because no item has the gold that it needs")
		}
	}
	resample(samples, seed, resamples)
	for _, sample := range samples {
		sums := sample.sums()
		value := sample.value(sums, len(sample.items))
		summary.Estimates[sample.Name] = Estimate{
			Value: value, N: len(sample.items), CI95: sample.interval(value),
			Signature: sample.Signature, Ties: sample.tieRange(), Caution: sample.caution(sums), Blind: sample.blindness(),
			Depth: sample.shortDepth,
		}
		sample.noteCaveats(&notes, sums)
	}
	summary.Warnings = append(s.idWarnings(), notes.lines()...)
	return summary
}

// covers reports whether any metric covers item i.
func (s *Sheet) covers(i int) bool {
	for k := range s.columns {
		if s.columns[k].covered[i] {
			return true
		}
	}
	return false
}

// idWarnings catches ids that were cut short or come from another corpus,
// which would otherwise pass for a system that scores 0.
func (s *Sheet) idWarnings() []string {
	switch {
	case !s.ranks, slices.Contains(s.outcomes, judgedRetrieved):
		return nil
	case slices.ContainsFunc(s.columns, func(c column) bool { return c.idsAgree != nil && c.idsAgree() }):
		return nil
	case slices.Contains(s.outcomes, nothingJudgedRetrieved):
		return []string{"the run and the judgments share no document id for any query: check that both spell ids the same way"}
	case slices.Contains(s.outcomes, nothingRetrieved):
		return []string{"the run has no document for any judged query: check that the run and the judgments spell query ids the same way"}
	}
	return nil
}

// A sample is a column cut down to the items that it covers.
type sample struct {
	*column
	stratum
	items      []int
	replicates []float64 // the value in each resample
}

func (c *column) sample(among []int) *sample {
	items := among
	if isLeftOut := func(i int) bool { return !c.covered[i] }; slices.ContainsFunc(among, isLeftOut) {
		items = slices.DeleteFunc(slices.Clone(among), isLeftOut)
	}
	s := &sample{column: c, stratum: stratum{pool: c.Pool}, items: items}
	if c.Pool == nil {
		s.scores = pick(c.itemScores, items)
		return s
	}
	rows := pick(c.itemRows, items)
	if c.Pool.rank != nil {
		s.pool = new(*c.Pool)
		rows, s.pool.Width = c.Pool.rank(rows)
	}
	s.kinds, s.kindOf = distinct(rows)
	return s
}

func pick[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for k, i := range places {
		picked[k] = all[i]
	}
	return picked
}

// blindness says why the metric cannot see enough of the sample's references, or returns "".
func (s *sample) blindness() string {
	if s.blindSpot == nil {
		return ""
	}
	hidden := 0
	for _, i := range s.items {
		if s.hidden[i] {
			hidden++
		}
	}
	if !hidesEnough(hidden, s.len()) {
		return ""
	}
	return s.blindSpot.reason
}

func (s *sample) tieRange() *[2]float64 {
	if s.ties == nil {
		return nil
	}
	var low, high float64
	for _, i := range s.items {
		low += s.ties[i][0]
		high += s.ties[i][1]
	}
	if low == high {
		return nil
	}
	n := float64(len(s.items))
	return &[2]float64{low / n, high / n}
}

func (s *sample) noteCaveats(notes *notes, sums []float64) {
	var reasons []string
	counts := map[string]int{}
	for _, i := range s.items {
		if reason := s.caveats[i]; reason != "" {
			counts[reason]++
			if counts[reason] == 1 {
				reasons = append(reasons, reason)
			}
		}
	}
	for _, reason := range reasons {
		notes.add(s.Name, fmt.Sprintf("in %d of %d items %s", counts[reason], len(s.items), reason))
	}
	if s.shortDepth > 0 {
		notes.add(s.Name, DepthWarning(s.shortDepth))
	}
	if s.Pool != nil && s.Pool.Caveat != nil {
		if reason := s.Pool.Caveat(sums); reason != "" {
			notes.add(s.Name, reason)
		}
	}
}

// notes merges the warnings that several metrics have in common.
type notes []note

type note struct {
	text    string
	metrics []string
}

func (n *notes) add(metric, text string) {
	if i := slices.IndexFunc(*n, func(other note) bool { return other.text == text }); i >= 0 {
		(*n)[i].metrics = append((*n)[i].metrics, metric)
	} else {
		*n = append(*n, note{text, []string{metric}})
	}
}

func (n notes) lines() []string {
	var lines []string
	for _, note := range n {
		lines = append(lines, strings.Join(note.metrics, ", ")+": "+note.text)
	}
	return lines
}
