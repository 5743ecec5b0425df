package retrievers

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed prompts/listwise.tmpl
var listwisePrompt string

func listwiseDefinition() Definition {
	return Definition{
		Name: "llm-listwise",
		Help: "a chat model orders a window of documents, which slides from the last to the first",
		Keys: llmKeys(listwisePrompt,
			settings.Key{Name: "window", Kind: settings.Int, Default: 20, Range: settings.AtLeast(2), Help: "the most documents in one prompt"},
			settings.Key{Name: "step", Kind: settings.Int, Range: settings.AtLeast(1), Help: "how far the window moves; half its size if unset"},
		),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			l := newListwise(spec)
			if l.step >= l.window {
				return nil, fault.Inputf(`key "step": %d must be below the window, %d, or no document could rise from one window to the next`,
					l.step, l.window)
			}
			return newLLMRanker(env, spec, l)
		},
		MaxCalls: listwiseCalls,
	}
}

// listwise makes one pass from the end of the list to its start. Each window
// hands its best window − step documents on to the next, so a model that judges
// rightly gets that many top places right (Sun et al., 2023).
type listwise struct {
	listPrompt
	window, step int
}

func newListwise(spec *settings.Spec) listwise {
	return listwise{window: spec.Int("window"), step: cmp.Or(spec.Int("step"), spec.Int("window")/2)}
}

func (l listwise) rank(ctx context.Context, asker ask.Asker, query Query, candidates []datasets.Document) ([]answers.Hit, error) {
	for end := len(candidates); ; end -= l.step {
		start := max(0, end-l.window)
		window := candidates[start:end]
		ordered, err := choose(ctx, asker, fmt.Sprintf("rank %d-%d", start+1, end), query, window, len(window))
		if err != nil {
			return nil, err
		}
		copy(window, ordered)
		if start == 0 {
			return hitsInOrder(candidates), nil
		}
	}
}

func (l listwise) trainingSize(int) int { return l.window }

func (l listwise) examples(ctx context.Context, asker ask.Asker, judged judgedQuery) ([]models.Example, error) {
	return listExample(ctx, asker, judged, len(judged.documents))
}

func listwiseCalls(_ Env, spec *settings.Spec, scope Scope) models.MaxCalls {
	l, sizes := newListwise(spec), candidateTokens(spec, scope)
	if len(sizes) < 2 {
		return nil
	}
	moves := (max(0, len(sizes)-l.window) + l.step - 1) / l.step
	return models.MaxChats(1+moves, spec.Spec("model"), promptTokens(spec, scope)+min(len(sizes), l.window)*mean(sizes))
}
