package justify

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/argument"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/joint"
	"github.com/claimgrid/claimgrid/settings"
)

// jointMethod is SAFE's retrieval-based summary.
func jointMethod() runners.Definition {
	passages := slices.DeleteFunc(evidence.Keys(), func(key settings.Key) bool { return key.Name == "evidence" })
	return runners.Definition{
		Task:     datasets.Justify,
		Name:     "joint",
		Help:     "retrieves passages and summarises them, with a dense retriever and a summariser that are trained together",
		Keys:     slices.Concat(joint.Keys(), passages, groundingKeys(), verifierKeys()),
		Predicts: predicts,
		Build:    buildJoint,
		Evidence: evidence.Use,
		MaxCalls: func(_ runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return joint.MaxCalls(spec, in).Plus(groundingCalls(spec), verifierCalls(spec, in))
		},
	}
}

func buildJoint(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	grounder, err := newGrounder(env, spec)
	if err != nil {
		return nil, err
	}
	var finder *evidence.Finder // the finder and the system use each other, but only once an item is run
	system, err := joint.New(env, spec, joint.Sources{
		Corpus:  func(in datasets.Input) *datasets.Corpus { return finder.Corpus(in) },
		Uncut:   func(in datasets.Input) *datasets.Corpus { return finder.Uncut(in) },
		Article: func(in datasets.Input) []datasets.Document { return finder.Own(in) },
	})
	if err != nil {
		return nil, err
	}
	system.Summariser.OnCutOff = noteCutSummary
	finder, err = evidence.NewWith(env, spec, system, spec.Spec("evidence").Int("depth"))
	if err != nil {
		return nil, err
	}
	env.AddEvidence = finder.AddEvidence
	method, err := newPipeline(env, spec, func(ctx context.Context, in datasets.Input) (answers.Prediction, error) {
		text, err := system.Summarise(ctx, in, evidence.Texts(in.Evidence))
		if err != nil {
			return answers.Prediction{}, err
		}
		if text != "" { // an empty summary says that nothing bears on the claim
			text, err = readProse(models.Reply{Text: text})
		}
		if err != nil {
			return answers.Prediction{}, err
		}
		// The summariser writes as its targets were written: in premises, or in prose.
		premises, notPremises := argument.Parse(text)
		if notPremises == nil {
			return grounder.summary(ctx, premises, in.Evidence)
		}
		return answers.Prediction{Text: text}, nil
	})
	return finder.Before(method), err
}
