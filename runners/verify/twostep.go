package verify

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/trace"
)

// twoStep follows Acosta, Morales and Gómez-Adorno (2025): extract sentences
// from the evidence and label each, then aggregate the labels into a verdict.
type twoStep struct {
	extractor        *prompting.Prompter
	form             extraction
	ignoreUngrounded bool
	aggregate        aggregator
	noEvidence       string // the verdict when no sentence counts
}

// Predict takes an input whose evidence has been found.
func (m *twoStep) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	findings, err := m.extract(ctx, in)
	if err != nil {
		return nil, err
	}

	premises, counted := m.ground(ctx, findings, in.Evidence)
	if len(counted) == 0 {
		trace.Count(ctx, "no-evidence", 1)
		return runners.One(answers.Prediction{Label: m.noEvidence, Premises: premises}), nil
	}

	verdict, err := m.aggregate(ctx, in, counted)
	if err != nil {
		return nil, runners.Keep(err, runners.One(answers.Prediction{Premises: premises}))
	}
	return runners.One(answers.Prediction{Label: verdict, Premises: premises}), nil
}

// extract has the model copy and label the sentences that decide the claim.
func (m *twoStep) extract(ctx context.Context, in datasets.Input) ([]finding, error) {
	if len(in.Evidence) == 0 {
		return nil, nil // any sentence would be invented
	}
	reply, err := m.extractor.Ask(ctx, in)
	if err != nil {
		return nil, err
	}
	findings, err := m.form.read(reply)
	if len(findings) > m.form.most {
		trace.Warn(ctx, "the model gave more sentences than were asked for, and the rest were left out")
		findings = findings[:m.form.most]
	}
	return findings, err
}

// ground looks each finding up in the evidence. It returns all of them as premises, and those that count for the verdict.
func (m *twoStep) ground(ctx context.Context, findings []finding, documents []datasets.Document) ([]answers.Premise, []finding) {
	var premises []answers.Premise
	var counted []finding
	ungrounded := 0
	for _, f := range findings {
		source, ok := evidence.Quoted(f.Text, documents)
		premises = append(premises, answers.Premise{Text: f.Text, Relation: f.Label, Source: source, Ungrounded: !ok})
		if !ok {
			ungrounded++
			trace.Warn(ctx, "an extracted sentence is not in the evidence")
		}
		if ok || !m.ignoreUngrounded {
			counted = append(counted, f)
		}
	}
	trace.Count(ctx, "sentences", len(findings))
	trace.Count(ctx, "ungrounded", ungrounded)
	return premises, counted
}
