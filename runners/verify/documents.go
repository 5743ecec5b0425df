package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// perDocument is the last stage of the SciFact pipeline (Wadden et al., 2020): a
// method judges the claim by each document's selected sentences, which are its rationale.
type perDocument struct {
	judge runners.Method
}

// Predict takes an input whose evidence has been found. A document whose verdict fails does not affect those of the others.
func (m perDocument) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	cases := byDocument(in)
	judged := make([]answers.Prediction, len(cases))
	errs := trace.Parallel(ctx, len(cases), func(ctx context.Context, i int) error {
		outputs, err := m.judge.Predict(ctx, cases[i])
		if err != nil {
			outputs = runners.Kept(err)
		}
		judged[i] = outputs[""]
		return err
	})

	var all answers.Prediction
	for i, one := range judged {
		all.Premises = append(all.Premises, one.Premises...)
		if one.Label != "" && one.Label != datasets.NoSide {
			all.Documents = append(all.Documents, datasets.VerdictsOn(evidence.IDs(cases[i].Evidence), one.Label)...)
		}
	}
	trace.Count(ctx, "documents", len(cases))
	if err := models.Gravest(errs...); err != nil {
		return nil, runners.Keep(err, runners.One(all))
	}
	all.Label = datasets.ClaimLabel(all.Documents)
	return runners.One(all), nil
}

// byDocument returns the claim once for each document of its evidence, with only the passages of that one.
func byDocument(in datasets.Input) (cases []datasets.Input) {
	places := map[string]int{}
	for _, passage := range in.Evidence {
		document := datasets.AbstractOf(passage.ID)
		i, seen := places[document]
		if !seen {
			i, places[document] = len(cases), len(cases)
			cases = append(cases, in)
			cases[i].Evidence = nil
		}
		cases[i].Evidence = append(cases[i].Evidence, passage)
	}
	return cases
}

// newPerDocument builds a method whose examples and training rows are of one document each, as its inputs are.
func newPerDocument(
	env runners.Env, spec *settings.Spec, build func(runners.Env, *settings.Spec) (runners.Method, error),
) (runners.Method, error) {
	if env.EvidenceForm != datasets.DocumentVerdicts {
		return nil, errors.New(`key "judge_documents" needs a dataset that scores verdicts on documents, as the format "scifact" does: ` +
			`to label parts of other evidence, use the method "two-step"`)
	}
	if spec.Has("threshold") || spec.Has("tune_threshold") {
		return nil, errors.New(`key "judge_documents" can't be used with a threshold, since the claim's label then follows from its documents'`)
	}
	rows, open := documentRows{env.AddEvidence}, env.Model
	env.AddEvidence = rows.example
	env.Model = func(model *settings.Spec, objective training.Objective) (training.Handle, error) {
		return open(model, rows.objective(objective))
	}
	judge, err := build(env, spec)
	return perDocument{judge}, err
}

// documentRows splits training items by document.
type documentRows struct {
	addEvidence prompting.Completion
}

// of returns a row for each document that is found for an item, with the label that the gold gives that document.
func (r documentRows) of(ctx context.Context, item datasets.Item) (rows []datasets.Item, err error) {
	if item.Gold.Label == "" {
		return nil, nil
	}
	found, err := r.addEvidence(ctx, item)
	for _, in := range byDocument(found.Input) {
		row := item
		row.Input, row.Gold.Label = in, datasets.NoSide
		for _, gold := range item.Gold.Documents {
			if gold.ID == datasets.AbstractOf(in.Evidence[0].ID) {
				row.Gold.Label = gold.Label
			}
		}
		rows = append(rows, row)
	}
	return rows, err
}

// example returns the first of an item's rows that has the claim's label, or else its first. A row stays as it is.
func (r documentRows) example(ctx context.Context, item datasets.Item) (datasets.Item, error) {
	if len(item.Input.Evidence) > 0 {
		return item, nil
	}
	rows, err := r.of(ctx, item)
	if err != nil || len(rows) == 0 {
		item.Gold.Label = datasets.NoSide
		return item, err
	}
	return rows[max(0, slices.IndexFunc(rows, func(row datasets.Item) bool { return row.Gold.Label == item.Gold.Label }))], nil
}

// objective has a model learn from all the rows of each item.
func (r documentRows) objective(objective training.Objective) training.Objective {
	examples := objective.Examples
	if examples == nil {
		return objective
	}
	objective.Examples = func(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
		rows := make([][]datasets.Item, len(items))
		err := ask.EachRow(ctx, items, func(ctx context.Context, i int) (err error) {
			rows[i], err = r.of(ctx, items[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		return examples(ctx, slices.Concat(rows...))
	}
	return objective
}
