package classify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A labelMap reads a classifier's labels as a dataset's. It goes by name, in any
// case, and never by position, which would swap classes without a sign.
type labelMap struct {
	model   string
	labels  []string          // the dataset's
	renames map[string]string // by the model's label, in lower case

	// tuned marks a model that learnt its labels from the config's datasets.
	// A label of that model which this dataset lacks fails the items that get it, and not the run.
	tuned bool
}

func newLabelMap(spec *settings.Spec, labels []string) (labelMap, error) {
	m := labelMap{model: spec.Spec("model").Name, labels: labels, renames: map[string]string{}}
	m.tuned = training.IsDerived(spec.Spec("model"))
	if len(labels) == 0 {
		return m, errNoLabels
	}
	for _, label := range labels {
		m.renames[strings.ToLower(label)] = label
	}
	table := spec.Table("label_map")
	for _, own := range slices.Sorted(maps.Keys(table)) {
		name := fmt.Sprint(table[own])
		i := slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
		if i < 0 {
			return m, fmt.Errorf("key \"label_map.%s\": %w", own, suggest.Unknown("label", name, labels))
		}
		m.renames[strings.ToLower(own)] = labels[i]
	}
	return m, nil
}

// read gives each of the dataset's labels the probability of the model's labels that
// stand for it, and answers with the likeliest; of several, the first.
func (m labelMap) read(ctx context.Context, probabilities map[string]float64) (answers.Prediction, error) {
	sums, own := map[string]float64{}, slices.Sorted(maps.Keys(probabilities))
	known := slices.Clip(m.labels)
	for _, name := range own {
		label, ok := m.renames[strings.ToLower(name)]
		if !ok && m.tuned {
			label, known = name, append(known, name)
		} else if !ok {
			return answers.Prediction{}, fault.Inputf("model %q has the labels %q, and %q is none of the dataset's, %q: "+
				"say what each means, as in label_map = { %[3]q = %[5]q }, or fine-tune the model with from and train",
				m.model, own, name, m.labels, m.labels[0])
		}
		sums[label] += probabilities[name]
	}
	best := ""
	for _, label := range known {
		if sum, ok := sums[label]; !ok {
			trace.Warn(ctx, fmt.Sprintf("model %q has no label for %q, so it never predicts that", m.model, label))
		} else if best == "" || sum > sums[best] {
			best = label
		}
	}
	return answers.Prediction{Label: best, Probabilities: labels.Normalized(sums)}, nil
}
