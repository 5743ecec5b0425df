package verify

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

// reading is evidence.Reading for a method that gives a verdict. It also lets the method judge each document by itself.
func reading(method runners.Definition, later ...settings.Key) runners.Definition {
	build, calls := method.Build, method.MaxCalls
	method.Build = func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
		env.AddEvidence = refusingOtherFiles(env, spec)
		if spec.Bool("judge_documents") {
			return newPerDocument(env, spec, build)
		}
		return build(env, spec)
	}
	method.MaxCalls = func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
		first := calls(env, spec, in)
		if !spec.Bool("judge_documents") {
			return first
		}
		further := calls(env, spec.Without("evidence"), in) // the evidence is searched for once
		return first.Plus(further.Times(evidence.MostPassages(spec, in) - 1))
	}
	return evidence.Reading(method, append(later, settings.Key{
		Name: "judge_documents", Kind: settings.Bool,
		Help: "give each document a verdict of its own, from its sentences alone, as SciFact scores them",
	})...)
}

// refusingOtherFiles is the Env's AddEvidence, except that a row may not lose its evidence to a run file that was not made for it.
func refusingOtherFiles(env runners.Env, spec *settings.Spec) prompting.Completion {
	return func(ctx context.Context, item datasets.Item) (datasets.Item, error) {
		found, err := env.AddEvidence(ctx, item)
		lost := len(item.Input.Evidence) > 0 && len(found.Input.Evidence) == 0
		if err == nil && lost && evidence.InOtherSplitsFile(env, spec, item.Input) {
			err = datasets.BadInputf("training row %q needs its evidence retrieved as a scored item's is, and the run file has none for it: "+
				"give the run-file retriever the train split's file as train_path", item.Input.ID)
		}
		return found, err
	}
}
