package training

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/models/training/internal/soup"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// Mix makes the folder out, whole or not at all, with the mean of the models in
// dirs, in proportion to weights.
// It holds a small, fixed part of each model in memory at a time.
// Models that differ in a tensor's presence, type or shape, or in the values of
// one that is not of floating point, are refused by that tensor's name.
func Mix(ctx context.Context, out string, dirs []string, weights []float64) error {
	invalid := func(w float64) bool { return !(w >= 0) || math.IsInf(w, 0) }
	if len(dirs) == 0 || len(weights) != len(dirs) || slices.ContainsFunc(weights, invalid) || slices.Max(weights) == 0 {
		return fault.Inputf("a soup of %d models needs as many weights, none below 0 and not all 0, and has %v", len(dirs), weights)
	}
	out = paths.Absolute(out)
	fresh := atomicfile.Partial(out)
	defer os.RemoveAll(fresh)
	if err := soup.Write(ctx, fresh, dirs, soup.Normalized(weights)); err != nil {
		return err
	}
	if entries, err := os.ReadDir(out); err == nil && len(entries) == 0 {
		_ = os.Remove(out) // or else the rename fails
	}
	return os.Rename(fresh, out)
}

// A soupStep is the step that makes a soup.
type soupStep struct {
	*derivation
	name     string
	weights  string
	members  []*tuningStep
	resolved func(context.Context) (*product, error)
}

func (d *derivation) newSoupStep(spec *settings.Spec) (*soupStep, error) {
	m := &soupStep{derivation: d, name: spec.Name, weights: spec.Text("soup.weights")}
	m.resolved = once(d.Trainer, m.makeProduct)
	var changes []map[string]any
	for _, seed := range spec.Floats("soup.seeds") {
		changes = append(changes, map[string]any{"seed": seed})
	}
	if changes == nil {
		changes = append(changes, nil)
	}
	for _, ingredient := range Ingredients(spec) {
		if ingredient.Has("quantize") {
			return nil, fmt.Errorf("model %q: %q is quantised, so it learns only adapters, which can't be averaged", m.name, ingredient.Name)
		}
		for _, change := range changes {
			member, err := d.newTuningStep(ingredient, change)
			if err != nil {
				return nil, err
			}
			m.members = append(m.members, member)
			if first := m.members[0]; !slices.Equal(member.labels, first.labels) {
				return nil, fmt.Errorf("model %q: %q learns the labels %q and %q learns %q, so their heads can't be averaged",
					m.name, first.spec.Name, first.labels, ingredient.Name, member.labels)
			}
			if m.weights != uniform && len(member.rows.Dev) == 0 {
				return nil, fmt.Errorf("model %q: weights %q compares members on dev, but %q has no rows there: change its train.choose_on",
					m.name, m.weights, ingredient.Name)
			}
			sameText := func(a, b datasets.Item) bool { return a.Input.Text == b.Input.Text }
			if m.weights != uniform && !slices.EqualFunc(member.rows.Dev, m.members[0].rows.Dev, sameText) {
				return nil, fmt.Errorf("model %q: weights %q compares members on dev, but %q and %q are scored on different rows",
					m.name, m.weights, m.members[0].spec.Name, ingredient.Name)
			}
		}
	}
	return m, nil
}

// headsDiffer reports classifiers whose new weights are not drawn from one seed.
func (m *soupStep) headsDiffer() bool {
	seedOf := func(t *tuningStep) int {
		if t.recipe.Has("head_seed") {
			return t.recipe.Int("head_seed")
		}
		return t.recipe.Int("seed")
	}
	first := m.members[0]
	differs := func(t *tuningStep) bool { return seedOf(t) != seedOf(first) }
	return m.objective.Classifier && first.base == nil && slices.ContainsFunc(m.members, differs)
}

func (m *soupStep) resolve(ctx context.Context) (*product, error) { return m.resolved(ctx) }

func (m *soupStep) makeProduct(ctx context.Context) (*product, error) {
	p := &product{trainer: m.Trainer, record: results.DerivedModel{Name: m.name, Weights: m.weights}}
	for _, member := range m.members {
		part, err := member.resolve(ctx)
		if err != nil {
			return nil, err
		}
		p.parts, p.record.Members = append(p.parts, part), append(p.record.Members, string(part.key))
		for _, name := range member.rows.Datasets {
			if !slices.Contains(p.record.Datasets, name) {
				p.record.Datasets = append(p.record.Datasets, name)
			}
		}
	}
	p.key = stages.NewKey("soup", layout, m.weights, p.record.Members)
	p.make = func(ctx context.Context, work, out string, record *results.DerivedModel) error {
		dirs, losses := make([]string, len(p.parts)), make([]float64, len(p.parts))
		for i, part := range p.parts {
			made, err := part.build(ctx)
			if err != nil {
				return err
			}
			dirs[i], losses[i] = made.Folder, made.Outcome.DevLoss
		}
		record.Outcome = new(results.Outcome)
		shares, err := m.shares(ctx, p, work, dirs, losses, record.Outcome)
		if err != nil {
			return err
		}
		record.Outcome.Shares = shares
		p.tell(fmt.Sprintf("averaging its members, with shares %.3g", shares))
		return soup.Write(ctx, out, dirs, shares)
	}
	return p, nil
}

// shares returns each member's weight. A greedy soup adds its trials to outcome.
func (m *soupStep) shares(
	ctx context.Context, p *product, work string, dirs []string, losses []float64, outcome *results.Outcome,
) ([]float64, error) {
	switch m.weights {
	case uniform:
		return soup.Uniform(len(dirs)), nil
	case byLoss:
		return soup.ByLoss(losses), nil
	case byInverseLoss:
		return soup.ByInverseLoss(losses), nil
	}

	// The first member's recipe scores them all, members included, so that like is compared with like.
	first := m.members[0]
	job, err := first.examples(ctx)
	if err != nil {
		return nil, err
	}
	score := func(dir string, shares []float64) (float64, error) {
		evaluation, err := first.model.Evaluate(ctx, dir, job)
		if err == nil {
			outcome.Trials = append(outcome.Trials, results.Trial{Shares: shares, Score: evaluation.Score})
			p.tell(fmt.Sprintf("shares %.3g score %.4f on dev", shares, evaluation.Score))
		}
		return evaluation.Score, err
	}
	scores := make([]float64, len(dirs))
	for i, dir := range dirs {
		alone := make([]float64, len(dirs))
		alone[i] = 1
		if known, ok := m.knownScore(ctx, i, p.parts[i]); ok {
			scores[i], outcome.Trials = known, append(outcome.Trials, results.Trial{Shares: alone, Score: known})
			continue
		}
		scores[i], err = score(dir, alone)
		if err != nil {
			return nil, err
		}
	}
	return soup.Greedy(scores, func(shares []float64) (float64, error) {
		// Each trial has a name of its own, since the worker may keep a model that it has loaded.
		trial := filepath.Join(work, fmt.Sprint("trial-", len(outcome.Trials)))
		defer os.RemoveAll(trial)
		if err := soup.Write(ctx, trial, dirs, shares); err != nil {
			return 0, err
		}
		return score(trial, shares)
	})
}

// knownScore returns the score of the checkpoint that member i kept, if it was
// scored as the first member was.
func (m *soupStep) knownScore(ctx context.Context, i int, part *product) (float64, bool) {
	if made, err := part.build(ctx); err == nil && m.members[i].spec == m.members[0].spec {
		for _, checkpoint := range made.Outcome.Curve {
			if checkpoint.Step == made.Outcome.KeptStep {
				return checkpoint.Score, true
			}
		}
	}
	return 0, false
}
