package experiments

import (
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// model is the method's Env.Model. It trains nothing, but gives a fine-tuned model its rows.
func (t *trainingData) model(spec *settings.Spec, objective training.Objective) (training.Handle, error) {
	w := t.workspace
	if spec == nil || !training.IsDerived(spec) {
		model, err := w.env.Models.Model(spec)
		return training.Ready(model), err
	}
	if !objective.HasExamples() { // a check or a judge has no examples, so the model learns the config's task
		method, methodSpec, err := w.grid.TrainingMethod(spec, t.scored)
		if err != nil {
			return nil, err
		}
		if methodSpec != nil {
			return method.TaskModel(t.env, methodSpec)
		}
	}
	source := func(tuned *settings.Spec) (training.Rows, error) { return t.tuningRows(tuned, objective.Ranker) }
	derived, err := w.trainer.Derive(spec, objective, source)
	if err != nil {
		return nil, err
	}
	t.derived = append(t.derived, derived)
	t.basis.derived = append(t.basis.derived, derived)
	return derived.Model, nil
}

// tuningRows returns the rows of a fine-tuned model. Under cross-validation, its
// checkpoint is chosen on a tenth of them and not on a dev split.
//
// A ranker, which may be nil, gets only judged rows and none that is scored. For it,
// a dev split with scored rows gives way to that tenth too.
func (t *trainingData) tuningRows(model *settings.Spec, ranker *training.Ranker) (training.Rows, error) {
	var all training.Rows
	sources, err := t.workspace.grid.TuningDatasets(model, t.scored.Dataset)
	if err != nil {
		return all, err
	}
	_, choosesOnDev := training.Sources(model)
	for _, d := range sources {
		rows, train, err := t.give(d)
		if err != nil {
			return all, err
		}
		if ranker != nil {
			train, err = t.lessScored(rows.Split, train)
			if err != nil {
				return all, err
			}
			train = ranker.Judged(train)
		}
		all.Labels = append(all.Labels, trainingLabels(rows.file, train)...)
		var dev []datasets.Item
		switch {
		case choosesOnDev && t.held == nil && (ranker == nil || !t.scoresDevOf(d)):
			dev, err = t.devItems(d, sources)
			if err != nil {
				return all, err
			}
		case choosesOnDev && len(train) > 0:
			dev, train, err = folds.Holdout(train, model.Int("train.sample_seed"))
			if err != nil {
				return all, fmt.Errorf("%v has too few rows outside those that are scored to choose a checkpoint on some of them", rows.Split)
			}
		}
		all.Datasets, all.Train, all.Dev = append(all.Datasets, d.Name), append(all.Train, train...), append(all.Dev, dev...)
	}
	if ranker == nil {
		return all, nil
	}
	if len(all.Train) == 0 {
		return all, errors.New(`a retriever's model learns from queries with relevant documents, and there are none apart from those ` +
			`that are scored: give the dataset a train split with qrels, or give the scored split "folds"`)
	}
	all.Dev = ranker.Judged(all.Dev)
	return all, nil
}

// scoresDevOf reports whether the method is scored on any row of a dataset's dev split.
func (t *trainingData) scoresDevOf(d *splits.Dataset) bool {
	dev := d.Split(splits.Dev)
	return dev != nil && t.scored.SharesItems(dev)
}

// lessScored returns those of a training split's given items that the method is not scored on.
func (t *trainingData) lessScored(train *splits.Split, items []datasets.Item) ([]datasets.Item, error) {
	switch {
	case t.held != nil: // they are from outside the fold
		return items, nil
	case train.Dataset == t.scored.Dataset:
		return t.unscoredTrain()
	case t.scored.SharesItems(train):
		return nil, fmt.Errorf(`key "train.on": %v has rows of %v, which is scored: name another dataset, or use "folds"`, train, t.scored)
	}
	return items, nil
}

// trainingLabels returns the label set of some of a file's items. A set that was
// inferred from the whole file could tell a model of rows that it is scored on.
func trainingLabels(file *datasets.Split, items []datasets.Item) []string {
	return slices.DeleteFunc(slices.Clone(file.Labels), func(label string) bool {
		return file.LabelsInferred && !slices.ContainsFunc(items, func(item datasets.Item) bool { return item.Gold.Label == label })
	})
}

// devItems returns the items of d that may choose the checkpoint of a model that learns from sources.
func (t *trainingData) devItems(d *splits.Dataset, sources splits.Datasets) ([]datasets.Item, error) {
	const advice = `set train.choose_on = "train" to choose it on a slice of train`
	dev := d.Split(splits.Dev)
	if dev == nil {
		if !d.Evaluated && slices.ContainsFunc(sources, func(other *splits.Dataset) bool { return other.Split(splits.Dev) != nil }) {
			return nil, nil // it only adds training rows, such as translations
		}
		return nil, fmt.Errorf("dataset %q has no dev split to choose a checkpoint on: %s", d.Name, advice)
	}
	for _, other := range append(splits.Datasets{d}, t.workspace.grid.Datasets...) {
		if test := other.Split(splits.Test); test != nil && dev.Overlaps(test) {
			return nil, fmt.Errorf("the dev split of dataset %q has rows of the test split of %q, which may not choose a checkpoint: %s",
				d.Name, other.Name, advice)
		}
	}
	for _, other := range sources {
		if train := other.Split(splits.Train); train != nil && dev.SharesItems(train) {
			t.basis.warn(results.OverlapWarning, "the dev split of dataset %q has rows of the train split of %q, "+
				"so it favours a checkpoint that has learnt them by heart: %s", d.Name, other.Name, advice)
		}
	}
	rows, err := t.prepared(dev)
	if err != nil {
		return nil, err
	}
	if !rows.file.HasGold {
		return nil, fmt.Errorf("the dev split of dataset %q has no gold to choose a checkpoint by%s: %s", d.Name, rows.file.GoldHint, advice)
	}
	items := rows.toLearnFrom(rows.Items)
	t.given = append(t.given, givenRows{split: dev, items: items, onlyValidate: true})
	return items, nil
}
