package experiments

import (
	"fmt"
	"slices"
	"strings"
	"sync"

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
	basis     *basis          // is told what the method rests on
	scored    *splits.Split   // that the method works on
	system    string          // its name; "" for the steps of a split
	held      *splits.HeldOut // nil without cross-validation
	env       runners.Env     // through which the method asks

	mu    sync.Mutex
	asked map[string]*runners.Training // by the names of their datasets

	given   []givenRows
	derived []*training.Derived
	origins map[rowID]retrievers.Origin // nil unless the system reads a run file
}

// givenRows are rows that a method was given.
type givenRows struct {
	split *splits.Split
	items []datasets.Item

	onlyValidate bool // they choose a checkpoint, and are not learnt
	holdScored   bool // they are a pool of examples, and some of them are scored too
}

// A rowID has the text too, because rows of different splits may have the same id.
type rowID struct{ id, text string }

func newTrainingData(w *workspace, b *basis, scored *splits.Split, labels []string) *trainingData {
	t := &trainingData{workspace: w, basis: b, scored: scored, env: w.env, asked: map[string]*runners.Training{}}
	t.env.Labels, t.env.TrainOn, t.env.Model = labels, t.trainOn, t.model
	t.env.UsualLabels = scored.Format.UsualLabels
	t.env.Train = func() (*runners.Training, error) { return t.trainOn(nil) }
	t.env.UnscoredTrain = t.unscoredTrain
	return t
}

// trackOrigins lets the method ask which split a row comes from, as one that reads a run file must.
func (t *trainingData) trackOrigins() {
	t.origins = map[rowID]retrievers.Origin{}
	t.env.OriginOf = func(query retrievers.Query) retrievers.Origin { return t.origins[rowID{query.ID, query.Text}] }
}

// prepared returns all the rows of a split, after their steps.
func (t *trainingData) prepared(split *splits.Split) (*splitRows, error) {
	if err := checkHasInputs(split); err != nil {
		return nil, err
	}
	rows, err := t.workspace.preparedRows(split, 0)
	if err == nil {
		t.basis.use(rows)
	}
	return rows, err
}

// give returns the rows of a dataset that the method may learn from, and notes that it has them.
func (t *trainingData) give(d *splits.Dataset) (*splitRows, []datasets.Item, error) {
	scored := t.scored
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
		return nil, nil, fmt.Errorf("the %s split of dataset %q has no gold answers%s", split.Name, d.Name, rows.file.GoldHint)
	}
	items := rows.Items
	if t.held != nil {
		if err := t.checkStepSources(split); err != nil {
			return nil, nil, err
		}
		var leaks int
		items, leaks = t.held.Outside(rows.Rows)
		if leaks > 0 {
			t.basis.warn(results.OverlapWarning, "%v shares rows or documents with the folds of dataset %q: "+
				"each fold learns without those that it holds", split, scored.Dataset.Name)
		}
		if len(items) == 0 {
			return nil, nil, fmt.Errorf("%v has no rows outside the fold", split)
		}
	}
	items = rows.toLearnFrom(items)
	t.given = append(t.given, givenRows{split: split, items: items})
	return rows, items, nil
}

// checkStepSources refuses training rows that were prepared by a model which has learnt rows of the held-out fold.
func (t *trainingData) checkStepSources(split *splits.Split) error {
	for _, source := range split.StepSources {
		rows, err := t.workspace.preparedRows(source, 0)
		if err != nil {
			return err
		}
		whole := *rows.Rows
		whole.Folds = nil // a step's model learns all of its source, even one with folds
		if _, leaks := t.held.Outside(&whole); leaks > 0 {
			return fmt.Errorf("%v is prepared by a model that was fine-tuned on %v, which has rows of the held-out folds of dataset %q: "+
				`use a plain model in the step, or remove "folds"`, split, source, t.scored.Dataset.Name)
		}
	}
	return nil
}

// trainOn is the method's Env.TrainOn. It is safe to ask again for the same rows, from any goroutine.
func (t *trainingData) trainOn(names []string) (*runners.Training, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := strings.Join(names, "\n")
	if t.asked[key] == nil {
		gathered, err := t.gather(names)
		if err != nil {
			return nil, err
		}
		t.asked[key] = gathered
	}
	return t.asked[key], nil
}

// unscoredTrain is the method's Env.UnscoredTrain.
func (t *trainingData) unscoredTrain() ([]datasets.Item, error) {
	train := t.scored.Dataset.TrainingSplit(t.scored)
	if train == nil {
		return nil, nil
	}
	file, err := train.Load()
	if err != nil || !file.HasGold && train.Name == splits.Train {
		return nil, err
	}
	_, items, err := t.give(t.scored.Dataset)
	if err != nil || t.held != nil {
		return items, err
	}
	// The files' own rows are compared, since steps may change their texts, and --limit must not change what is learnt.
	scored, err := t.scored.Load()
	if err != nil {
		return nil, err
	}
	texts, isScored, sameFile := map[string]string{}, map[string]bool{}, t.scored.Overlaps(train)
	scoredItems := scored.Items
	if scored.HasGold && t.workspace.grid.Task.OnlyRanks() { // splits may share a file of queries, and differ in their qrels
		scoredItems = slices.DeleteFunc(slices.Clone(scoredItems), func(item datasets.Item) bool { return len(item.Gold.Relevance) == 0 })
	}
	for _, item := range scoredItems {
		texts[item.Input.ID] = item.Input.Text
	}
	for _, item := range file.Items {
		text, shared := texts[item.Input.ID]
		isScored[item.Input.ID] = shared && (sameFile || text == item.Input.Text)
	}
	kept := slices.DeleteFunc(slices.Clone(items), func(item datasets.Item) bool { return isScored[item.Input.ID] })
	if len(kept) < len(items) {
		t.basis.warn(results.OverlapWarning, "%v has rows of split %s, so system %q learns from only %d of its %d rows",
			train, t.scored.Name, t.system, len(kept), len(items))
	}
	learnt := map[string]bool{}
	for _, item := range file.Items {
		learnt[item.Input.Text] = learnt[item.Input.Text] || !isScored[item.Input.ID]
	}
	repeated := 0
	for _, item := range scoredItems {
		if learnt[item.Input.Text] {
			repeated++
		}
	}
	if repeated > 0 {
		t.basis.warn(results.OverlapWarning, "%v repeats the text of %d of the %d items of split %s, and what is fitted to it is given "+
			"those rows with their gold; for a program that needs no training rows, set train = false",
			train, repeated, len(scoredItems), t.scored.Name)
	}
	return kept, nil
}

// gather returns the training rows of some datasets. Methods that ask for the same rows share one Training.
func (t *trainingData) gather(names []string) (*runners.Training, error) {
	w, scored := t.workspace, t.scored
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
			t.given[len(t.given)-1].holdScored = rows.unanswered == nil // or else their texts are not known yet
			t.basis.warn(results.OverlapWarning, "dataset %q: split %s shares rows with the train split: if system %q is fitted to them "+
				"or draws examples from them, its scores are optimistic", scored.Dataset.Name, scored.Name, t.system)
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
	scored := t.scored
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
	scored := t.scored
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
