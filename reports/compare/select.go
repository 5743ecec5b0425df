package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// optimismResamples keeps the estimate's own error to a few percent of a score's standard error.
const optimismResamples = 2000

// SelectOptions say what to choose among, and by what.
type SelectOptions struct {
	Options
	Metric      string // if empty, the first
	Split       string // if empty, dev, or else the only one that is no test split
	PerLanguage bool   // choose for each dataset apart

	// Vet holds a function for each run. It returns an error for a cell whose split is a test set under another name.
	Vet map[*Run]func(results.Cell) error
}

// A Selection is the cells chosen for submission, and why.
type Selection struct {
	Format  int      `json:"format"`
	Metric  string   `json:"metric"`
	Split   string   `json:"split"`
	Folders []string `json:"folders,omitempty"` // that were chosen from, as they were named
	Procedure

	// Overall is the choice by the unweighted mean over the datasets. It holds for
	// a dataset without a choice of its own, and is nil if no system ran on all.
	Overall *Choice  `json:"overall,omitempty"`
	Each    []Choice `json:"each,omitempty"` // for each dataset, if that was asked for

	// Excluded lists the datasets that had scores and were filtered out.
	Excluded []string `json:"excluded,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Choice is the best system on some datasets.
type Choice struct {
	Datasets []string `json:"datasets"`
	Language string   `json:"language,omitempty"` // if there is one dataset
	N        int      `json:"n"`

	// Variants maps each dataset that was not chosen to the one with the same items that was.
	Variants map[string]string `json:"variants,omitempty"`
	Blind    string            `json:"blind,omitempty"` // why the metric says little here

	// Optimism is by how much the best score is likely to exceed that on new items.
	Optimism float64 `json:"optimism"`
	Expected float64 `json:"expected"` // the best score less Optimism

	Candidates []Candidate `json:"candidates"` // the chosen one first, then by score
}

// A Candidate is one system of a choice.
type Candidate struct {
	Side
	Baseline bool    `json:"baseline,omitempty"`
	Share    float64 `json:"share"` // of the resamples in which it is the best

	// Behind is its difference from the best. Close says that the test cannot tell the two apart.
	Behind  metrics.Difference `json:"behind,omitzero"`
	HolmP   float64            `json:"p_holm"`
	Close   bool               `json:"close"`
	Caution string             `json:"caution,omitempty"` // why the interval of Behind may be too narrow

	// Inputs holds each cell's, so that a choice is known to be stale once the run has changed.
	Inputs []string `json:"inputs"`
}

// Select picks the best cell of some runs.
func Select(ctx context.Context, runs []*Run, options SelectOptions) (*Selection, error) {
	s := &Selection{Format: results.Format, Procedure: options.procedure(), Warnings: renameFormerMetrics(runs)}
	for _, run := range runs {
		s.Folders = append(s.Folders, run.Dir)
	}
	all, err := s.systemsToChooseFrom(runs, options)
	if err != nil {
		return nil, err
	}
	var asked []string
	if options.Metric != "" {
		asked = []string{options.Metric}
	}
	names, err := metricsOf(all, asked)
	if err != nil {
		return nil, err
	}
	s.Metric = names[0]
	isUnscored := func(sys *system) bool { return sys.cell().Metrics[s.Metric].N == 0 }
	var unscored []string
	for _, sys := range where(all, isUnscored) {
		unscored = lists.AppendNew(unscored, sys.cell().Name())
	}
	if unscored != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("left out, for lack of a score of %s: %s", s.Metric, lists.FirstFew(unscored, 5)))
	}
	all = slices.DeleteFunc(all, isUnscored)
	for _, run := range runs {
		if len(ofRun(all, run)) == 0 {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s takes no part: none of its cells is left with a score of %s", run.Dir, s.Metric))
		}
	}
	if err := checkFolds(all, s.Metric); err != nil {
		return nil, err
	}
	if err := readAll(ctx, all, names[:1], options.Definitions, asSubmitted); err != nil {
		return nil, err
	}
	s.Warnings = slices.Concat(s.Warnings, warningsAbout(runs, all, names[:1]))
	sets, err := variantSets(groupsOf(all), names[:1])
	if err != nil {
		return nil, err
	}
	if err := s.chooseAll(ctx, sets, options); err != nil {
		return nil, err
	}
	s.Warnings = append(s.Warnings, firstRepeatWarnings(all, s.choices())...)
	return s, nil
}

// systemsToChooseFrom sets the split, and returns those of its complete cells that the options ask for.
func (s *Selection) systemsToChooseFrom(runs []*Run, options SelectOptions) (all []*system, err error) {
	for i, run := range runs { // each must have the split of the first
		named := options.Split
		if i > 0 {
			named = s.Split
		}
		split, err := chooseSplit(run, systemsOf(run), named)
		if err != nil {
			return nil, err
		}
		if i > 0 && split != s.Split {
			return nil, fault.Inputf("%s holds scored files and %s does not: select in each apart, or use compare", runs[0].Dir, run.Dir)
		}
		s.Split = split
	}
	scored := slices.DeleteFunc(systemsOf(runs...), func(sys *system) bool { return sys.cell().Split != s.Split })
	all, err = matching(scored, filter.Parse(options.Only))
	if err != nil {
		return nil, fault.Inputf("--only: %w", err)
	}
	for _, g := range groupsOf(scored) {
		if !slices.ContainsFunc(all, func(sys *system) bool { return sys.cell().Dataset == g.dataset }) {
			s.Excluded = append(s.Excluded, g.dataset)
		}
	}
	if err := refuseTestSets(all, options); err != nil {
		return nil, err
	}
	all, incomplete := complete(all)
	if all == nil {
		return nil, fault.Inputf("no cell of %s is complete: run it again to finish it", strings.Join(s.Folders, " or "))
	}
	s.Warnings = append(s.Warnings, incomplete...)
	return all, nil
}

// checkFolds refuses cross-validated scores beside plain ones. The former come from systems
// that learnt from the split itself, so the two can be neither ranked nor averaged.
func checkFolds(all []*system, metric string) error {
	var crossValidated, plain []string
	for _, sys := range all {
		if sys.cell().Metrics[metric].Folds != nil {
			crossValidated = lists.AppendNew(crossValidated, sys.table())
		} else {
			plain = lists.AppendNew(plain, sys.table())
		}
	}
	if crossValidated == nil || plain == nil {
		return nil
	}
	advice := fmt.Sprintf("add --only dataset=%s, or --only dataset=%s", strings.Join(plain, ","), strings.Join(crossValidated, ","))
	if slices.ContainsFunc(crossValidated, func(table string) bool { return slices.Contains(plain, table) }) {
		advice = "select in each folder apart, or narrow the cells with --only"
	}
	return fault.Inputf("the scores on %s are cross-validated, so their systems learnt from the split itself, "+
		"and can be neither ranked nor averaged with the plain ones on %s: %s",
		strings.Join(crossValidated, ", "), strings.Join(plain, ", "), advice)
}

// refuseTestSets checks one cell of each dataset of each run.
func refuseTestSets(all []*system, options SelectOptions) error {
	for _, g := range groupsOf(all) {
		for _, sys := range slices.CompactFunc(g.systems, func(a, b *system) bool { return a.run == b.run }) {
			if err := options.Vet[sys.run](*sys.cell()); err != nil {
				return err
			}
		}
	}
	return nil
}

func chooseSplit(run *Run, scored []*system, named string) (string, error) {
	var splits []string
	for _, sys := range scored {
		splits = lists.AppendNew(splits, sys.cell().Split)
	}
	allowed := slices.DeleteFunc(slices.Clone(splits), IsTestName)
	switch {
	case IsTestName(named):
		return "", fault.Inputf("--split %s: %s", named, NotOnTest)
	case named != "" && !slices.Contains(splits, named):
		return "", fault.Inputf("%s has no scores on that split: %w", run.Dir, suggest.Unknown("split", named, allowed))
	case named != "":
		return named, nil
	case slices.Contains(splits, "dev"):
		return "dev", nil
	case len(allowed) == 1:
		return allowed[0], nil
	case len(allowed) > 1:
		return "", fault.Inputf("%s has no split named dev: choose one of %s with --split", run.Dir, lists.JoinSome(", ", allowed...))
	case len(splits) > 0:
		return "", fault.Inputf("%s has scores only on %s: %s", run.Dir, lists.JoinSome(", ", splits...), NotOnTest)
	}
	return "", fault.Inputf("%s has no scores to select by: run the grid on a dev split with gold", run.Dir)
}

func (s *Selection) chooseAll(ctx context.Context, sets []variantSet, options SelectOptions) error {
	datasets := make([]alternatives, len(sets))
	for i, set := range sets {
		var warnings []string
		datasets[i], warnings = alternativesOf(set, s.Metric)
		s.Warnings = append(s.Warnings, warnings...)
	}
	var scopes [][]alternatives // one for each choice
	perLanguage := options.PerLanguage && len(datasets) > 1
	if perLanguage {
		scopes = slices.Collect(slices.Chunk(datasets, 1))
	}
	everywhere, lacking := commonOptions(datasets)
	for _, name := range lacking {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has no part in the overall choice, because some dataset lacks it", name))
	}
	if everywhere != nil {
		scopes = append(scopes, datasets)
	} else if !perLanguage {
		return fault.Inputf("no system has a complete cell on every dataset: " +
			"choose with --per-language, or narrow the datasets with --only")
	}

	choices := make([]Choice, len(scopes))
	err := inParallel(ctx, len(scopes), func(i int) (err error) {
		choices[i], err = s.choose(ctx, scopes[i], options.Options)
		return err
	})
	if err != nil {
		return err
	}
	for _, c := range choices {
		s.Warnings = lists.AppendNew(s.Warnings, s.resampleWarnings(len(c.Candidates)-1)...)
		if best := c.Candidates[0]; best.Baseline {
			s.Warnings = append(s.Warnings, fmt.Sprintf("on %s no system beats the trivial baseline %s", c.name(), best.Name))
		}
	}
	if everywhere != nil {
		s.Overall, choices = &choices[len(choices)-1], choices[:len(choices)-1]
	}
	s.Each = choices
	return nil
}

// choose picks the system with the best mean over some datasets, and tests the others against it.
func (s *Selection) choose(ctx context.Context, datasets []alternatives, options Options) (Choice, error) {
	systems, _ := commonOptions(datasets)
	candidateSamples := make([]sample, len(systems))
	for i, sys := range systems {
		if err := checkPaired(sys.samples[s.Metric], systems[0].samples[s.Metric]); err != nil {
			return Choice{}, fault.Inputf("%w. No choice can be made between them: "+
				"leave one out with --only, or select in each folder apart", err)
		}
		candidateSamples[i] = sys.samples[s.Metric]
	}
	values := aligned(candidateSamples...)
	made, err := metrics.Choose(values, options.Test.Seed, optimismResamples)
	if err != nil {
		return Choice{}, err
	}
	best := systems[made.Best]
	others := &family{pairs: pairWithReferences(systems, []*system{best})}
	if err := testFamilies(ctx, []*family{others}, []string{s.Metric}, options); err != nil {
		return Choice{}, err
	}
	candidates := []Candidate{best.candidate(s.Metric, made.Shares[made.Best])}
	for _, p := range others.pairs {
		if p.err != nil {
			return Choice{}, p.err
		}
		c, finding := p.system.candidate(s.Metric, made.Shares[slices.Index(systems, p.system)]), p.findings[s.Metric]
		c.Behind, c.HolmP, c.Close, c.Caution = finding.Difference, finding.HolmP, !finding.Significant, p.caution(s.Metric)
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates[1:], func(a, b Candidate) int { return cmp.Compare(b.Value, a.Value) })

	c := Choice{
		N: values[0].Len(), Variants: map[string]string{}, Blind: best.blind(s.Metric),
		Optimism: made.Optimism, Expected: candidates[0].Value - made.Optimism, Candidates: candidates,
	}
	for k, cell := range best.cells {
		c.Datasets = append(c.Datasets, cell.Dataset)
		for _, name := range datasets[k].variants {
			if name != cell.Dataset {
				c.Variants[name] = cell.Dataset
			}
		}
	}
	if len(c.Datasets) == 1 {
		c.Language = best.cell().Language
	}
	return c, nil
}

// candidate returns the system as a choice lists it, before any test has told it from the best.
func (s *system) candidate(metric string, share float64) Candidate {
	c := Candidate{Side: s.side(metric), Baseline: s.cell().Baseline, Share: share, HolmP: 1, Close: true}
	for _, cell := range s.cells {
		c.Inputs = append(c.Inputs, cell.Inputs)
	}
	return c
}

func (c Choice) name() string {
	if len(c.Datasets) == 1 {
		return strings.Join(slices.Concat(c.Datasets, slices.Sorted(maps.Keys(c.Variants))), " or ")
	}
	return fmt.Sprintf("the mean of %d", len(c.Datasets))
}
