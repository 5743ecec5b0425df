package retrievers

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

func rerankDefinition() Definition {
	return Definition{
		Name: "rerank",
		Help: "one retriever's best documents, reordered by another",
		Keys: []settings.Key{
			{Name: "first", Kind: settings.Retriever, Required: true, Help: "the retriever that finds the candidates"},
			{Name: "second", Kind: settings.Retriever, Required: true, Help: "the retriever that reorders them"},
			{
				Name: "top", Kind: settings.Int, Default: 100, Range: settings.AtLeast(1),
				Help: "how many of the first retriever's documents are reordered",
			},
			{
				Name: "keep_rest", Kind: settings.Bool, Default: true,
				Help: "whether the first retriever's other documents follow the reordered ones",
			},
		},
		Build: buildRerank,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			first := spec.Spec("first")
			candidates := scope
			candidates.Among = min(spec.Int("top"), first.Int("depth"), cmp.Or(scope.Among, math.MaxInt))
			return env.SearchCalls(first, scope).Plus(env.SearchCalls(spec.Spec("second"), candidates))
		},
	}
}

func buildRerank(env Env, spec *settings.Spec) (Retriever, error) {
	r := &rerank{env: env, firstSpec: spec.Spec("first"), top: spec.Int("top"), keepRest: spec.Bool("keep_rest")}
	var err error
	r.first, err = env.Retriever(r.firstSpec)
	if err != nil {
		return nil, err
	}
	key := stages.NewKey("candidates", r.firstSpec.Digest(), r.top)
	env.wrappings = append(slices.Clip(env.wrappings), wrapping{key: key, apply: r.withCandidates, narrows: true})
	r.second, err = env.Retriever(spec.Spec("second"))
	return r, err
}

// rerank gives the first retriever's top documents the second's scores.
// Candidates that the second does not return follow in their prior order, so
// reranking changes the order of the top and never its members.
type rerank struct {
	env           Env
	first, second Retriever
	firstSpec     *settings.Spec
	top           int
	keepRest      bool
}

func (r *rerank) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	wanted := query.Limit
	query.Limit = r.top
	if r.keepRest {
		query.Limit = max(r.top, wanted)
	}
	prior, err := r.first.Search(ctx, query)
	if err != nil || len(prior) == 0 {
		return nil, err
	}

	query, err = r.amongTop(ctx, query, prior)
	if err != nil {
		return nil, err
	}
	hits, err := r.second.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	trace.Count(ctx, "unscored", len(query.Among)-len(hits))
	if len(hits) == 0 {
		trace.Warn(ctx, "the second stage scored no candidate, so the order is the first stage's")
	}
	hits = appendBelow(hits, prior)
	return hits[:min(wanted, len(hits))], nil
}

// amongTop returns the query of the second retriever.
func (r *rerank) amongTop(ctx context.Context, query Query, prior []answers.Hit) (_ Query, err error) {
	query.Among = idsOf(prior[:min(r.top, len(prior))])
	query.Limit = len(query.Among)
	query.Corpus, err = corpusOfCandidates(ctx, r.env, r.firstSpec, query)
	return query, err
}

// withCandidates is amongTop for a training query.
func (r *rerank) withCandidates(ctx context.Context, query Query) (Query, error) {
	query.Limit = r.top
	prior, err := r.first.Search(ctx, query)
	if err != nil {
		return Query{}, err
	}
	return r.amongTop(ctx, query, prior)
}

// appendBelow extends hits with those of prior that it lacks, each scored one
// below the last, so that a run file keeps their order.
func appendBelow(hits, prior []answers.Hit) []answers.Hit {
	ranked := make(map[string]bool, len(hits))
	score := 0.0
	for _, hit := range hits {
		ranked[hit.ID], score = true, hit.Score
	}
	all := append(make([]answers.Hit, 0, len(prior)), hits...)
	for _, hit := range prior {
		if !ranked[hit.ID] {
			score = min(score-1, math.Nextafter(score, math.Inf(-1)))
			all = append(all, answers.Hit{ID: hit.ID, Score: score})
		}
	}
	return all
}

func idsOf(hits []answers.Hit) []string {
	ids := make([]string, len(hits))
	for i, hit := range hits {
		ids[i] = hit.ID
	}
	return ids
}
