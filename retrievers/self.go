package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/wording"
)

// InCorpus reports whether the query is itself a document of its corpus, as in
// ArguAna. That takes both its id and its text, since queries and documents may
// be numbered alike. It reads the corpus's texts, so ask only after a hit has the id.
func InCorpus(ctx context.Context, env Env, query Query) (bool, error) {
	if query.Corpus == nil {
		return false, nil
	}
	found, _, err := lookUp(ctx, env, query.Corpus, []string{query.ID})
	return len(found) == 1 && wording.OneLine(found[0].Text) == wording.OneLine(query.Text), err
}

// withoutQuery returns the hits less the one that is the query itself.
func withoutQuery(ctx context.Context, env Env, query Query, hits []answers.Hit) ([]answers.Hit, error) {
	i := slices.IndexFunc(hits, func(hit answers.Hit) bool { return hit.ID == query.ID })
	if i < 0 {
		return hits, nil
	}
	itself, err := InCorpus(ctx, env, query)
	if !itself {
		return hits, err
	}
	return slices.Concat(hits[:i], hits[i+1:]), nil
}
