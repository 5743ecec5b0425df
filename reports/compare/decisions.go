// Package compare answers two questions from stored results: whether one
// system is better than another, and which one to submit.
//
// Each answer is a plain value that can be printed as JSON, and has a table.
// The same results and options give the same bytes on any number of cores.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/paired"
	"github.com/claimgrid/claimgrid/results"
)

// A Run is one run of a results folder.
type Run struct {
	Dir     string // the folder, or DIR@N
	Summary *results.Summary
}

// Open reads the summary of a run, which is named as for results.Open.
func Open(name string) (*Run, error) {
	summary, err := results.ReadSummary(name)
	return &Run{filepath.Clean(name), summary}, err
}

// nameApart keeps scores of one name but of different rules apart.
func nameApart(runs []*Run) (warnings []string) {
	summaries := make([]*results.Summary, len(runs))
	for i, run := range runs {
		summaries[i] = run.Summary
	}
	return paired.NameApart(summaries...)
}

// Options are those that comparing and selecting share.
type Options struct {
	Definitions []metrics.Definition
	Only        []string // terms that choose the cells
	Test        metrics.Test
	Alpha       float64 // the level of the tests, after Holm's correction
}

// A Procedure says how the tests were made.
type Procedure struct {
	Test       string  `json:"test"` // "randomization" or "t"
	Resamples  int     `json:"resamples,omitempty"`
	Seed       int     `json:"seed"`
	Correction string  `json:"correction"`
	Alpha      float64 `json:"alpha"`
}

func (o Options) procedure() Procedure {
	if o.Test.Student {
		return Procedure{Test: "t", Seed: o.Test.Seed, Correction: "Holm", Alpha: o.Alpha}
	}
	return Procedure{"randomization", o.Test.Resamples, o.Test.Seed, "Holm", o.Alpha}
}

func (p Procedure) String() string {
	if p.Test == "t" {
		return "two-sided paired t-test"
	}
	return fmt.Sprintf("two-sided paired randomization test (%d resamples, seed %d)", p.Resamples, p.Seed)
}

// coarse warns of a family of tests in which no p-value could be small enough.
func (p Procedure) coarse(tests int) []string {
	if p.Test == "t" || float64(tests)/float64(p.Resamples+1) <= p.Alpha {
		return nil
	}
	return []string{fmt.Sprintf("%d resamples are too few for any of %d corrected p-values to reach %g: raise --resamples", p.Resamples, tests, p.Alpha)}
}

// An entrant is a cell, or the mean of one system's cells on several datasets.
type entrant struct {
	run     *Run
	cells   []*results.Cell
	name    string // tells it from the others on its items
	samples map[string]paired.Sample
}

func (e *entrant) cell() *results.Cell { return e.cells[0] }

func meanOf(members []*entrant) *entrant {
	mean := &entrant{run: members[0].run, name: members[0].name, samples: map[string]paired.Sample{}}
	for _, member := range members {
		mean.cells = append(mean.cells, member.cells...)
	}
	for metric := range members[0].samples {
		var samples []paired.Sample
		for _, member := range members {
			if sample, ok := member.samples[metric]; ok {
				samples = append(samples, sample)
			}
		}
		if len(samples) == len(members) {
			mean.samples[metric] = paired.Mean(samples...)
		}
	}
	return mean
}

// A group is entrants on the same items.
type group struct {
	dataset, split string
	entrants       []*entrant
}

func (g *group) name() string { return lists.JoinSome(" ", g.dataset, g.split) }

func (g *group) named(name string) *entrant {
	if i := slices.IndexFunc(g.entrants, func(e *entrant) bool { return e.name == name }); i >= 0 {
		return g.entrants[i]
	}
	return nil
}

// entrantsOf returns the cells that have scores.
func entrantsOf(runs ...*Run) (all []*entrant) {
	for _, run := range runs {
		for i := range run.Summary.Cells {
			if cell := &run.Summary.Cells[i]; len(cell.Metrics) > 0 {
				all = append(all, &entrant{run: run, cells: []*results.Cell{cell}, name: cell.Label()})
			}
		}
	}
	if len(runs) > 1 {
		for _, e := range all {
			e.name = e.run.Dir + ": " + e.name
		}
	}
	return all
}

// complete leaves out the cells that were not run to the end, whose scores are only lower bounds.
func complete(all []*entrant) (kept []*entrant, warnings []string) {
	for _, e := range all {
		if e.cell().Incomplete == "" {
			kept = append(kept, e)
		} else {
			warnings = append(warnings, fmt.Sprintf("%s in %s is left out, because it is incomplete: %s", e.cell().Name(), e.run.Dir, e.cell().Incomplete))
		}
	}
	return kept, warnings
}

