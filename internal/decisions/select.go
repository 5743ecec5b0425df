package decisions

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paired"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// SelectionFile is where a results folder keeps the choice.
const SelectionFile = "selection.json"

// optimismResamples keeps the estimate's own error to a few percent of a score's standard error.
const optimismResamples = 2000

// SelectOptions say what to choose among, and by what.
type SelectOptions struct {
	Options
	Metric      string // if empty, the first
	Split       string // if empty, dev, or else the only one that is no test split
	PerLanguage bool   // choose for each dataset apart

	// Vet, if set, returns an error for a cell whose split is a test set under another name.
	Vet func(results.Cell) error
}

// A Selection is the cells chosen for submission, and why.
type Selection struct {
	Format int    `json:"format"`
	Metric string `json:"metric"`
	Split  string `json:"split"`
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

// Select picks the best cell of a run.
func Select(ctx context.Context, run *Run, options SelectOptions) (*Selection, error) {
	scored := entrantsOf(run)
	split, err := chooseSplit(run, scored, options.Split)
	if err != nil {
		return nil, err
	}
	scored = slices.DeleteFunc(scored, func(e *entrant) bool { return e.cell().Split != split })
	all, err := matching(scored, options.Only)
	if err != nil {
		return nil, fault.Inputf("--only: %w", err)
	}
	s := &Selection{Format: results.Format, Split: split, Procedure: options.procedure()}
	for _, g := range groupsOf(scored) {
		if !slices.ContainsFunc(all, func(e *entrant) bool { return e.cell().Dataset == g.dataset }) {
			s.Excluded = append(s.Excluded, g.dataset)
		} else if options.Vet != nil {
			if err := options.Vet(*g.entrants[0].cell()); err != nil {
				return nil, err
			}
		}
	}
	if all, s.Warnings = complete(all); all == nil {
		return nil, fault.Inputf("no cell of %s is complete: run it again to finish it", run.Dir)
	}
	names, err := metricsOf(all, slices.DeleteFunc([]string{options.Metric}, func(name string) bool { return name == "" }))
	if err != nil {
		return nil, err
	}
	s.Metric, s.Warnings = names[0], slices.Concat(s.Warnings, preparations(all), limitWarnings(run))
	all = slices.DeleteFunc(all, func(e *entrant) bool { return e.cell().Metrics[s.Metric].N == 0 })
	if err := read(ctx, all, names[:1], options.Definitions); err != nil {
		return nil, err
	}
	return s, s.chooseAll(ctx, groupsOf(all), options)
}

func chooseSplit(run *Run, scored []*entrant, named string) (string, error) {
	var splits []string
	for _, e := range scored {
		splits = lists.AppendNew(splits, e.cell().Split)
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

func (s *Selection) chooseAll(ctx context.Context, groups []*group, options SelectOptions) error {
	var fields [][]*entrant // one for each choice
	perLanguage := options.PerLanguage && len(groups) > 1
	if perLanguage {
		for _, g := range groups {
			fields = append(fields, g.entrants)
		}
	}
	var everywhere []*entrant
	for _, g := range groups {
		for _, e := range g.entrants {
			var members []*entrant
			for _, other := range groups {
				members = append(members, other.named(e.name))
			}
			if !slices.Contains(members, nil) && g == groups[0] {
				everywhere = append(everywhere, meanOf(members))
			} else if slices.Contains(members, nil) && !e.cell().Baseline {
				s.Warnings = lists.AppendNew(s.Warnings, fmt.Sprintf("%s has no part in the overall choice, because some dataset lacks it", e.name))
			}
		}
	}
	if everywhere != nil {
		fields = append(fields, everywhere)
	} else if !perLanguage {
		return fault.Inputf("no system has a complete cell on every dataset: choose with --per-language, or narrow the datasets with --only")
	}

	choices := make([]Choice, len(fields))
	err := each(ctx, len(fields), func(i int) (err error) {
		choices[i], err = s.choose(fields[i], options.Test)
		return err
	})
	if err != nil {
		return err
	}
	for _, c := range choices {
		s.Warnings = lists.AppendNew(s.Warnings, s.coarse(len(c.Candidates)-1)...)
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

func (s *Selection) choose(field []*entrant, test metrics.Test) (Choice, error) {
	samples := make([]metrics.Sample, len(field))
	for i, e := range field {
		if err := paired.Check(e.samples[s.Metric], field[0].samples[s.Metric]); err != nil {
			return Choice{}, err
		}
		samples[i] = e.samples[s.Metric].Sample
	}
	made, err := metrics.Choose(samples, test.Seed, optimismResamples)
	if err != nil {
		return Choice{}, err
	}
	var best Candidate
	var others []Candidate
	var ps []float64
	for i, e := range field {
		candidate := Candidate{Side: e.side(s.Metric), Baseline: e.cell().Baseline, Share: made.Shares[i], HolmP: 1, Close: true}
		for _, cell := range e.cells {
			candidate.Inputs = append(candidate.Inputs, cell.Inputs)
		}
		if i == made.Best {
			best = candidate
			continue
		}
		if candidate.Behind, err = test.Compare(samples[i], samples[made.Best]); err != nil {
			return Choice{}, err
		}
		candidate.Caution = cmp.Or(e.caution(s.Metric), field[made.Best].caution(s.Metric))
		others, ps = append(others, candidate), append(ps, candidate.Behind.P)
	}
	for i, p := range metrics.Holm(ps) {
		others[i].HolmP, others[i].Close = p, p > s.Alpha
	}
	slices.SortStableFunc(others, func(a, b Candidate) int { return cmp.Compare(b.Value, a.Value) })
	c := Choice{N: samples[0].Len(), Optimism: made.Optimism, Expected: best.Value - made.Optimism, Candidates: append([]Candidate{best}, others...)}
	for _, cell := range field[0].cells {
		c.Datasets = append(c.Datasets, cell.Dataset)
	}
	if len(c.Datasets) == 1 {
		c.Language = field[0].cell().Language
	}
	return c, nil
}

func (c Choice) name() string {
	if len(c.Datasets) == 1 {
		return c.Datasets[0]
	}
	return fmt.Sprintf("the mean of %d", len(c.Datasets))
}

// Save keeps the selection in the results folder.
func (s *Selection) Save(dir string) error {
	data, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(filepath.Join(dir, SelectionFile), append(data, '\n'))
}

// ReadSelection returns the selection that was saved in a run's folder.
func ReadSelection(run *Run) (*Selection, error) {
	path := filepath.Join(run.Dir, SelectionFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Inputf("nothing has been chosen in %s: run `claimgrid select` on it, or name a system with --use", run.Dir)
	}
	s := new(Selection)
	if err == nil {
		err = json.Unmarshal(data, s)
	}
	if err == nil && (s.Format != results.Format || s.Overall == nil && len(s.Each) == 0) {
		err = errors.New("it holds no choice that this claimgrid can read")
	}
	if err != nil {
		return nil, fault.Inputf("%s: %w; run `claimgrid select` again", path, err)
	}
	return s, nil
}

// For returns the cell that was chosen for a dataset. If that took no part, it is
// the choice for its language, or else the overall one, or else nil.
func (s *Selection) For(run *Run, dataset, language string) (*results.Cell, error) {
	choice := s.Overall
	if i := slices.IndexFunc(s.Each, func(c Choice) bool { return slices.Contains(c.Datasets, dataset) }); i >= 0 {
		choice = &s.Each[i]
	} else if i := slices.IndexFunc(s.Each, func(c Choice) bool { return c.Language == language }); i >= 0 && language != "" {
		choice = &s.Each[i]
	}
	if choice == nil || len(choice.Candidates) == 0 {
		return nil, nil
	}
	best, k := choice.Candidates[0], max(0, slices.Index(choice.Datasets, dataset))
	for i, cell := range run.Summary.Cells {
		if k < len(best.Cells) && k < len(best.Inputs) && cell.ID == best.Cells[k] && cell.Inputs == best.Inputs[k] {
			return &run.Summary.Cells[i], nil
		}
	}
	return nil, fault.Inputf("%s has been run with other settings or data since %s was chosen: run `claimgrid select` again", run.Dir, best.Name)
}
