package retrievers

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

func mmrDefinition() Definition {
	return Definition{
		Name: "mmr",
		Help: "one retriever's best documents, reordered so that the first ones differ from each other",
		Keys: []settings.Key{
			{Name: "first", Kind: settings.Retriever, Required: true, Help: "the retriever that finds the candidates"},
			{Name: "similarity", Kind: settings.Retriever, Default: "tfidf-cosine", Help: "a retriever by cosines, which compares two documents"},
			{
				Name: "lambda", Kind: settings.Float, Default: 0.5, Range: settings.Between(0, 1),
				Help: "the weight of relevance against novelty; 1 keeps the order",
			},
			{Name: "top", Kind: settings.Int, Default: 50, Range: settings.AtLeast(1), Help: "how many of its documents are candidates"},
			{Name: "k", Kind: settings.Int, Default: 10, Range: settings.AtLeast(1), Help: "how many are picked, ahead of the others"},
		},
		Build: buildMMR,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			document := Scope{Text: strings.Repeat("word ", TypicalTokens), Corpus: scope.Corpus}
			document.Among = min(spec.Int("top"), cmp.Or(scope.Among, math.MaxInt))
			comparing := env.SearchCalls(spec.Spec("similarity"), document).Times(min(spec.Int("k"), document.Among) - 1)
			return env.SearchCalls(spec.Spec("first"), scope).Plus(comparing)
		},
	}
}

func buildMMR(env Env, spec *settings.Spec) (Retriever, error) {
	byCosine := func(d Definition) bool { return d.Cosine }
	if !byCosine(env.RetrieverDefinition(spec.Spec("similarity"))) {
		return nil, fault.Inputf(`key "similarity": the scores of %s are not cosines: use %s`,
			spec.Spec("similarity").Type, strings.Join(env.RetrieversThat(byCosine), " or "))
	}
	first, err := env.Retriever(spec.Spec("first"))
	if err != nil {
		return nil, err
	}
	similarity, err := env.Retriever(spec.Spec("similarity").With("depth", spec.Int("top")))
	return &mmr{env, spec, first, similarity}, err
}

// mmr picks documents by maximal marginal relevance (Carbonell and Goldstein, 1998). The next is the one with the highest
//
//	λ · relevance − (1 − λ) · its greatest similarity to one that is picked
//
// which is also its score. Relevance is the first retriever's score, scaled to run from 0 to 1 among
// the candidates. A negative similarity counts as 0.
type mmr struct {
	env               Env
	spec              *settings.Spec
	first, similarity Retriever
}

func (m *mmr) Search(ctx context.Context, query Query) (hits []answers.Hit, err error) {
	err = trace.Distinct(ctx, func(ctx context.Context) error { // each pick is compared with the same candidates
		hits, err = m.pick(ctx, query)
		return err
	})
	return hits, err
}

func (m *mmr) pick(ctx context.Context, query Query) ([]answers.Hit, error) {
	wanted, lambda := query.Limit, m.spec.Float("lambda")
	query.Limit = max(m.spec.Int("top"), wanted)
	prior, err := m.first.Search(ctx, query)
	if err != nil || len(prior) == 0 {
		return nil, err
	}
	candidates := prior[:min(m.spec.Int("top"), len(prior))]
	query.Among = idsOf(candidates)
	documents, err := Texts(ctx, m.env, m.spec.Spec("first"), query, candidates)
	if err != nil {
		return nil, err
	}
	corpus, err := corpusOfCandidates(ctx, m.env, m.spec.Spec("first"), query)
	if err != nil {
		return nil, err
	}

	var picked []answers.Hit
	closest, isPicked := make([]float64, len(candidates)), make([]bool, len(candidates))
	for {
		next, best := -1, answers.Hit{}
		for d, id := range query.Among {
			relevance := fusion{rule: fuseNormalized}.share(candidates, d)
			score := float64(lambda*relevance) - float64((1-lambda)*closest[d])
			if !isPicked[d] && (next < 0 || score > best.Score) {
				next, best = d, answers.Hit{ID: id, Score: score}
			}
		}
		if len(picked) > 0 { // of equal scores the more relevant comes first, whatever its id
			best.Score = min(best.Score, float64(math.Nextafter32(float32(picked[len(picked)-1].Score), float32(math.Inf(-1)))))
		}
		picked, isPicked[next] = append(picked, best), true
		if len(picked) == min(m.spec.Int("k"), len(candidates), wanted) {
			break
		}
		like := Query{Text: documents[next].Text, Language: query.Language, Corpus: corpus, Among: query.Among, Limit: len(candidates)}
		similar, err := m.similarity.Search(ctx, like)
		if err != nil {
			return nil, err
		}
		for d, similarity := range scoresOf(query.Among, similar) {
			closest[d] = max(closest[d], similarity)
		}
	}
	return slices.Clip(appendBelow(picked, prior)[:min(wanted, len(prior))]), nil
}
