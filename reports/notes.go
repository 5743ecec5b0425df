package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

const (
	intervalNote   = "Brackets hold 95% bootstrap intervals."
	sharedCostNote = "An output's cost includes the calls that it shares with others."
	unpricedNote   = "A cost is unknown where a model has no price in the config."
	partsNote      = "The parts of a failed answer that are usable, such as its ranking, keep their scores."
	incompleteNote = "some items were not tried and score zero, so the scores are lower bounds."
)

// notes explains what a table of scores shows, and nothing that it does not.
func (v *view) notes(st style) []string {
	statuses := map[string]int{}
	var baselines []string
	for _, cell := range v.cells {
		for status, n := range cell.Statuses {
			statuses[status] += n
		}
		if cell.Baseline {
			baselines = lists.AppendNew(baselines, cell.System)
		}
	}
	var notes []string
	note := func(applies bool, texts ...string) {
		if applies {
			notes = append(notes, texts...)
		}
	}
	scored := v.hasEstimate(func(e metrics.Estimate) bool { return e.N > 0 })
	note(scored, v.scaleNote()...)
	note(scored && st.intervals, intervalNote)
	note(st.intervals, cautionNotes(v.estimates(v.cells))...)
	note(!st.intervals, v.doubts()...)
	note(true, v.tests.notes...)
	note(len(v.averaged) > 0, meansNote)
	note(scored && v.hasSeeds(), seedsNote)
	note(baselines != nil, "Trivial baselines: "+strings.Join(baselines, ", ")+".")
	note(len(v.summary.Published) > 0, modelsNote(v.cells)...)
	if st.listing {
		note(v.hasEstimate(hasFolds), "A score pools the items of all folds. By fold: the folds' mean ± their standard deviation.")
		note(v.hasEstimate(hasWideTies), "Ties: the scores that other orders of equally ranked documents would give.")
		note(v.hasEstimate(func(e metrics.Estimate) bool { return e.N == 0 }), "A dash stands where there is no gold to score against, or the system gives no such answer.")
		note(v.has(sharesCost), sharedCostNote)
		note(v.has(isPaid) && v.has(lacksPrice), unpricedNote)
		note(v.has(hasUnscored), "Of the items that were run, n have gold and are scored.")
		note(v.has(hasFailures), lists.JoinSome(": ", "Failed items score zero and stay in n", causes(statuses))+".")
		note(v.has(incomplete), "Incomplete: "+incompleteNote)
	} else {
		note(v.hasEstimate(hasFolds), "A score pools the items of all folds.")
		note(true, v.troubleNotes()...)
		note(true, v.sizesNote())
	}
	note(v.has(hasFailures) && len(tasks.MetricKinds(datasets.Task(v.summary.Task))) > 1, partsNote)
	return append(notes, v.commonNotes()...)
}

func (v *view) scaleNote() []string {
	if v.scale == 1 {
		return nil
	}
	return []string{fmt.Sprintf("Scores are multiplied by %g.", v.scale)}
}

// troubleNotes explains the marks that troubles sets.
func (v *view) troubleNotes() []string {
	var notes []string
	if v.has(func(c *results.Cell) bool { return hasFailures(c) && !incomplete(c) }) {
		notes = append(notes, markFailures+" Some items failed, and score zero.")
	}
	if v.has(incomplete) {
		notes = append(notes, markIncomplete+" Incomplete: "+incompleteNote)
	}
	return notes
}

// sizesNote gives the denominators of a table that has no column for them.
func (v *view) sizesNote() string {
	scored := slices.DeleteFunc(slices.Clone(v.groups), func(g group) bool { return !slices.ContainsFunc(g.cells, isScored) })
	names, _ := shortNames(scored)
	sizes := make([]string, len(scored))
	for i, g := range scored {
		most := slices.MaxFunc(g.cells, func(a, b *results.Cell) int { return cmp.Compare(a.N, b.N) })
		sizes[i] = fmt.Sprint(names[i], " ", most.N)
	}
	return "Items scored: " + strings.Join(sizes, "; ") + "."
}

