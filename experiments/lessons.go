package experiments

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A tutor gives the method of a pass, or of one of its folds, the rows that it
// may learn from. Nothing else does, so nothing else can leak a held-out row.
type tutor struct {
	*Experiment
	w    *workspace
	pass *pass
	held *heldOut // nil without cross-validation
}

// lentRows are rows that a method was given.
type lentRows struct {
	split   *split
	items   []datasets.Item
	learned bool // false for rows that only choose a checkpoint
}

// build gives the pass its method.
func (t *tutor) build() error {
	env := t.w.env
	env.Labels, env.TrainOn, env.Model = t.pass.labels, t.trainOn, t.model
	env.Train = func() (*runners.Training, error) { return t.trainOn(nil) }
	if len(t.pass.runFiles) == 0 {
		return t.Experiment.build(env, t.pass)
	}
	origins := rowOrigins{}
	env.Retriever = origins.marking(env.Retriever)
	err := t.Experiment.build(env, t.pass)
	origins.add(t.pass)
	return err
}

// taught returns the rows of a dataset that the method may learn from, and notes them in the pass.
func (t *tutor) taught(d *dataset) (*splitRows, []datasets.Item, error) {
	rows, items, err := t.trainingRows(d)
	if err == nil {
		t.pass.lent = append(t.pass.lent, lentRows{rows.split, items, true})
	}
	return rows, items, err
}

func (t *tutor) trainingRows(d *dataset) (*splitRows, []datasets.Item, error) {
	s := d.taughtSplit(t.pass.split)
	if s == nil {
		return nil, nil, fmt.Errorf(`the method learns from a train split, which dataset %q lacks: give it one with train = "FILE"`, d.name)
	}
	rows, err := t.rowsOf(t.w, t.pass, s, 0)
	if err != nil {
		return nil, nil, err
	} else if !rows.HasGold && s.name != trainSplit {
		return nil, nil, fmt.Errorf(`%v has folds, but no gold for them to learn from: give "folds" to a split with gold alone, as in dev = { path = "FILE", folds = 10 }`, s)
	} else if !rows.HasGold {
		return nil, nil, fmt.Errorf("the %s split of dataset %q has no gold answers", s.name, d.name)
	} else if t.held == nil {
		return rows, rows.Items, nil
	}
	items, leaks := t.held.without(rows)
	if leaks > 0 {
		t.warn("%v shares rows or documents with the folds of dataset %q: each fold learns without those that it holds", s, t.pass.dataset.name)
	}
	if len(items) == 0 {
		return nil, nil, fmt.Errorf("%v has no rows outside the fold", s)
	}
	return rows, items, nil
}

// trainOn is the method's Env.TrainOn.
func (t *tutor) trainOn(names []string) (*runners.Training, error) {
	p := t.pass
	sources, pooled := []*dataset{p.dataset}, len(names) > 0
	if pooled {
		var err error
		if sources, err = t.trainingSets(names, p.dataset); err != nil {
			return nil, err
		}
	}
	names, parts := make([]string, len(sources)), make([][]datasets.Item, len(sources))
	for i, d := range sources {
		rows, items, err := t.taught(d)
		if err != nil {
			return nil, err
		}
		if t.held == nil && p.split.sharesItems(rows.split) {
			if id, ok := reworded(p.items, items); ok && t.w.live {
				return nil, fmt.Errorf(`row %s is scored, and %v has it with another text, so it could be its own example: give both the same steps, or use "folds"`, id, rows.split)
			}
			t.warn("dataset %q: split %s shares rows with the train split: if system %q is fitted to them or draws examples from them, its scores are optimistic",
				p.dataset.name, p.split.name, p.system)
		}
		names[i], parts[i] = d.name, items
	}

	key := hash(names, pooled, t.w.live)
	if t.held != nil {
		key = hash(key, p.split.String(), t.held.fold)
	}
	if t.w.trainings[key] == nil && pooled {
		t.w.trainings[key] = runners.Pool(names, parts)
	} else if t.w.trainings[key] == nil {
		t.w.trainings[key] = runners.NewTraining(p.dataset.taughtSplit(p.split).spec.Source("path").Name, parts[0])
	}
	return t.w.trainings[key], nil
}

