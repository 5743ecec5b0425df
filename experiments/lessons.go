package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/training"
)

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
			if splits = append(splits, d.split(trainSplit)); dev {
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
		parts = append(parts, s.spec.Digest())
	}
	return parts
}

// readBy returns the splits that a job's results may depend on.
func (e *Experiment) readBy(j *job) []*split {
	splits := append([]*split{j.split, j.dataset.split(trainSplit)}, e.taughtSplits(j)...)
	return slices.DeleteFunc(splits, func(s *split) bool { return s == nil })
}

// pooled loads the train splits of the named datasets for a job's method.
func (e *Experiment) pooled(j *job, names []string) (*runners.Training, error) {
	if len(names) == 0 {
		return e.training(j)
	}
	sources, err := e.trainingSets(names, j.dataset)
	if err != nil {
		return nil, err
	}
	names, parts := make([]string, len(sources)), make([][]datasets.Item, len(sources))
	for i, d := range sources {
		train, err := d.train()
		if err != nil {
			return nil, err
		}
		names[i], parts[i] = d.name, train.Items
	}
	return runners.Pool(names, parts), nil
}

// rowsFor returns the source of rows for the models of a cell on the dataset own.
func (e *Experiment) rowsFor(own *dataset) training.Source {
	return func(model *settings.Spec) (rows training.Rows, err error) {
		sources, _ := e.datasetsOf(model, own)
		_, wantDev := training.Sources(model)
		for _, d := range sources {
			train, err := d.train()
			if err != nil {
				return rows, err
			}
			loaded, err := e.loadSplit(d.split(trainSplit))
			if err != nil {
				return rows, err
			}
			rows.Labels = append(rows.Labels, loaded.Labels...)
			rows.Datasets, rows.Train = append(rows.Datasets, d.name), append(rows.Train, train.Items...)
			if wantDev {
				dev, err := e.devItems(d, sources)
				if err != nil {
					return rows, err
				}
				rows.Dev = append(rows.Dev, dev...)
			}
		}
		return rows, nil
	}
}

// devItems returns the items that may choose the checkpoint of a model that learns from taught.
func (e *Experiment) devItems(d *dataset, taught []*dataset) ([]datasets.Item, error) {
	const cure = `set train.choose_on = "train" to choose it on a slice of train`
	dev := d.split(devSplit)
	if dev == nil {
		return nil, fmt.Errorf("dataset %q has no dev split to choose a checkpoint on: %s", d.name, cure)
	}
	for _, other := range append([]*dataset{d}, e.datasets...) {
		if test := other.split(testSplit); test != nil && dev.overlaps(test) {
			return nil, fmt.Errorf("the dev split of dataset %q has rows of the test split of %q, which may not choose a checkpoint: %s", d.name, other.name, cure)
		}
	}
	for _, other := range taught {
		if train := other.split(trainSplit); train != nil && dev.sharesItems(train) {
			e.warn("the dev split of dataset %q has rows of the train split of %q, so it favours a checkpoint that has learnt them by heart: %s", d.name, other.name, cure)
		}
	}
	loaded, err := e.loadSplit(dev)
	if err != nil {
		return nil, err
	} else if !loaded.HasGold {
		return nil, fmt.Errorf("the dev split of dataset %q has no gold to choose a checkpoint by: %s", d.name, cure)
	}
	return loaded.Items, nil
}

// overlaps reports whether two splits share rows of one file.
func (s *split) overlaps(other *split) bool {
	a, b := s.spec.Floats("rows"), other.spec.Floats("rows")
	file := s.spec.Source("path").SHA256 // empty if it can't be read
	return file != "" && file == other.spec.Source("path").SHA256 && (a == nil || b == nil || a[0] <= b[1] && b[0] <= a[1])
}

// sharesItems reports whether two splits overlap and have an item in common,
// which they need not if each takes its own queries from one file.
func (s *split) sharesItems(other *split) bool {
	if !s.overlaps(other) {
		return false
	}
	a, errA := s.load()
	b, errB := other.load()
	if errA != nil || errB != nil { // whoever needs the items reports it
		return false
	}
	ids := make(map[string]bool, len(a.Items))
	for _, item := range a.Items {
		ids[item.Input.ID] = true
	}
	return slices.ContainsFunc(b.Items, func(item datasets.Item) bool { return ids[item.Input.ID] })
}

// modelsFor returns the Env.Model of a pass, which keeps the derived models that its method asks for.
func (e *Experiment) modelsFor(w *workspace, p *pass) func(*settings.Spec, training.Lesson) (training.Handle, error) {
	return func(spec *settings.Spec, lesson training.Lesson) (training.Handle, error) {
		if spec == nil || !training.IsDerived(spec) {
			model, err := w.env.Models.Model(spec)
			return training.Ready(model), err
		}
		derived, err := w.trainer.Derive(spec, lesson, e.rowsFor(p.dataset))
		if err != nil {
			return nil, err
		}
		p.derived, p.caveats = append(p.derived, derived), append(p.caveats, derived.Caveats(p.items)...)
		return derived.Model, nil
	}
}

// hasFreeTraining reports whether a dataset has training items that are at hand
// and cost no model call.
func (e *Experiment) hasFreeTraining(d *dataset) bool {
	train := d.split(trainSplit)
	return d.teaches() && (train == nil || e.files.check(train.spec) == nil)
}
