package examples_test

import (
	"context"
	"log"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

const headlinePrompt = "Rewrite this post as a headline.\n{{.Text}}"

func buildHeadline(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	// The prompt is tried on the sample now, so a misspelt field costs no call.
	asker, err := env.Asker(spec, ask.Question{Step: "headline", Sample: datasets.Input{}})
	if err != nil {
		return nil, err
	}
	return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
		reply, err := asker.Ask(ctx, in)
		if err != nil {
			return nil, err
		}
		headline, err := reply.Line()
		if err != nil {
			return nil, err
		}
		return runners.One(answers.Prediction{Text: headline}), nil
	}), nil
}

// An asker fills in a prompt and sends it to the config's model. Retrievers,
// steps and checks get one from their Env in the same way.
func Example_askingAModel() {
	registry := components.Builtins()
	registry.Methods = append(registry.Methods, runners.Definition{
		Task:  datasets.Normalize,
		Name:  "headline",
		Help:  "asks a model for a headline",
		Keys:  ask.Keys(headlinePrompt),
		Build: buildHeadline,
		MaxCalls: func(_ runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return models.MaxChats(1, spec.Spec("model"), models.EstimateTokens(headlinePrompt+in.Text))
		},
	})
	registry.Providers = append(registry.Providers, lastLineProvider())
	if err := runConfig("testdata/asking.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// headline: ROUGE-1 0.80
	// copy: ROUGE-1 0.80
}
