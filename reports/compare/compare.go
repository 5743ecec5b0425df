// Package compare tests stored cells against each other. It answers whether one system is
// better than another (Compare), which scores of a table get a mark (Tester), and which
// system to submit (Select). All three use the one paired test in significance.go.
//
// Two cells are paired only if they were scored on the same items, against the same gold
// and by the same metric. Each answer is a plain value, and the same results and options
// give the same one on any number of cores.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results/filter"
	"github.com/claimgrid/claimgrid/runners"
)

// ComparisonOptions say which cells to compare. By default each is compared with a reference on its items.
type ComparisonOptions struct {
	Options
	Metrics []string // if empty, all

	// Slice, as FIELD=VALUE, confines the tests to the items of one of the cells' stored slices.
	Slice string

	Against  []string // terms that choose the references; if empty, those of the first run's tables
	AllPairs bool     // compare every two cells on the same items
	ByName   bool     // compare each cell of the later runs with its namesake in the first
}

// A Comparison is the paired tests between cells.
type Comparison struct {
	Procedure
	Slice     string     `json:"slice,omitempty"`
	Contrasts []Contrast `json:"comparisons"`
	Warnings  []string   `json:"warnings,omitempty"`
}

// A Contrast is one system against another on one metric.
type Contrast struct {
	Dataset string `json:"dataset"`
	Split   string `json:"split"`
	Mean    bool   `json:"mean,omitempty"` // the unweighted mean over the dataset's languages
	Metric  string `json:"metric"`

	System  Side `json:"system"`
	Against Side `json:"against"`
	Finding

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

// Compare tests the cells of one run or of several against each other.
func Compare(ctx context.Context, runs []*Run, options ComparisonOptions) (*Comparison, error) {
	c := &Comparison{Procedure: options.procedure(), Slice: options.Slice}
	if options.Slice != "" {
		var err error
		runs, c.Warnings, err = withinSlice(runs, options.Slice)
		if err != nil {
			return nil, err
		}
	}
	renamed := renameFormerMetrics(runs)
	all, references, err := chooseSystems(systemsOf(runs...), runs, options)
	if err != nil {
		return nil, err
	}
	all, incomplete := complete(all)
	c.Warnings = append(c.Warnings, incomplete...)
	if len(all) < 2 {
		return nil, c.refuse("there are no two complete cells to compare: name a second folder, or choose more cells")
	}
	names, err := metricsOf(all, options.Metrics)
	if err != nil {
		return nil, err
	}
	if err := readAll(ctx, all, names, options.Definitions, asToday); err != nil {
		return nil, err
	}

	pairer := pairer{options: options, first: runs[0], references: references, metrics: names}
	groups, leftOut, err := pairer.mergeGroups(groupsOf(all))
	if err != nil {
		return nil, err
	}
	families, unnamed, err := pairer.families(groups)
	if err != nil {
		return nil, err
	}
	c.Warnings = slices.Concat(c.Warnings, leftOut, renamed, warningsAbout(runs, all, names), unnamed)

	if err := testFamilies(ctx, families, names, options.Options); err != nil {
		return nil, err
	}
	for _, f := range families {
		for _, metric := range names {
			if err := c.addContrasts(f, metric, options.Methods); err != nil {
				return nil, err
			}
		}
	}
	if c.Contrasts == nil {
		return nil, c.refuse("no two of the cells share a dataset, a split and a metric, so there is nothing to compare")
	}
	return c, nil
}

// refuse returns an error that gives the warnings so far, which may explain the reason.
func (c *Comparison) refuse(reason string) error {
	return fault.Inputf("%s", strings.Join(append(c.Warnings, reason), "\n"))
}

// chooseSystems applies the options' terms. Only chooses as it does for a table, but a reference that Against names is always kept.
func chooseSystems(all []*system, runs []*Run, options ComparisonOptions) (chosen, references []*system, err error) {
	for _, run := range runs {
		if len(ofRun(all, run)) == 0 {
			return nil, nil, fault.Inputf("%s has no scores to compare: its splits have no gold", run.Dir)
		}
	}
	only := filter.Parse(options.Only)
	if _, err := matching(all, only); err != nil {
		return nil, nil, fault.Inputf("--only: %w", err)
	}
	if len(options.Against) > 0 {
		references, err = matching(all, filter.Parse(options.Against))
		if err != nil {
			return nil, nil, fault.Inputf("--against: %w", err)
		}
		// Only the earliest run that has a reference gives it. Its namesakes in later runs are like any cell.
		references = ofRun(references, references[0].run)
	}
	chosen = where(all, func(s *system) bool { return len(only) == 0 || only.Shows(s.cell()) || slices.Contains(references, s) })
	return chosen, references, nil
}

// addContrasts adds those of one tested family on one metric.
func (c *Comparison) addContrasts(f *family, metric string, methods []runners.Definition) error {
	before := len(c.Contrasts)
	for _, p := range f.pairs {
		if p.err != nil {
			return p.err
		}
		if finding := p.findings[metric]; finding != nil {
			if p.settings == nil {
				p.settings = differingSettings(p, methods)
			}
			c.Contrasts = append(c.Contrasts, Contrast{
				Dataset: f.dataset, Split: f.split, Mean: f.mean, Metric: metric,
				System: p.system.side(metric), Against: p.reference.side(metric), Finding: *finding,
				Settings: p.settings, Caution: p.caution(metric), Blind: p.system.blind(metric),
			})
		} else if p.system.cells.HaveScores(metric) || p.reference.cells.HaveScores(metric) {
			c.Warnings = lists.AppendNew(c.Warnings, fmt.Sprintf("%s is compared only where both cells have it", metric))
		}
	}
	c.Warnings = lists.AppendNew(c.Warnings, c.resampleWarnings(len(c.Contrasts)-before)...)
	return nil
}

// caution says why the interval of the pair's difference may be too narrow.
func (p *pair) caution(metric string) string {
	return cmp.Or(p.system.caution(metric), p.reference.caution(metric))
}
