package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// normalizers lends retrievers the methods of the task normalize. They get no
// training rows, since the config's datasets usually hold the gold of another task.
type normalizers []runners.Definition

var errNoClaims = errors.New(`the method learns from posts with their claims, and within a retriever it is given none: ` +
	`run it in a config of its own, and give its answers to the retriever "rewrite-from-file"`)

func (n normalizers) env(of retrievers.Env) runners.Env {
	of.Model = ask.Untrained(of.Models).Model
	of.UnscoredTrain = func() ([]datasets.Item, error) { return nil, nil }
	return runners.Env{
		Env: of, Methods: n,
		Train:   func() (*runners.Training, error) { return nil, errNoClaims },
		TrainOn: func([]string) (*runners.Training, error) { return nil, errNoClaims },
	}
}

func (n normalizers) Build(
	of retrievers.Env, spec *settings.Spec, output string,
) (func(context.Context, retrievers.Query) (string, error), error) {
	env := n.env(of)
	definition, err := env.Definition(spec)
	if err != nil {
		return nil, err
	}
	outputs := definition.OutputNames(spec)
	output = cmp.Or(output, outputs[len(outputs)-1])
	switch {
	case slices.Contains(outputs, output):
	case len(outputs) == 1:
		return nil, fmt.Errorf(`key "output": the method %q has only one output`, spec.Type)
	default:
		return nil, suggest.Unknown("output", output, outputs)
	}
	method, err := definition.Build(env, spec)
	if err != nil {
		return nil, fmt.Errorf(`key "system": %w`, err)
	}
	return func(ctx context.Context, query retrievers.Query) (string, error) {
		answers, err := method.Predict(ctx, datasets.Input{ID: query.ID, Text: query.Text, Language: query.Language, Fields: query.Fields})
		answer, finished := answers[output]
		switch {
		case err != nil && (!finished || !models.StatusOf(err).Final()):
			return "", err
		case strings.TrimSpace(answer.Text) == "":
			return "", models.Failf(models.Unreadable, "the method %q gave no claim to search with", spec.Type)
		}
		return answer.Text, nil
	}, nil
}

func (n normalizers) MaxCalls(of retrievers.Env, spec *settings.Spec, text string) models.MaxCalls {
	env := n.env(of)
	definition, _ := env.Definition(spec) // Build has found it
	return definition.MostCalls(env, spec, datasets.Input{Text: text})
}