// reworded returns the id of a row that two preparations of one file give
// different texts. A method knows an item among its examples by id and text.
func reworded(scored, taught []datasets.Item) (id string, ok bool) {
	texts := make(map[string]string, len(scored))
	for _, item := range scored {
		texts[item.Input.ID] = item.Input.Text
	}
	for _, item := range taught {
		if text, shared := texts[item.Input.ID]; shared && text != item.Input.Text {
			return item.Input.ID, true
		}
	}
	return "", false
}

// model is the method's Env.Model. The pass keeps the derived models that it asks for.
func (t *tutor) model(spec *settings.Spec, lesson training.Lesson) (training.Handle, error) {
	if spec == nil || !training.IsDerived(spec) {
		model, err := t.w.env.Models.Model(spec)
		return training.Ready(model), err
	}
	derived, err := t.w.trainer.Derive(spec, lesson, t.rowsFor)
	if err != nil {
		return nil, err
	}
	p := t.pass
	p.derived, p.caveats = append(p.derived, derived), append(p.caveats, derived.Caveats(p.items)...)
	return derived.Model, nil
}

// rowsFor returns the rows of a fine-tuned model. Under cross-validation, its
// checkpoint is chosen on a tenth of them and not on a dev split.
func (t *tutor) rowsFor(model *settings.Spec) (all training.Rows, err error) {
	sources, err := t.datasetsOf(model, t.pass.dataset)
	if err != nil {
		return all, err
	}
	_, wantDev := training.Sources(model)
	for _, d := range sources {
		rows, train, err := t.taught(d)
		if err != nil {
			return all, err
		}
		all.Labels = append(all.Labels, labelsOf(rows.Split, train)...)
		var dev []datasets.Item
		if wantDev && t.held == nil {
			dev, err = t.devItems(d, sources)
		} else if wantDev {
			if dev, train, err = folds.Holdout(train, model.Int("train.sample_seed")); err != nil {
				err = fmt.Errorf("%v has too few rows outside the fold to choose a checkpoint on some of them", rows.split)
			}
		}
		if err != nil {
			return all, err
		}
		all.Datasets, all.Train, all.Dev = append(all.Datasets, d.name), append(all.Train, train...), append(all.Dev, dev...)
	}
	return all, nil
}

// labelsOf returns the label set of some of a split's items. A set that was
// inferred from the whole file could tell a model of rows that it is scored on.
func labelsOf(split *datasets.Split, items []datasets.Item) []string {
	return slices.DeleteFunc(slices.Clone(split.Labels), func(label string) bool {
		return split.LabelsInferred && !slices.ContainsFunc(items, func(item datasets.Item) bool { return item.Gold.Label == label })
	})
}

// devItems returns the items that may choose the checkpoint of a model that learns from taught.
func (t *tutor) devItems(d *dataset, taught []*dataset) ([]datasets.Item, error) {
	const cure = `set train.choose_on = "train" to choose it on a slice of train`
	dev := d.split(devSplit)
	if dev == nil {
		if !d.evaluate && slices.ContainsFunc(taught, func(other *dataset) bool { return other.split(devSplit) != nil }) {
			return nil, nil // it only adds training rows, such as translations
		}
		return nil, fmt.Errorf("dataset %q has no dev split to choose a checkpoint on: %s", d.name, cure)
	}
	for _, other := range append([]*dataset{d}, t.datasets...) {
		if test := other.split(testSplit); test != nil && dev.overlaps(test) {
			return nil, fmt.Errorf("the dev split of dataset %q has rows of the test split of %q, which may not choose a checkpoint: %s", d.name, other.name, cure)
		}
	}
	for _, other := range taught {
		if train := other.split(trainSplit); train != nil && dev.sharesItems(train) {
			t.warn("the dev split of dataset %q has rows of the train split of %q, so it favours a checkpoint that has learnt them by heart: %s", d.name, other.name, cure)
		}
	}
	rows, err := t.rowsOf(t.w, t.pass, dev, 0)
	if err != nil {
		return nil, err
	} else if !rows.HasGold {
		return nil, fmt.Errorf("the dev split of dataset %q has no gold to choose a checkpoint by: %s", d.name, cure)
	}
	t.pass.lent = append(t.pass.lent, lentRows{split: dev, items: rows.Items})
	return rows.Items, nil
}
