package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/paired"
	"github.com/claimgrid/claimgrid/results"
)

// CompareOptions say which cells to compare. By default each is compared with
// a baseline on its items.
type CompareOptions struct {
	Options
	Metrics []string // if empty, all

	Against  []string // terms that choose the baseline; if empty, that of the first run's tables
	AllPairs bool     // compare every two cells on the same items
	ByName   bool     // compare each cell of the later runs with its namesake in the first
}

// A Comparison is the paired tests between cells.
type Comparison struct {
	Procedure
	Contrasts []Contrast `json:"comparisons"`
	Warnings  []string   `json:"warnings,omitempty"`
}

// A Contrast is one system against another on one metric.
type Contrast struct {
	Dataset string `json:"dataset"`
	Split   string `json:"split"`
	Mean    bool   `json:"mean,omitempty"` // the unweighted mean over the dataset's languages
	Metric  string `json:"metric"`

	System     Side               `json:"system"`
	Against    Side               `json:"against"`
	Difference metrics.Difference `json:"difference"`

	// HolmP is corrected for all the contrasts of the same dataset, split and metric.
	HolmP       float64 `json:"p_holm"`
	Significant bool    `json:"significant"`

	Settings []Setting `json:"settings"` // those that differ
	Caution  string    `json:"caution,omitempty"`
	Blind    string    `json:"blind,omitempty"` // why the metric says little here
}

// A Side is one of the two systems of a contrast.
type Side struct {
	Name   string   `json:"name"`
	Folder string   `json:"folder"`
	Cells  []string `json:"cells"` // their ids; several for a mean
	Value  float64  `json:"value"`
	Failed int      `json:"failed"`
}

// A pair is two entrants to be compared.
type pair struct{ system, against *entrant }

// A bout is the pairs on one set of items, whose tests are corrected together.
type bout struct {
	dataset, split string
	mean           bool
	pairs          []pair
}

// Compare tests the cells of one run or of several against each other.
func Compare(ctx context.Context, runs []*Run, options CompareOptions) (*Comparison, error) {
	renamed := nameApart(runs)
	all := entrantsOf(runs...)
	for _, run := range runs {
		if !slices.ContainsFunc(all, func(e *entrant) bool { return e.run == run }) {
			return nil, fault.Inputf("%s has no scores to compare: its splits have no gold", run.Dir)
		}
	}
	all, baselines, err := chooseEntrants(all, options)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Procedure: options.procedure()}
	all, c.Warnings = complete(all)
	if len(all) < 2 {
		return nil, fault.Inputf("%s", lists.JoinSome("\n", append(c.Warnings, "there are no two complete cells to compare: name a second folder, or choose more cells")...))
	}
	names, err := metricsOf(all, options.Metrics)
	if err != nil {
		return nil, err
	}
	if err := read(ctx, all, names, options.Definitions, paired.AsToday); err != nil {
		return nil, err
	}
	groups, left, err := gather(groupsOf(all), runs[0], baselines, names)
	if err != nil {
		return nil, err
	}
	c.Warnings = slices.Concat(c.Warnings, left, renamed, scoreWarnings(all, names), preparations(all), limitWarnings(runs...), changes(runs))
	bouts, err := c.boutsOf(groups, runs[0], baselines, names, options)
	if err != nil {
		return nil, err
	}
	for _, b := range append(bouts, means(groups, bouts)...) {
		for _, metric := range names {
			if err := c.test(ctx, b, metric, options.Test); err != nil {
				return nil, err
			}
		}
	}
	if c.Contrasts == nil {
		return nil, fault.Inputf("%s", lists.JoinSome("\n", append(c.Warnings, "no two of the cells share a dataset, a split and a metric, so there is nothing to compare")...))
	}
	return c, nil
}

// boutsOf returns the pairs of each group that has any.
func (c *Comparison) boutsOf(groups []*group, first *Run, baselines []*entrant, names []string, options CompareOptions) ([]bout, error) {
	across, err := variantPairs(groups, names, options.AllPairs)
	var bouts []bout
	for _, g := range groups {
		pairs := c.pairsOf(g, first, baselines, options)
		if !options.ByName {
			pairs = append(pairs, across[g]...)
		}
		if pairs != nil {
			bouts = append(bouts, bout{dataset: g.dataset, split: g.split, pairs: pairs})
		}
	}
	return bouts, err
}