func groupsOf(all []*entrant) (groups []*group) {
	for _, e := range all {
		cell := e.cell()
		i := slices.IndexFunc(groups, func(g *group) bool { return g.dataset == cell.Dataset && g.split == cell.Split })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{dataset: cell.Dataset, split: cell.Split})
		}
		groups[i].entrants = append(groups[i].entrants, e)
	}
	return groups
}

// metricsOf returns the entrants' metrics in the order of their tables, or those of them that are asked for.
func metricsOf(all []*entrant, asked []string) ([]string, error) {
	var stored, chosen []string
	for _, e := range all {
		for _, name := range e.run.Summary.Metrics {
			if _, ok := e.cell().Metrics[name]; ok {
				stored = lists.AppendNew(stored, name)
			}
		}
	}
	for _, name := range asked {
		i := slices.IndexFunc(stored, func(have string) bool { return strings.EqualFold(have, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fault.Inputf("the results hold no scores of that metric: %w", suggest.Unknown("metric", name, stored))
		}
		chosen = lists.AppendNew(chosen, stored[i])
	}
	if len(stored) == 0 {
		return nil, fault.Inputf("the results list no metric")
	} else if len(asked) == 0 {
		return stored, nil
	}
	return chosen, nil
}

// read gives the entrants their samples.
func read(ctx context.Context, all []*entrant, names []string, definitions []metrics.Definition, scoring paired.Scoring) error {
	return each(ctx, len(all), func(i int) (err error) {
		e := all[i]
		if e.samples, err = paired.Read(e.run.Dir, *e.cell(), names, definitions, scoring); err != nil {
			return err
		}
		for _, name := range names {
			stored := e.cell().Metrics[name].N > 0
			if _, rebuilt := e.samples[name]; stored && !rebuilt {
				return fault.Inputf("%s: %s: the items have no scores for %s, and this program does not define it: choose other metrics", e.run.Dir, e.cell().Name(), name)
			}
		}
		return nil
	})
}

// each calls do on every processor, and returns the error of the lowest index.
func each(ctx context.Context, n int, do func(i int) error) error {
	errs := make([]error, n)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		workers.Go(func() error {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = do(i)
			}
			return nil
		})
	}
	return cmp.Or(workers.Wait(), cmp.Or(errs...))
}

// preparations names the splits that are not as they were released.
func preparations(all []*entrant) (warnings []string) {
	for _, e := range all {
		if cell := e.cell(); cell.Prepared != "" {
			warnings = lists.AppendNew(warnings, fmt.Sprintf("%s %s in %s is %s data, not the split as released", cmp.Or(cell.Family, cell.Dataset), cell.Split, e.run.Dir, cell.Prepared))
		}
	}
	return warnings
}

// scoreWarnings names the scores that say little, and those that are not the summary's.
func scoreWarnings(all []*entrant, names []string) (warnings []string) {
	for _, metric := range names {
		for _, e := range all {
			cell := e.cell()
			if reason := cell.Metrics[metric].Blind; reason != "" {
				warnings = lists.AppendNew(warnings, metrics.BlindWarning(metric, cell.Dataset, reason))
			}
			if depth := cell.Metrics[metric].Depth; depth > 0 {
				warnings = lists.AppendNew(warnings, fmt.Sprintf("%s in %s: some cells are %s", metric, e.run.Dir, metrics.DepthWarning(depth)))
			}
			if !e.samples[metric].Changed {
				continue
			}
			var rules []string
			if cell.Depth > 0 {
				rules = append(rules, fmt.Sprintf("only the first %d documents can be submitted", cell.Depth))
			}
			if cell.Failed > 0 && e.run.Summary.Format == 1 {
				rules = append(rules, "a failure counts as the wrong label")
			}
			warnings = lists.AppendNew(warnings, lists.JoinSome(": ",
				fmt.Sprintf("%s is scored anew here, and differs from the tables of %s", metric, e.run.Dir), strings.Join(rules, ", and ")))
		}
	}
	return warnings
}

// limitWarnings names the runs that were cut by --limit, or hold a part of their grid.
func limitWarnings(runs ...*Run) (warnings []string) {
	for _, run := range runs {
		if limit := run.Summary.Limit; limit > 0 {
			warnings = append(warnings, fmt.Sprintf("%s was cut by --limit %d: only the first %[2]d items of each split were run", run.Dir, limit))
		}
		if shard := run.Summary.Shard; shard != nil {
			warnings = append(warnings, fmt.Sprintf("%s is shard %d of %d, so it lacks some cells: merge the shards first", run.Dir, shard.Index, shard.Count))
		}
	}
	return warnings
}
