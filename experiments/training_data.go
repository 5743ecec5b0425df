package experiments

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
)

// trainingData gives one build of a method the rows that it may learn from.
// Nothing else gives a method gold, so nothing else can leak a held-out row.
type trainingData struct {
	workspace *workspace
	system    *System
	held      *splits.HeldOut // nil without cross-validation
	env       runners.Env     // through which the method asks

	given   []givenRows
	derived []*training.Derived
	origins map[rowID]retrievers.Origin // nil unless the system reads a run file
}

// givenRows are rows that a method was given.
type givenRows struct {
	split *splits.Split
	items []datasets.Item

	onlyValidate bool // they choose a checkpoint, and are not learnt
	holdScored   bool // the method has them as examples, and some are scored rows
}

// A rowID tells rows apart, even if their splits number them alike.
type rowID struct{ id, text string }

func newTrainingData(w *workspace, s *System, held *splits.HeldOut) *trainingData {
	t := &trainingData{workspace: w, system: s, held: held, env: w.env}
	t.env.Labels, t.env.TrainOn, t.env.Model = s.Labels, t.trainOn, t.model
	t.env.Train = func() (*runners.Training, error) { return t.trainOn(nil) }
	if len(s.Job.RunFiles) > 0 {
		t.origins = map[rowID]retrievers.Origin{}
		t.env.OriginOf = func(query retrievers.Query) retrievers.Origin { return t.origins[rowID{query.ID, query.Text}] }
	}
	return t
}

// prepared returns all the rows of a split, after their steps.
func (t *trainingData) prepared(split *splits.Split) (*splitRows, error) {
	rows, err := t.workspace.readRows(split, 0)
	if err != nil {
		return nil, err
	}
	t.system.use(rows)
	return rows, rows.prepare(t.workspace)
}

// give returns the rows of a dataset that the method may learn from, and notes that it has them.
func (t *trainingData) give(d *splits.Dataset) (*splitRows, []datasets.Item, error) {
	scored := t.system.Job.Split
	split := d.TrainingSplit(scored)
	if split == nil {
		return nil, nil, fmt.Errorf(`the method learns from a train split, which dataset %q lacks: give it one with train = "FILE"`, d.Name)
	}
	rows, err := t.prepared(split)
	switch {
	case err != nil:
		return nil, nil, err
	case !rows.file.HasGold && split.Name != splits.Train:
		return nil, nil, fmt.Errorf(`%v has folds, but no gold for them to learn from: `+
			`give "folds" to a split with gold alone, as in dev = { path = "FILE", folds = 10 }`, split)
	case !rows.file.HasGold:
		return nil, nil, fmt.Errorf("the %s split of dataset %q has no gold answers", split.Name, d.Name)
	}
	items := rows.Items
	if t.held != nil {
		var leaks int
		items, leaks = t.held.Outside(rows.Rows)
		if leaks > 0 {
			t.system.warn(results.OverlapWarning, "%v shares rows or documents with the folds of dataset %q: "+
				"each fold learns without those that it holds", split, scored.Dataset.Name)
		}
		if len(items) == 0 {
			return nil, nil, fmt.Errorf("%v has no rows outside the fold", split)
		}
	}
	t.given = append(t.given, givenRows{split: split, items: items})
	return rows, items, nil
}

// trainOn is the method's Env.TrainOn. Methods that ask for the same rows share one Training.
func (t *trainingData) trainOn(names []string) (*runners.Training, error) {
	w, scored := t.workspace, t.system.Job.Split
	sources, pooled := splits.Datasets{scored.Dataset}, len(names) > 0
	if pooled {
		var err error
		sources, err = w.grid.Datasets.ForTraining(names, scored.Dataset)
		if err != nil {
			return nil, err
		}
	}
	names, parts := make([]string, len(sources)), make([][]datasets.Item, len(sources))
	for i, d := range sources {
		rows, items, err := t.give(d)
		if err != nil {
			return nil, err
		}
		if t.held == nil && scored.SharesItems(rows.Split) {
			t.given[len(t.given)-1].holdScored = true
			t.system.warn(results.OverlapWarning, "dataset %q: split %s shares rows with the train split: if system %q is fitted to them "+
				"or draws examples from them, its scores are optimistic", scored.Dataset.Name, scored.Name, t.system.Job.System)
		}
		names[i], parts[i] = d.Name, items
	}

	key := digest.Of(names, pooled)
	if t.held != nil {
		key = digest.Of(key, scored.String(), t.held.Fold)
	}
	switch {
	case w.trainings[key] != nil:
	case pooled:
		w.trainings[key] = runners.Pool(names, parts)
	default:
		w.trainings[key] = runners.NewTraining(scored.Dataset.TrainingSplit(scored).File().Name, parts[0])
	}
	return w.trainings[key], nil
}

// finish compares the given rows with the items that the method will predict.
func (t *trainingData) finish(items []datasets.Item) error {
	scored := t.system.Job.Split
	for _, rows := range t.given {
		if !rows.holdScored || len(scored.Steps)+len(rows.split.Steps) == 0 {
			continue
		}
		if id, ok := reworded(items, rows.items); ok {
			return fmt.Errorf(`row %s is scored, and %v has it with another text, so it could be its own example: `+
				`give both the same steps, or use "folds"`, id, rows.split)
		}
	}
	if t.origins != nil {
		t.noteOrigins(items)
	}
	return nil
}

// reworded returns the id of a row to which two preparations of one file give different
// texts. A method would not know it among its examples, since it goes by id and text.
func reworded(scored, examples []datasets.Item) (id string, ok bool) {
	texts := make(map[string]string, len(scored))
	for _, item := range scored {
		texts[item.Input.ID] = item.Input.Text
	}
	i := slices.IndexFunc(examples, func(item datasets.Item) bool {
		text, shared := texts[item.Input.ID]
		return shared && text != item.Input.Text
	})
	if i < 0 {
		return "", false
	}
	return examples[i].Input.ID, true
}

// noteOrigins records which split each given row comes from, so that a run
// file is not asked for the ranking of a row of another split.
func (t *trainingData) noteOrigins(items []datasets.Item) {
	scored := t.system.Job.Split
	train := scored.Dataset.TrainingSplit(scored)
	for _, rows := range t.given {
		origin := retrievers.OtherRow
		if rows.split.SameIDs(scored) {
			origin = retrievers.EvaluatedRow
		} else if train != nil && rows.split.SameIDs(train) {
			origin = retrievers.TrainingRow
		}
		for _, item := range rows.items {
			idInPool := rows.split.Dataset.Name + ":" + item.Input.ID
			t.origins[rowID{item.Input.ID, item.Input.Text}] = origin
			t.origins[rowID{idInPool, item.Input.Text}] = retrievers.OtherRow
		}
	}
	for _, item := range items {
		delete(t.origins, rowID{item.Input.ID, item.Input.Text})
	}
}
