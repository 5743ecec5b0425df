package retrievers

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed prompts/pointwise.tmpl
var pointwisePrompt string

func pointwiseDefinition() Definition {
	return Definition{
		Name: "llm-pointwise",
		Help: "a chat model grades each document by itself",
		Keys: llmKeys(pointwisePrompt,
			settings.Key{Name: "scale", Kind: settings.Int, Default: 10, Range: settings.Between(1, 1000), Help: "the highest grade; the lowest is 0"},
		),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			judge, err := newJudge(env, spec, "grade", pointData{})
			return newLLMRanker(env, spec, pointwise{judge, spec.Int("scale")}), err
		},
	}
}

// pointData is what the pointwise prompt is rendered with.
type pointData struct {
	Query    string
	Language string
	Passage  string
	Scale    int
}

// pointwise scores a document by its grade plus a fraction below 1 that falls
// with its prior rank, so that equal grades keep their prior order.
type pointwise struct {
	judge
	scale int
}

func (p pointwise) rank(ctx context.Context, query Query, candidates []datasets.Document) ([]answers.Hit, error) {
	n := len(candidates)
	hits := make([]answers.Hit, n)
	missing := gravest(trace.Parallel(ctx, n, func(ctx context.Context, i int) error {
		grade, err := p.grade(ctx, query, candidates[i])
		hits[i] = answers.Hit{ID: candidates[i].ID, Score: float64(grade) + float64(n-1-i)/float64(n)}
		return err
	})...)
	if failed(missing) {
		return nil, missing
	}
	slices.SortFunc(hits, answers.Compare)
	return hits, missing
}

func (p pointwise) grade(ctx context.Context, query Query, document datasets.Document) (int, error) {
	data := pointData{query.Text, query.Language, document.Text, p.scale}
	schema := fmt.Sprintf(`{"type":"integer","minimum":0,"maximum":%d}`, p.scale)
	reply, err := p.ask(ctx, "grade "+document.ID, data, schema)
	if err != nil {
		return 0, err
	}
	grade, err := reply.Number(0, p.scale, p.field, "score")
	if err != nil {
		return 0, models.Failf(models.Unreadable, `the reply has no "grade" from 0 to %d: %v`, p.scale, err)
	}
	return grade, nil
}
