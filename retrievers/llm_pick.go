package retrievers

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"sort"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed prompts/pick.tmpl
var pickPrompt string

func pickDefinition() Definition {
	return Definition{
		Name: "llm-pick",
		Help: "a chat model picks the best k of a whole pool, in rounds if the pool does not fit its context",
		Keys: llmKeys(pickPrompt,
			settings.Key{Name: "k", Kind: settings.Int, Default: 5, Range: settings.AtLeast(1), Help: "how many documents are picked"},
			settings.Key{Name: "window", Kind: settings.Int, Range: settings.AtLeast(2), Help: "the most documents in one prompt; as many as fit if unset"},
		),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			p := pick{k: spec.Int("k"), window: spec.Int("window")}
			if spec.Has("window") && p.window <= p.k {
				return nil, fault.Inputf(`key "window": %d must be above k, %d, or a round would drop no document`, p.window, p.k)
			}
			var err error
			p.judge, err = newJudge(env, spec, "ranking", sampleListData())
			return newLLMRanker(env, spec, p), err
		},
	}
}

// pick holds a tournament. Candidates are split into groups that each fit one
// prompt, and each group's best k go on, until one prompt holds all that are left.
type pick struct {
	judge
	k      int
	window int // 0 for no bound but the context
}

func (p pick) rank(ctx context.Context, query Query, candidates []datasets.Document) ([]answers.Hit, error) {
	var missing error
	for round := 1; ; round++ {
		if missing != nil {
			trace.Guess(ctx)
		}
		groups, err := p.split(ctx, query, candidates)
		if err != nil {
			return nil, err
		}
		if len(groups) == 1 {
			best, err := p.choose(ctx, "pick", query, candidates, p.k)
			if failed(err) {
				return nil, err
			}
			return hitsInOrder(best), gravest(missing, err)
		}
		if candidates, err = p.playRound(ctx, round, query, groups); failed(err) {
			return nil, err
		}
		missing = gravest(missing, err)
	}
}

// playRound returns each group's best k, in their prior order.
func (p pick) playRound(ctx context.Context, round int, query Query, groups [][]datasets.Document) ([]datasets.Document, error) {
	winners := slices.Clone(groups)
	errs := trace.Parallel(ctx, len(groups), func(ctx context.Context, i int) error {
		if len(groups[i]) <= p.k {
			return nil
		}
		best, err := p.choose(ctx, fmt.Sprintf("pick, round %d, group %d", round, i+1), query, groups[i], p.k)
		winners[i] = slices.DeleteFunc(slices.Clone(groups[i]), func(d datasets.Document) bool { return !slices.Contains(best, d) })
		return err
	})
	return slices.Concat(winners...), gravest(errs...)
}

// split cuts the candidates into runs, each as long as one prompt can hold.
// Unless there is just one, some run is longer than k, so every round drops a document.
func (p pick) split(ctx context.Context, query Query, candidates []datasets.Document) ([][]datasets.Document, error) {
	var groups [][]datasets.Document
	longest := 0
	for len(candidates) > 0 {
		n, err := p.fitting(ctx, query, candidates)
		if err != nil {
			return nil, err
		}
		n = max(n, 1) // a document too long for any prompt fails when it is sent
		groups, candidates, longest = append(groups, candidates[:n]), candidates[n:], max(longest, n)
	}
	if len(groups) > 1 && longest <= p.k {
		return nil, models.Failf(models.TooLong, "the model's context holds no more than k, %d, of these documents: lower k or passage_length", p.k)
	}
	return groups, nil
}

// fitting returns how many of the first candidates fit one prompt.
func (p pick) fitting(ctx context.Context, query Query, candidates []datasets.Document) (n int, err error) {
	most := len(candidates)
	if p.window > 0 {
		most = min(most, p.window)
	}
	n = sort.Search(most, func(i int) bool {
		messages, renderErr := p.prompt.RenderContext(ctx, newListData(query, candidates[:i+1], p.k))
		err = gravest(err, renderErr)
		return !p.model.Fits(messages)
	})
	return n, err
}