// chooseEntrants applies the options' terms. It keeps a named baseline even if Only would not.
func chooseEntrants(all []*entrant, options CompareOptions) (chosen, baselines []*entrant, err error) {
	wanted, err := matching(all, options.Only)
	if err != nil {
		return nil, nil, fault.Inputf("--only: %w", err)
	}
	if len(options.Against) > 0 {
		if baselines, err = matching(all, options.Against); err != nil {
			return nil, nil, fault.Inputf("--against: %w", err)
		}
	}
	// Only the earliest run that has a baseline gives it. Its namesakes in later runs are like any cell.
	for i, e := range baselines {
		if e.run != baselines[0].run {
			baselines = baselines[:i]
			break
		}
	}
	chosen = slices.DeleteFunc(all, func(e *entrant) bool { return !slices.Contains(wanted, e) && !slices.Contains(baselines, e) })
	return chosen, baselines, nil
}

// gather returns the groups that have a cell to compare with. Any other, such as
// the files scored against "dev.csv", joins the first of them that has its items.
func gather(groups []*group, first *Run, baselines []*entrant, names []string) (hosts []*group, warnings []string, err error) {
	var guests []*group
	for _, g := range groups {
		if slices.ContainsFunc(g.entrants, func(e *entrant) bool { return baselines == nil && e.run == first || slices.Contains(baselines, e) }) {
			hosts = append(hosts, g)
		} else {
			guests = append(guests, g)
		}
	}
	if hosts == nil {
		return nil, nil, fault.Inputf("no complete cell is left to compare the others with: name one with --against")
	}
	refusals := map[*Run]error{}
	for _, guest := range guests {
		e := guest.entrants[0]
		i := slices.IndexFunc(hosts, func(host *group) bool { return pairable(e, host.entrants[0], names) == nil })
		if i < 0 {
			warnings = append(warnings, fmt.Sprintf("%s in %s is left out: no cell to compare it with has its items and gold", guest.name(), e.run.Dir))
			near := max(0, slices.IndexFunc(hosts, func(host *group) bool { return host.entrants[0].cell().N == e.cell().N }))
			refusals[e.run] = cmp.Or(refusals[e.run], pairable(e, hosts[near].entrants[0], names))
			continue
		}
		for _, e := range guest.entrants {
			if slices.ContainsFunc(hosts[i].entrants, func(other *entrant) bool { return other.run == e.run && other.cell().Dataset != guest.dataset }) {
				e.name += " on " + cmp.Or(e.cell().Family, guest.dataset)
			} else if hosts[i].named(e.name) != nil {
				e.name += " on " + guest.split
			}
		}
		hosts[i].entrants = append(hosts[i].entrants, guest.entrants...)
	}
	// A folder that was named and has no part in the comparison is a mistake, and no mere warning.
	for _, guest := range guests {
		run := guest.entrants[0].run
		inRun := func(e *entrant) bool { return e.run == run }
		if !slices.ContainsFunc(hosts, func(host *group) bool { return slices.ContainsFunc(host.entrants, inRun) }) {
			return nil, nil, refusals[run]
		}
	}
	return hosts, warnings, nil
}

// pairable returns the reason why two entrants cannot be compared, if there is one.
func pairable(a, b *entrant, names []string) error {
	for _, metric := range names {
		first, has := a.samples[metric]
		if second, both := b.samples[metric]; has && both {
			return paired.Check(first, second)
		}
	}
	return fault.Inputf("%q in %s and %q in %s have no metric in common", a.cell().Name(), a.run.Dir, b.cell().Name(), b.run.Dir)
}

func (c *Comparison) pairsOf(g *group, first *Run, baselines []*entrant, options CompareOptions) (pairs []pair) {
	own := slices.DeleteFunc(slices.Clone(g.entrants), func(e *entrant) bool { return !slices.Contains(baselines, e) })
	if len(own) == 0 {
		own = tableBaselines(g.entrants, first)
	}
	for i, e := range g.entrants {
		switch {
		case options.AllPairs:
			for _, later := range g.entrants[i+1:] {
				pairs = append(pairs, pair{later, e})
			}
		case options.ByName && e.run != first:
			if namesake := g.named(first.Dir + ": " + e.cell().Label()); namesake != nil {
				pairs = append(pairs, pair{e, namesake})
			} else {
				c.Warnings = lists.AppendNew(c.Warnings, fmt.Sprintf("%s is left out: %s has no cell of that name", e.name, first.Dir))
			}
		case !options.ByName && !slices.Contains(own, e):
			likeness := func(other *entrant) int { return paired.Likeness(e.cell(), other.cell()) }
			pairs = append(pairs, pair{e, slices.MaxFunc(own, func(a, b *entrant) int { return likeness(a) - likeness(b) })})
		}
	}
	return pairs
}

