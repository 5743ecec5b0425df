package compare

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
)

// DefaultAlpha is the level of the tables' marks, and of a command that is given none.
const DefaultAlpha = 0.05

// DefaultResamples is how many the randomization test takes, unless a command says otherwise.
const DefaultResamples = 10_000

// Options are those that comparing and selecting share.
type Options struct {
	Definitions []metrics.Definition // of the pooled metrics, which are computed again from the predictions
	Methods     []runners.Definition // say which of a cell's settings name a model or a retriever
	Only        []string             // terms that choose the cells
	Test        metrics.Test
	Alpha       float64 // the level of the tests, after Holm's correction

	made *differences // nil unless several comparisons share their tests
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

// resampleWarnings warns of a family of tests in which no corrected p-value could be small enough.
func (p Procedure) resampleWarnings(tests int) []string {
	if p.Test == "t" || float64(tests)/float64(p.Resamples+1) <= p.Alpha {
		return nil
	}
	const format = "%d resamples are too few for any of %d corrected p-values to reach %g: raise --resamples"
	return []string{fmt.Sprintf(format, p.Resamples, tests, p.Alpha)}
}

// A Finding is the result of one paired test on one metric.
type Finding struct {
	Difference metrics.Difference `json:"difference"`

	// HolmP is corrected for all the tests of the same dataset, split and metric.
	HolmP       float64 `json:"p_holm"`
	Significant bool    `json:"significant"`
}

// A pair is a system and the reference that it is tested against.
type pair struct {
	system, reference *system

	findings  map[string]*Finding // by metric
	undefined []string            // the metrics that both have, but that this program cannot compute again
	err       error               // the first reason why any other metric that both have was not tested

	settings []Setting // those that differ; nil until a contrast needs them
}

// A family is the pairs on one set of items, whose p-values are corrected together.
type family struct {
	dataset, split string
	mean           bool // its systems are means over languages
	pairs          []*pair
}

// pairWithReferences pairs each system that is not a reference with the reference that is most like it.
func pairWithReferences(systems, references []*system) (pairs []*pair) {
	for _, s := range systems {
		if len(references) == 0 || slices.Contains(references, s) {
			continue
		}
		closest := slices.MaxFunc(references, func(a, b *system) int {
			return cmp.Compare(likeness(s.cell(), a.cell()), likeness(s.cell(), b.cell()))
		})
		pairs = append(pairs, &pair{system: s, reference: closest})
	}
	return pairs
}

// likeness counts what two cells share of their system, output and axes.
func likeness(a, b *results.Cell) int {
	shared := 0
	if a.System == b.System {
		shared++
	}
	if a.Output == b.Output {
		shared++
	}
	for _, axis := range a.Axes {
		same := func(other results.Axis) bool { return other.Key == axis.Key && other.Text() == axis.Text() }
		if slices.ContainsFunc(b.Axes, same) {
			shared++
		}
	}
	return shared
}

// testFamilies tests every pair on the named metrics, and corrects the p-values within
// each family and metric. A pair that cannot be tested keeps its own error and stops no other.
func testFamilies(ctx context.Context, families []*family, names []string, options Options) error {
	var pairs []*pair
	for _, f := range families {
		pairs = append(pairs, f.pairs...)
	}
	err := inParallel(ctx, len(pairs), func(i int) error {
		pairs[i].test(names, options)
		return nil
	})
	for _, f := range families {
		for _, metric := range names {
			f.correct(metric, options.Alpha)
		}
	}
	return err
}

// test fills in the pair's findings, before any correction.
func (p *pair) test(names []string, options Options) {
	p.err = cmp.Or(p.system.unread, p.reference.unread)
	if p.err != nil {
		return
	}
	p.findings = map[string]*Finding{}
	for _, metric := range names {
		if !p.system.cells.HaveScores(metric) || !p.reference.cells.HaveScores(metric) {
			continue
		}
		if p.system.samples[metric].parts == nil || p.reference.samples[metric].parts == nil {
			p.undefined = append(p.undefined, metric)
			continue
		}
		difference, err := options.made.of(p, metric, options.Test)
		if err == nil {
			p.findings[metric] = &Finding{Difference: difference}
		}
		p.err = cmp.Or(p.err, err)
	}
}

// inParallel calls do for each index below n, on all processors, and returns the error of the lowest index.
func inParallel(ctx context.Context, n int, do func(i int) error) error {
	errs := make([]error, n)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		workers.Go(func() error {
			errs[i] = ctx.Err()
			if errs[i] == nil {
				errs[i] = do(i)
			}
			return nil
		})
	}
	return cmp.Or(workers.Wait(), cmp.Or(errs...))
}
