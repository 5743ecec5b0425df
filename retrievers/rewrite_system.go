package retrievers

import (
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// Normalizers are the methods that turn a post into the claim that it makes.
type Normalizers interface {
	// Build returns the method of a spec, as a function to the text of one of its outputs. The last is taken if none is named.
	Build(env Env, spec *settings.Spec, output string) (func(ctx context.Context, query Query) (string, error), error)

	// MaxCalls returns the most calls that the method makes for a text.
	MaxCalls(env Env, spec *settings.Spec, text string) models.MaxCalls
}

func systemRewriteDefinition() Definition {
	return Definition{
		Name: "rewrite-by-system",
		Help: "a retriever searches with the claim that a method of the task normalize makes of the query",
		Keys: rewriteKeys(
			settings.Key{
				Name: "system", Kind: settings.Normalizer, Required: true,
				Help: `the method and its keys, as in { method = "reflect", model = "gpt" }`,
			},
			settings.Key{Name: "output", Kind: settings.Text, Help: "which of the method's outputs is searched with; the last if unset"},
		),
		Build: buildSystemRewrite,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			return env.Normalizers.MaxCalls(env, spec.Spec("system"), scope.Text).Plus(searchCalls(env, spec, scope))
		},
	}
}

func buildSystemRewrite(env Env, spec *settings.Spec) (Retriever, error) {
	if env.Normalizers == nil {
		return nil, fault.Inputf("%s works only within a run", spec.Type)
	}
	normalize, err := env.Normalizers.Build(env, spec.Spec("system"), spec.Text("output"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.Type, err)
	}
	return newRewriting(env, spec, func(ctx context.Context, query Query) ([]string, error) {
		claim, err := normalize(ctx, query)
		return []string{claim}, err
	})
}