// commonNotes is what every table and plot must say of the items and cells behind it.
func (v *view) commonNotes() []string {
	var kinds []string
	notes := slices.Concat(blindNotes(v.cells, v.metrics...), v.depthNotes(), v.outdatedNotes())
	sets := map[string][]string{}
	for _, cell := range v.cells {
		if cell.Prepared != "" {
			kinds = lists.AppendNew(kinds, cell.Prepared)
			sets[cell.Prepared] = lists.AppendNew(sets[cell.Prepared], cmp.Or(cell.Family, cell.Dataset)+" "+cell.Split)
		}
	}
	for _, kind := range kinds {
		notes = append(notes, fmt.Sprintf("Scored on %s data, not on the split as released: %s.", kind, strings.Join(sets[kind], ", ")))
	}
	if all := len(v.summary.Cells); len(v.cells) < all {
		notes = append(notes, fmt.Sprintf("Only %v: %d of %d cells.", v.only, len(v.cells), all))
	}
	if shard := v.summary.Shard; shard != nil {
		notes = append(notes, fmt.Sprintf("Shard %d of %d: the other cells are in the other shards.", shard.Index, shard.Count))
	}
	return append(notes, v.limitNote()...)
}

// depthNotes names the metrics whose cutoff is deeper than the rankings of some cell.
func (v *view) depthNotes() (notes []string) {
	short := map[int][]string{}
	for _, metric := range v.metrics {
		for _, cell := range v.cells {
			if depth := cell.Metrics[metric].Depth; depth > 0 {
				short[depth] = lists.AppendNew(short[depth], metric)
			}
		}
	}
	for _, depth := range slices.Sorted(maps.Keys(short)) {
		notes = append(notes, fmt.Sprintf("%s with depth=%d: %s.", strings.Join(short[depth], ", "), depth, metrics.DepthWarning(depth)))
	}
	return notes
}

// limitNote is what every table and plot of a run cut by --limit says.
func (v *view) limitNote() []string {
	switch v.limit {
	case 0:
		return nil
	case 1:
		return []string{"Cut by --limit 1: only the first item of each split was run."}
	}
	return []string{fmt.Sprintf("Cut by --limit %d: only the first %[1]d items of each split were run.", v.limit)}
}

// interval writes an estimate's, with a mark if it is not to be relied on.
func (v *view) interval(e metrics.Estimate) string {
	text := "[" + v.bound(e.CI95[0]) + ", " + v.bound(e.CI95[1]) + "]"
	if e.Caution != "" {
		text += markUnreliable
	}
	return text
}

// cautionNotes explains the mark on the intervals of some estimates.
func cautionNotes(estimates []metrics.Estimate) []string {
	if reasons := cautions(estimates); reasons != "" {
		return []string{"An interval with a question mark is likely too narrow: " + reasons + "."}
	}
	return nil
}

func cautions(estimates []metrics.Estimate) string {
	var reasons []string
	for _, e := range estimates {
		reasons = lists.AppendNew(reasons, e.Caution)
	}
	slices.Sort(reasons)
	return lists.JoinSome(", or ", reasons...)
}

// estimates returns those of some cells on the metrics shown.
func (v *view) estimates(cells []*results.Cell) []metrics.Estimate {
	var all []metrics.Estimate
	for _, cell := range cells {
		for _, metric := range v.metrics {
			all = append(all, cell.Metrics[metric])
		}
	}
	return all
}

// doubts says on which splits intervals are unreliable, for where no mark can.
func (v *view) doubts() []string {
	var affected []group
	var all []metrics.Estimate
	for _, g := range v.groups {
		own := v.estimates(slices.DeleteFunc(slices.Clone(g.cells), func(c *results.Cell) bool { return c.Baseline }))
		if cautions(own) != "" {
			affected, all = append(affected, g), append(all, own...)
		}
	}
	if affected == nil {
		return nil
	}
	where := ""
	if names, _ := shortNames(affected); len(affected) < len(v.groups) {
		where = " for " + strings.Join(names, "; ")
	}
	return []string{"Intervals" + where + " may be too narrow: " + cautions(all) + "."}
}

// remarks gives each metric's signatures, then what the cells warn of.
func (v *view) remarks() []string {
	var remarks []string
	for _, metric := range v.metrics {
		for _, cell := range v.cells {
			if signature := cell.Metrics[metric].Signature; signature != "" {
				remarks = lists.AppendNew(remarks, "Signature of "+metric+": "+signature)
			}
		}
	}
	for _, g := range v.groups {
		var messages []string
		raisedBy := map[string][]string{}
		for _, cell := range g.cells {
			for _, message := range append([]string{cell.Incomplete}, cell.Warnings...) {
				if message != "" {
					messages, raisedBy[message] = lists.AppendNew(messages, message), append(raisedBy[message], v.label(*cell))
				}
			}
		}
		for _, message := range messages {
			place := g.name()
			if len(raisedBy[message]) < len(g.cells) {
				place = lists.JoinSome(", ", place, strings.Join(raisedBy[message], "; "))
			}
			remarks = append(remarks, lists.JoinSome(" for ", "Warning", place)+": "+message)
		}
	}
	return remarks
}
