package retrievers

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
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
			settings.Key{
				Name: "scale", Kind: settings.Int, Default: 10, Range: settings.Between(1, 1000),
				Help: "the highest grade; the lowest is 0",
			},
		),
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			return newLLMRanker(env, spec, pointwise{spec.Int("scale")})
		},
		MaxCalls: func(_ Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			sizes := candidateTokens(spec, scope)
			return models.MaxChats(len(sizes), spec.Spec("model"), promptTokens(spec, scope)+mean(sizes))
		},
	}
}

// pointData is what the pointwise prompt is rendered with.
type pointData struct {
	Query    string
	Language string
	Passage  string
	Scale    int
	ask.Named
	DocumentFields map[string]string `json:",omitempty"`
}

func (p pointwise) view(query Query, document datasets.Document) pointData {
	shown := ask.Passages([]datasets.Document{document})[0]
	return pointData{query.Text, query.Language, document.Text, p.scale, ask.FieldsOf(query.Fields), shown.DocumentFields}
}

// pointwise scores a document by its grade plus a fraction below 1 that falls
// with its prior rank, so that equal grades keep their prior order.
type pointwise struct {
	scale int
}

func (p pointwise) question() ask.Question {
	grade := schema.Integer(schema.Key("minimum", 0), schema.Key("maximum", p.scale))
	return ask.Question{Schema: schema.Object(schema.Key("grade", grade)), Sample: pointData{}}
}

func (p pointwise) rank(ctx context.Context, asker ask.Asker, query Query, candidates []datasets.Document) ([]answers.Hit, error) {
	n := len(candidates)
	hits := make([]answers.Hit, n)
	errs := trace.Parallel(ctx, n, func(ctx context.Context, i int) error {
		grade, err := p.grade(ctx, asker, query, candidates[i])
		hits[i] = answers.Hit{ID: candidates[i].ID, Score: float64(grade) + float64(n-1-i)/float64(n)}
		return err
	})
	if err := models.Gravest(errs...); err != nil {
		return nil, err
	}
	slices.SortFunc(hits, answers.Compare)
	return hits, nil
}

func (p pointwise) grade(ctx context.Context, asker ask.Asker, query Query, document datasets.Document) (int, error) {
	asker.Step = "grade " + document.ID
	reply, err := asker.Ask(ctx, p.view(query, document))
	if err != nil {
		return 0, err
	}
	grade, err := reply.Number(0, p.scale, "grade", "score")
	if err != nil {
		return 0, models.Failf(models.Unreadable, `the reply has no "grade" from 0 to %d: %v`, p.scale, err)
	}
	return grade, nil
}

// trainingSize gives each relevant document another that is not.
func (p pointwise) trainingSize(relevant int) int { return 2 * relevant }

// examples gives the query's most relevant documents the top of the scale, and the others their share of it.
func (p pointwise) examples(ctx context.Context, asker ask.Asker, judged judgedQuery) ([]models.Example, error) {
	highest := slices.Max(slices.Collect(maps.Values(judged.grades)))
	examples := make([]models.Example, len(judged.documents))
	for i, document := range judged.documents {
		answer := fmt.Sprintf(`{"grade": %d}`, p.scale*judged.grade(i)/highest)
		example, err := asker.Example(ctx, p.view(judged.query, document), answer)
		if err != nil {
			return nil, err
		}
		examples[i] = example
	}
	return examples, nil
}
