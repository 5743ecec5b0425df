package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// taughtSplit returns the split of d that a method learns from when it is
// scored on another, or nil. If both datasets cross-validate that split it is
// their namesake, less one fold.
func (d *dataset) taughtSplit(scored *split) *split {
	if s := d.split(scored.name); s != nil && s.folds() > 0 && scored.folds() > 0 {
		return s
	}
	return d.split(trainSplit)
}

// hasFreeTraining reports whether a dataset has training items that are at hand
// and cost no model call.
func (e *Experiment) hasFreeTraining(d *dataset) bool {
	if !slices.ContainsFunc(d.splits, func(s *split) bool { return s.folds() == 0 }) {
		return true // the folds of a split cost no more than the split
	}
	train := d.split(trainSplit)
	return train != nil && e.files.check(train.spec) == nil && modelsOfSteps(train.steps) == nil
}

// knownRows returns the training items to compare a pass's gold with, or nil.
// If preparing them would call a model, they are taken as the file has them.
func (e *Experiment) knownRows(env runners.Env, p *pass) []datasets.Item {
	if train := p.dataset.split(trainSplit); train != nil && p.folds == nil && modelsOfSteps(train.steps) != nil {
		if loaded, err := train.load(); err == nil {
			return loaded.Items
		}
	} else if train, err := env.Train(); err == nil { // a method that needs the split reports an error
		return train.Items
	}
	return nil
}

// datasetsOf returns the datasets that a fine-tuned model learns from in a cell
// on the dataset own, in the config's order.
func (e *Experiment) datasetsOf(model *settings.Spec, own *dataset) ([]*dataset, error) {
	names, _ := training.Sources(model)
	if names == nil {
		return []*dataset{own}, nil
	}
	chosen, err := e.trainingSets(names, own)
	if err != nil {
		return nil, fmt.Errorf(`key "train.on": %w`, err)
	}
	return chosen, nil
}

// trainingSets returns the named datasets, in the config's order, for a cell on
// the dataset own. A table's name stands for those of its languages that have
// rows to learn from, and "{language}" for the language of own.
func (e *Experiment) trainingSets(names []string, own *dataset) ([]*dataset, error) {
	if len(names) == 0 {
		return nil, errors.New("name one dataset or more, or leave the key out")
	}
	chosen := map[*dataset]bool{}
	for _, name := range names {
		if own != nil {
			name = withLanguage(name, own.language).(string)
		} else if strings.Contains(name, languageMark) {
			continue
		}
		members, err := e.named(name)
		if err != nil {
			return nil, err
		}
		some := slices.ContainsFunc(members, (*dataset).teaches)
		for _, d := range members {
			chosen[d] = chosen[d] || d.teaches() || !some // whoever asks for its rows reports that it has none
		}
	}
	return slices.DeleteFunc(slices.Clone(e.datasets), func(d *dataset) bool { return !chosen[d] }), nil
}

// checkDatasetKeys checks the names under a job's keys of the kind Datasets.
func (e *Experiment) checkDatasetKeys(j *job) error {
	for key, value := range j.spec.Walk() {
		if key.Kind == settings.Datasets {
			if _, err := e.trainingSets(value.([]string), j.dataset); err != nil {
				return fmt.Errorf("key %q: %w", key.Name, err)
			}
		}
	}
	return nil
}

// taughtSplits returns the splits that a job's examples and derived models come
// from, with nil for one that its dataset lacks.
func (e *Experiment) taughtSplits(j *job) []*split {
	var splits []*split
	for key, value := range j.spec.Walk() {
		var sources []*dataset // a wrong name is reported when the job is checked
		var dev bool
		if model, ok := value.(*settings.Spec); ok && training.IsTuned(model) {
			sources, _ = e.datasetsOf(model, j.dataset)
			_, dev = training.Sources(model)
		} else if key.Kind == settings.Datasets {
			sources, _ = e.trainingSets(value.([]string), j.dataset)
		}
		for _, d := range sources {
			if splits = append(splits, d.taughtSplit(j.split)); dev && j.split.folds() == 0 {
				splits = append(splits, d.split(devSplit))
			}
		}
	}
	return splits
}

// dataOf returns all that a job's results depend on in its data.
func (e *Experiment) dataOf(j *job) []any {
	var parts []any
	for _, s := range e.readBy(j) {
		parts = append(parts, s.digest())
	}
	return parts
}

// specsOf returns all the settings that a job rests on: its system's, the checks', and those of the splits that it reads.
func (e *Experiment) specsOf(j *job) []*settings.Spec {
	specs := append([]*settings.Spec{j.spec}, e.checks...)
	for _, s := range e.readBy(j) {
		specs = append(specs, s.specs()...)
	}
	return specs
}

// readBy returns the splits that a job's results may depend on.
func (e *Experiment) readBy(j *job) []*split {
	splits := append([]*split{j.split, j.dataset.taughtSplit(j.split)}, e.taughtSplits(j)...)
	return slices.DeleteFunc(splits, func(s *split) bool { return s == nil })
}
