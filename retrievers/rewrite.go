package retrievers

import (
	"context"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// A rewriter returns the texts to search with in place of a query's own. There is at least one.
type rewriter func(ctx context.Context, query Query) ([]string, error)

// rewriteKeys returns the keys of every retriever that rewrites queries, followed by one's own.
func rewriteKeys(own ...settings.Key) []settings.Key {
	return append([]settings.Key{
		{Name: "retriever", Kind: settings.Retriever, Required: true, Help: "the retriever that searches with the new query"},
		{Name: "keep_query", Kind: settings.Bool, Default: false, Help: "whether the new query follows the old one, and does not replace it"},
	}, own...)
}

// rewriting has a retriever search with the texts that a rewriter makes of a query. Several rankings are fused by reciprocal rank.
type rewriting struct {
	rewrite   rewriter
	keepQuery bool
	retriever member
}

func newRewriting(env Env, spec *settings.Spec, rewrite rewriter) (Retriever, error) {
	r := &rewriting{rewrite: rewrite, keepQuery: spec.Bool("keep_query")}
	key := stages.NewKey("rewritten", spec.Without("retriever", "depth").Digest())
	within := env.Within(key, func(ctx context.Context, query Query) (Query, error) {
		queries, err := r.queries(ctx, query)
		if err != nil {
			return Query{}, err
		}
		return queries[0], nil
	})
	var err error
	r.retriever.Retriever, err = within.Retriever(spec.Spec("retriever"))
	r.retriever.depth = spec.Spec("retriever").Int("depth")
	return r, err
}

func (r *rewriting) queries(ctx context.Context, query Query) ([]Query, error) {
	texts, err := r.rewrite(ctx, query)
	if err != nil {
		return nil, err
	}
	queries := slices.Repeat([]Query{query}, len(texts))
	for i, text := range texts {
		if r.keepQuery {
			text = query.Text + " " + text
		}
		queries[i].Text = strings.TrimSpace(text)
	}
	return queries, nil
}

func (r *rewriting) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	queries, err := r.queries(ctx, query)
	if err != nil {
		return nil, err
	}
	for _, rewritten := range queries {
		trace.Note(ctx, "rewritten query", rewritten.Text)
	}
	if len(queries) == 1 {
		return r.retriever.Search(ctx, queries[0])
	}
	rankings := make([][]answers.Hit, len(queries))
	errs := trace.Parallel(ctx, len(queries), func(ctx context.Context, i int) (err error) {
		queries[i].Limit = r.retriever.depth
		rankings[i], err = r.retriever.Search(ctx, queries[i])
		return err
	})
	if err := models.Gravest(errs...); err != nil {
		return nil, err
	}
	hits := FuseByReciprocalRank(rankings)
	return hits[:min(query.Limit, len(hits))], nil
}

// searchCalls is the MaxCalls of a retriever whose only calls are those of its key "retriever".
func searchCalls(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
	return env.SearchCalls(spec.Spec("retriever"), scope)
}