// tableBaselines returns the entrants of a run that its [report] table names as the baseline, or else its first system.
func tableBaselines(all []*entrant, run *Run) []*entrant {
	var terms []string
	switch against := run.Summary.Report["against"].(type) {
	case string:
		terms = []string{against}
	case []any:
		for _, term := range against {
			terms = append(terms, fmt.Sprint(term))
		}
	}
	own := slices.DeleteFunc(slices.Clone(all), func(e *entrant) bool { return e.run != run })
	if found, err := matching(own, terms); err == nil && len(found) > 0 && len(terms) > 0 { // "none" is no system's name
		return found
	}
	return all[max(0, slices.IndexFunc(all, func(e *entrant) bool { return e.run == run && !e.cell().Baseline })):][:1]
}

// means returns a bout for each dataset that spans languages, with the pairs that all of them have.
func means(groups []*group, bouts []bout) (all []bout) {
	type key struct{ family, split string }
	var order []key
	members := map[key][][]pair{}
	for _, g := range groups {
		k := key{g.entrants[0].cell().Family, g.split}
		if i := slices.IndexFunc(bouts, func(b bout) bool { return b.dataset == g.dataset && b.split == g.split }); i >= 0 && k.family != "" {
			order, members[k] = lists.AppendNew(order, k), append(members[k], bouts[i].pairs)
		}
	}
	for _, k := range order {
		mean := bout{dataset: fmt.Sprintf("%s (mean of %d)", k.family, len(members[k])), split: k.split, mean: true}
		for _, p := range members[k][0] {
			var systems, againsts []*entrant
			for _, pairs := range members[k] {
				if i := slices.IndexFunc(pairs, func(q pair) bool { return q.system.name == p.system.name && q.against.name == p.against.name }); i >= 0 {
					systems, againsts = append(systems, pairs[i].system), append(againsts, pairs[i].against)
				}
			}
			if len(systems) > 1 && len(systems) == len(members[k]) {
				mean.pairs = append(mean.pairs, pair{meanOf(systems), meanOf(againsts)})
			}
		}
		all = append(all, mean)
	}
	return all
}

// test adds the contrasts of one bout on one metric.
func (c *Comparison) test(ctx context.Context, b bout, metric string, test metrics.Test) error {
	var pairs []pair
	for _, p := range b.pairs {
		_, first := p.system.samples[metric]
		if _, second := p.against.samples[metric]; first && second {
			pairs = append(pairs, p)
		} else if first != second {
			c.Warnings = lists.AppendNew(c.Warnings, fmt.Sprintf("%s is compared only where both cells have it", metric))
		}
	}
	contrasts, ps := make([]Contrast, len(pairs)), make([]float64, len(pairs))
	err := each(ctx, len(pairs), func(i int) error {
		p := pairs[i]
		difference, err := paired.Compare(p.system.samples[metric], p.against.samples[metric], test)
		contrasts[i], ps[i] = Contrast{
			Dataset: b.dataset, Split: b.split, Mean: b.mean, Metric: metric,
			System: p.system.side(metric), Against: p.against.side(metric), Difference: difference, Settings: differingSettings(p),
			Caution: cmp.Or(p.system.caution(metric), p.against.caution(metric)), Blind: p.system.blind(metric),
		}, difference.P
		return err
	})
	for i, p := range metrics.Holm(ps) {
		contrasts[i].HolmP, contrasts[i].Significant = p, p <= c.Alpha
	}
	c.Contrasts, c.Warnings = append(c.Contrasts, contrasts...), lists.AppendNew(c.Warnings, c.coarse(len(pairs))...)
	return err
}

func (e *entrant) side(metric string) Side {
	side := Side{Name: e.name, Folder: e.run.Dir}
	for _, cell := range e.cells {
		side.Cells, side.Failed, side.Value = append(side.Cells, cell.ID), side.Failed+cell.Failed, side.Value+cell.Metrics[metric].Value
	}
	side.Value /= float64(len(e.cells))
	if sample := e.samples[metric]; sample.Changed {
		side.Value = sample.Value()
	}
	return side
}

// caution is the cell's own, and a mean has one if all its cells do. A trivial
// baseline never predicts most labels, which is no matter of chance.
func (e *entrant) caution(metric string) string {
	if e.cell().Baseline || slices.ContainsFunc(e.cells, func(c *results.Cell) bool { return c.Metrics[metric].Caution == "" }) {
		return ""
	}
	return e.cell().Metrics[metric].Caution
}

// blind says why the metric says little on one of the entrant's datasets, or returns "".
func (e *entrant) blind(metric string) string {
	for _, cell := range e.cells {
		if reason := cell.Metrics[metric].Blind; reason != "" {
			return metrics.BlindWarning(metric, cell.Dataset, reason)
		}
	}
	return ""
}
