package retrievers

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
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
			l := listwise{window: spec.Int("window"), step: spec.Int("step")}
			if !spec.Has("step") {
				l.step = l.window / 2
			}
			if l.step >= l.window {
				return nil, fault.Inputf(`key "step": %d must be below the window, %d, or no document could rise from one window to the next`, l.step, l.window)
			}
			var err error
			l.judge, err = newJudge(env, spec, "ranking", sampleListData())
			return newLLMRanker(env, spec, l), err
		},
	}
}

// listwise makes one pass from the end of the list to its start. Each window
// hands its best window − step documents on to the next, so a model that judges
// rightly gets that many top places right (Sun et al., 2023).
type listwise struct {
	judge
	window, step int
}

func (l listwise) rank(ctx context.Context, query Query, candidates []datasets.Document) ([]answers.Hit, error) {
	var missing error
	for end := len(candidates); ; end -= l.step {
		start := max(0, end-l.window)
		if missing != nil {
			trace.Guess(ctx)
		}
		window := candidates[start:end]
		ordered, err := l.choose(ctx, fmt.Sprintf("rank %d-%d", start+1, end), query, window, len(window))
		if failed(err) {
			return nil, err
		}
		missing = gravest(missing, err)
		copy(window, ordered)
		if start == 0 {
			return hitsInOrder(candidates), missing
		}
	}
}
