package reports

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/paired"
	"github.com/claimgrid/claimgrid/results"
)

// level is the chance of any false mark among the tests of one dataset, split and metric.
const level = 0.05

// tests is what the paired tests found.
type tests struct {
	marks map[score]string
	notes []string
}

// A trial tests one cell against its reference, on every metric.
type trial struct {
	cell, reference *results.Cell
	group           int
	differences     map[string]metrics.Difference
	err             error
}

// test marks the scores that differ from their references'. Cells that cannot be
// paired go without marks, and a warning says why.
func (v *view) test(dir string) {
	trials := v.trials()
	v.run(dir, slices.Clone(trials))

	v.tests.marks = map[score]string{}
	var references []string
	var failed []*trial
	families := map[int][]*trial{}
	for _, t := range trials {
		if t.err != nil {
			failed = append(failed, t)
		}
		if len(t.differences) > 0 {
			references, families[t.group] = lists.AppendNew(references, v.label(*t.reference)), append(families[t.group], t)
		}
	}
	for _, family := range families {
		for _, metric := range v.metrics {
			v.mark(family, metric)
		}
	}
	if references != nil {
		against := references[0]
		if len(references) > 1 {
			against = fmt.Sprintf("the most similar system with %v", v.against)
		}
		finding := markAbove + " or " + markBelow + " marks a score above or below"
		if len(v.tests.marks) == 0 {
			finding = "No score differs significantly from"
		}
		v.tests.notes = []string{fmt.Sprintf("%s that of %s at p ≤ %g (paired randomization test, Holm-corrected within each dataset, split and metric).",
			finding, against, level)}
	}
	if failed != nil {
		note := "Not tested, since their items cannot be paired: %d of %d cells."
		if slices.ContainsFunc(failed, func(t *trial) bool { return len(t.differences) > 0 }) {
			note = "Not tested on every metric, since some scores cannot be paired: %d of %d cells."
		}
		v.tests.notes = append(v.tests.notes, fmt.Sprintf(note, len(failed), len(trials)))
		v.warnings = append(v.warnings, fmt.Sprintf("%s no significance marks: %v", english.Plural(len(failed), "cell has", "cells have"), failed[0].err))
	}
}

// mark corrects one metric's p-values together.
func (v *view) mark(family []*trial, metric string) {
	var tested []*trial
	var ps []float64
	for _, t := range family {
		if d, ok := t.differences[metric]; ok {
			tested, ps = append(tested, t), append(ps, d.P)
		}
	}
	for i, p := range metrics.Holm(ps) {
		if t := tested[i]; p <= level && t.differences[metric].Value > 0 {
			v.tests.marks[score{t.cell, metric}] = markAbove
		} else if p <= level {
			v.tests.marks[score{t.cell, metric}] = markBelow
		}
	}
}

// trials pairs each complete cell with the most similar of its group's references.
// Those are the cells that "against" matches, or else the config's first system.
func (v *view) trials() []*trial {
	first := slices.IndexFunc(v.cells, func(c *results.Cell) bool { return !c.Baseline })
	if v.untested || first < 0 {
		return nil
	}
	isReference := func(c *results.Cell) bool {
		if parts := v.averaged[c]; parts != nil {
			c = parts[0]
		}
		return len(v.against) > 0 && v.against.Matches(c) || len(v.against) == 0 && c.Label() == v.cells[first].Label()
	}
	var trials []*trial
	for i, g := range v.withMeans {
		references := slices.DeleteFunc(slices.Clone(g.cells), func(c *results.Cell) bool { return !isReference(c) })
		for _, cell := range g.cells {
			if len(references) == 0 || slices.Contains(references, cell) || !isScored(cell) || incomplete(cell) {
				continue
			}
			reference := slices.MaxFunc(references, func(a, b *results.Cell) int {
				return cmp.Compare(paired.Likeness(cell, a), paired.Likeness(cell, b))
			})
			if !incomplete(reference) {
				trials = append(trials, &trial{cell: cell, reference: reference, group: i})
			}
		}
	}
	return trials
}

// A sampler reads a cell's samples when it is first called.
type sampler func() (map[string]paired.Sample, error)

// run reads each cell once. Trials go system by system, and only those still to
// come hold a cell's sampler, so memory is that of the references and a few systems.
func (v *view) run(dir string, trials []*trial) {
	slices.SortStableFunc(trials, func(a, b *trial) int {
		return cmp.Or(strings.Compare(a.cell.Split, b.cell.Split), strings.Compare(a.cell.Label(), b.cell.Label()))
	})
	samplers := map[*results.Cell]sampler{}
	var samplerOf func(*results.Cell) sampler
	samplerOf = func(cell *results.Cell) sampler {
		if samplers[cell] != nil {
			return samplers[cell]
		}
		var parts []sampler
		for _, part := range v.averaged[cell] {
			parts = append(parts, samplerOf(part))
		}
		samplers[cell] = sync.OnceValues(func() (map[string]paired.Sample, error) {
			if parts != nil {
				return meanSamples(parts, v.metrics)
			}
			return paired.Read(dir, *cell, v.metrics, nil, paired.AsStored)
		})
		return samplers[cell]
	}
	pairs := make([][2]sampler, len(trials))
	for i, t := range trials {
		pairs[i] = [2]sampler{samplerOf(t.cell), samplerOf(t.reference)}
	}
	clear(samplers)

	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range trials {
		pair := pairs[i]
		pairs[i] = [2]sampler{}
		workers.Go(func() error {
			t.differences, t.err = differences(pair, v.metrics, metrics.Test{Seed: v.summary.Seed})
			return nil
		})
	}
	_ = workers.Wait() // each trial keeps its own error
}

func meanSamples(parts []sampler, names []string) (map[string]paired.Sample, error) {
	byMetric := map[string][]paired.Sample{}
	for _, part := range parts {
		samples, err := part()
		if err != nil {
			return nil, err
		}
		for metric, sample := range samples {
			byMetric[metric] = append(byMetric[metric], sample)
		}
	}
	means := map[string]paired.Sample{}
	for _, metric := range names {
		if len(byMetric[metric]) == len(parts) {
			means[metric] = paired.Mean(byMetric[metric]...)
		}
	}
	return means, nil
}

// differences returns those of the metrics that pair, and the first reason why another does not.
func differences(pair [2]sampler, names []string, test metrics.Test) (map[string]metrics.Difference, error) {
	own, err := pair[0]()
	if err != nil {
		return nil, err
	}
	reference, err := pair[1]()
	if err != nil {
		return nil, err
	}
	found := map[string]metrics.Difference{}
	var refusal error
	for _, metric := range names {
		a, b := own[metric], reference[metric]
		if a.Len() == 0 || b.Len() == 0 {
			continue
		}
		difference, err := paired.Compare(a, b, test)
		if err == nil {
			found[metric] = difference
		}
		refusal = cmp.Or(refusal, err)
	}
	return found, refusal
}
