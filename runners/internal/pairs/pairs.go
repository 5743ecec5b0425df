// Package pairs gives a verdict from a claim and a summary of its evidence, as
// SAFE does (Wang, Cabrio and Villata, 2025). An encoder reads the two as a
// pair, and a graph attention network may read the knowledge graph around their
// entities.
package pairs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

const step = "verdict"

// A Summary returns the text that a training row's claim is read with.
type Summary func(ctx context.Context, in datasets.Input) (string, error)

// A Verifier labels claims. It is safe for concurrent use.
type Verifier struct {
	spec    *settings.Spec // of the model
	model   training.Handle
	labels  []string // the dataset's
	summary Summary
	graph   *graph // nil without one

	skipped atomic.Int64 // training rows without a summary
}

// New returns the verifier with a classifier model, which learns from pairs if
// the config derives it. The spec has GraphKeys.
func New(env runners.Env, model, spec *settings.Spec, summary Summary) (*Verifier, error) {
	if len(env.Labels) == 0 {
		return nil, errors.New(`a verdict needs labels, and the dataset has none: list them with its key "labels"`)
	}
	v := &Verifier{spec: model, labels: env.Labels, summary: summary}
	var err error
	v.graph, err = newGraph(env.Stages, spec)
	if err != nil {
		return nil, err
	}
	objective := training.Objective{Classifier: true, Examples: v.examples}
	if v.graph != nil {
		objective.GraphRate = v.graph.rate
	}
	v.model, err = env.Model(model, objective)
	return v, err
}

// Label returns the most probable label. Its call's record has all the probabilities.
func (v *Verifier) Label(ctx context.Context, claim, summary string) (string, error) {
	verdict, err := v.verdict(ctx, claim, summary)
	return verdict.Label, err
}

// verdict returns the most probable label, with the probabilities of all.
func (v *Verifier) verdict(ctx context.Context, claim, summary string) (answers.Prediction, error) {
	around, err := v.graph.around(ctx, claim, summary)
	if err != nil {
		return answers.Prediction{}, err
	}
	model, err := v.model(ctx)
	if err != nil {
		return answers.Prediction{}, err
	}
	if n := v.skipped.Load(); n > 0 {
		trace.Warn(ctx, fmt.Sprintf("model %q learnt without %d rows, whose summaries failed", v.spec.Name, n))
	}
	pair := models.Pair{First: claim, Second: summary}
	probabilities := make([]map[string]float64, 1)
	if around != nil {
		record(ctx, around)
		probabilities[0], err = model.ClassifyWithGraph(ctx, step, pair, around)
	} else {
		probabilities, err = model.ClassifyPairs(ctx, step, []models.Pair{pair})
	}
	if err != nil {
		return answers.Prediction{}, err
	}
	return v.read(probabilities[0])
}

// read spells the model's labels as the dataset does. A model that
// learnt from several datasets may give one that this dataset lacks, which is
// then a wrong answer.
func (v *Verifier) read(probabilities map[string]float64) (answers.Prediction, error) {
	own := slices.Sorted(maps.Keys(probabilities))
	place := func(name string) int {
		return slices.IndexFunc(v.labels, func(label string) bool { return strings.EqualFold(label, name) })
	}
	if !slices.ContainsFunc(own, func(name string) bool { return place(name) >= 0 }) {
		cure := "fine-tune it with from and train"
		if training.IsDerived(v.spec) {
			cure = "give the datasets one set of labels"
		}
		return answers.Prediction{}, fault.Inputf("model %q has the labels %q, and the dataset %q: %s", v.spec.Name, own, v.labels, cure)
	}
	spelled := map[string]float64{}
	for _, name := range own {
		label := name
		if i := place(name); i >= 0 {
			label = v.labels[i]
		}
		spelled[label] += probabilities[name]
	}
	return answers.Prediction{Label: metrics.Likeliest(spelled), Probabilities: labels.Normalized(spelled)}, nil
}

func (v *Verifier) examples(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
	var failure atomic.Pointer[error]
	examples, err := trainingdata.Examples(ctx, items, func(ctx context.Context, item datasets.Item) (*models.Example, error) {
		if item.Gold.Label == "" {
			return nil, nil
		}
		summary, err := v.summary(ctx, item.Input)
		if trainingdata.SkipsRow(err) {
			v.skipped.Add(1)
			if item.Input.ID == items[0].Input.ID {
				failure.Store(&err)
			}
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		around, err := v.graph.around(ctx, item.Input.Text, summary)
		return &models.Example{Text: item.Input.Text, Second: summary, Label: item.Gold.Label, Graph: around}, err
	})
	if first := failure.Load(); err == nil && len(examples) == 0 && first != nil {
		return nil, fault.Inputf("model %q can't be trained, since the summaries of all %d of its train or dev rows failed, "+
			"the first with: %v", v.spec.Name, len(items), *first)
	}
	return examples, err
}
