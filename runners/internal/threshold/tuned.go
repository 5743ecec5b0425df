package threshold

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

const (
	innerFolds = 5

	// foldSeed is not a usual sample_seed, by which a fine-tuned model holds out the rows that choose its checkpoint.
	foldSeed = -1
)

// builds numbers the stages that tune. No settings identify a classifier, whose model may also
// depend on other datasets. Its fitting and its calls are shared all the same.
var builds atomic.Int64

type tuned struct {
	classifier runners.Method
	parts      []part
	metric     metrics.Metric
	label      string

	graph *stages.Graph
	key   stages.Key
}

// A part is some training rows, with a classifier that has not learnt from them.
type part struct {
	rows       []datasets.Item
	classifier runners.Method
}

func newTuned(env runners.Env, spec *settings.Spec, tuning Tuning, build builder) (runners.Method, error) {
	rows, err := trainingdata.Unscored(env)
	if err != nil {
		return nil, fmt.Errorf("key %q: %w", tuneKey, err)
	}
	m := &tuned{graph: env.Stages, key: stages.NewKey("threshold", builds.Add(1))}
	m.metric, m.label, err = goalOf(spec, rows)
	if err != nil {
		return nil, err
	}
	held, err := heldOut(rows, tuning)
	if err != nil {
		return nil, fmt.Errorf("key %q: %w", tuneKey, err)
	}
	for _, own := range held {
		m.classifier, err = build(trainingdata.Without(env, rows, own))
		if err != nil {
			return nil, fmt.Errorf("without the rows that tune the threshold: %w", err)
		}
		m.parts = append(m.parts, part{own, m.classifier})
	}
	if tuning == CrossValidation {
		m.classifier, err = build(trainingdata.Without(env, rows, nil))
	}
	return m, err
}

// goalOf returns the metric to tune for, and the threshold's label. It knows only the labels of
// the training rows, since the dataset's label set may have been read from the scored ones.
func goalOf(spec *settings.Spec, rows []datasets.Item) (metric metrics.Metric, label string, err error) {
	var labels []string
	for _, row := range rows {
		labels = append(labels, row.Gold.Label)
	}
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))
	parsed, err := metrics.Parse(metrics.Builtins(), []string{spec.Text(tuneKey)}, metrics.Options{Labels: labels})
	if err != nil {
		return metric, "", fmt.Errorf("key %q: %w", tuneKey, err)
	}
	metric = parsed[0]
	_, ownLabel, _ := strings.Cut(metric.Name, ":")
	switch {
	case metric.Kind != metrics.Label || metric.ReadsProbabilities:
		return metric, "", fmt.Errorf("key %q: no threshold changes %s: name a metric of labels, such as macro-F1", tuneKey, metric.Name)
	case metric.ReadsEvidence && !spec.Has("evidence"):
		return metric, "", fmt.Errorf("key %q: %s also scores evidence, and this system retrieves none: "+
			"name a metric of labels alone, such as macro-F1", tuneKey, metric.Name)
	case spec.Has(labelKey):
	case slices.Contains(labels, ownLabel):
		return metric, ownLabel, nil
	case len(labels) == 2: // a threshold for one is a threshold for the other
		return metric, labels[1], nil
	}
	label, err = labelOf(spec, labels)
	return metric, label, err
}

// heldOut returns the rows of each part. Copies of a text, and the rows of a group, stay together.
func heldOut(rows []datasets.Item, tuning Tuning) ([][]datasets.Item, error) {
	if tuning == Holdout {
		held, _, err := folds.Holdout(rows, foldSeed)
		return [][]datasets.Item{held}, err
	}
	assigned, err := folds.Assign(rows, innerFolds, foldSeed)
	return folds.Members(rows, assigned, innerFolds, 0), err
}

// An outcome is a tuned threshold, with how it was found. It has no label if no threshold was better than another.
type outcome struct {
	answers.Threshold
	note, warning string
}

func (m *tuned) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	var found outcome
	var outputs runners.Outputs
	// The item asks first, so that a program which has started for it stays for the held-out rows, and is trained once.
	err := ask.All(func() (err error) {
		outputs, err = m.classifier.Predict(ctx, in)
		return err
	}, func() (err error) {
		found, err = stages.Get(ctx, m.graph, m.key, m.tune)
		return err
	})
	if found.note != "" {
		trace.Note(ctx, trace.Tuned, found.note)
	}
	if found.warning != "" {
		trace.Warn(ctx, found.warning)
	}
	if err == nil && found.Label == "" {
		return outputs, nil
	}
	return apply(found.Threshold, outputs, err)
}

// fewRows is the number of held-out rows, on either side of the threshold, below which chance decides it.
const fewRows = 20

func (m *tuned) tune(ctx context.Context) (outcome, error) {
	var cases []metrics.Case
	rows := 0
	err := ask.Each(slices.Values(m.parts), func(p part) error {
		answered, err := trainingdata.Examples(ctx, p.rows, p.answer)
		cases, rows = append(cases, answered...), rows+len(p.rows)
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	positives := 0
	for _, c := range cases {
		if c.Gold.Label == m.label {
			positives++
		}
	}
	if positives == 0 || positives == len(cases) {
		return outcome{}, fault.Inputf("key %q needs rows with the label %q and without it, but of the %d held-out training rows "+
			"%d were answered with probabilities, and %d of those have that label", tuneKey, m.label, rows, len(cases), positives)
	}
	value, score, matters := search(m.metric, m.label, cases)
	if !matters {
		why := fmt.Sprintf("no threshold is used, since every one gives %s %.4f on %d held-out training rows", m.metric.Name, score, len(cases))
		return outcome{note: why, warning: why}, nil
	}
	found := outcome{Threshold: answers.Threshold{Label: m.label, Value: value}}
	found.note = fmt.Sprintf("threshold = %v for %s, which gives %s %.4f on %d held-out training rows",
		value, m.label, m.metric.Name, score, len(cases))
	if len(cases) < rows {
		found.warning = fmt.Sprintf("the threshold was tuned without %d of the %d held-out rows, whose answers failed", rows-len(cases), rows)
	} else if min(positives, len(cases)-positives) < fewRows {
		found.warning = fmt.Sprintf("the threshold may be far off: it was tuned on only %d rows with the label %s and %d without it",
			positives, m.label, len(cases)-positives)
	}
	return found, nil
}

// answer returns nil for a row whose answer has failed for good.
func (p part) answer(ctx context.Context, row datasets.Item) (*metrics.Case, error) {
	outputs, err := p.classifier.Predict(ctx, row.Input)
	if err == nil {
		err = checkUsable(outputs[""])
	}
	switch {
	case err == nil:
		return &metrics.Case{Gold: row.Gold, Prediction: outputs[""]}, nil
	case trainingdata.SkipsRow(err) && !fault.EndsRun(err):
		return nil, nil
	}
	return nil, err
}
