package retrievers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
	"github.com/claimgrid/claimgrid/retrievers/internal/search"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// The rules of expansion.
const (
	expandBo1 = "bo1"
	expandKL  = "kl"
	expandRM3 = "rm3"
)

// expandedQueryNote names the expanded query in an item's record.
const expandedQueryNote = "expanded query"

const (
	ignoredWeightsWarning = "as in Terrier, this weighting model ignores the expanded query's weights, so each added term " +
		"counts as much as the query's own; with another analyser it heeds them"
	smallCorpusWarning = `this rule of expansion adds no term in a corpus of under %d documents: use rule = "bo1", ` +
		`or for pools give the weighting model statistics = "global"`
)

func expandDefinition() Definition {
	return Definition{
		Name: "expand",
		Help: "a second search, with terms from the best documents of a first, as in Terrier",
		Keys: []settings.Key{
			{Name: "first", Kind: settings.Retriever, Required: true, Help: "the retriever that finds the feedback documents"},
			{
				Name: "second", Kind: settings.Retriever,
				Help: "the weighting model, such as bm25, that searches with the expanded query to expand's own depth; if unset, first",
			},
			{
				Name: "rule", Kind: settings.Text, Default: expandBo1, Choices: []string{expandBo1, expandKL, expandRM3},
				Help: "how terms are chosen and weighted",
			},
			{Name: "documents", Kind: settings.Int, Default: 3, Range: settings.AtLeast(1), Help: "how many documents give feedback"},
			{
				Name: "terms", Kind: settings.Int, Default: 10, Range: settings.AtLeast(1),
				Help: "how many of their terms are taken, some of which may be the query's; bo1 and kl take no fewer than the query has",
			},
			{
				Name: "query_weight", Kind: settings.Float, Default: 0.6, Range: settings.Between(0, 1),
				When: settings.When{Key: "rule", Is: []string{expandRM3}},
				Help: "the original query's share of the expanded one",
			},
		},
		Build: buildExpand,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			return env.SearchCalls(spec.Spec("first"), scope)
		},
	}
}

func buildExpand(env Env, spec *settings.Spec) (Retriever, error) {
	e := &expand{env: env, firstSpec: spec.Spec("first"), documents: spec.Int("documents"), rule: expansionOf(spec)}
	if depth := e.firstSpec.Int("depth"); depth < e.documents {
		return nil, fault.Inputf(`key "documents": want %d feedback documents, but the depth of "first" is %d`, e.documents, depth)
	}
	var err error
	e.first, err = env.Retriever(e.firstSpec)
	if err != nil {
		return nil, err
	}
	e.second, err = buildSecond(env, spec)
	if err != nil {
		return nil, err
	}
	e.asTerrier = e.second.options.Name == analyzer.Terrier
	if !e.asTerrier {
		e.second.model = e.second.model.Weighted()
	}
	return e, nil
}

// buildSecond returns the weighting model that searches with the expanded query.
func buildSecond(env Env, spec *settings.Spec) (*lexical, error) {
	secondSpec := cmp.Or(spec.Spec("second"), spec.Spec("first"))
	built, err := env.RetrieverDefinition(secondSpec).Build(env, secondSpec)
	second, weighs := built.(*lexical)
	switch {
	case err != nil || weighs:
		return second, err
	case spec.Has("second"):
		return nil, fault.Inputf(`key "second": %s cannot search with weighted terms: use a weighting model, such as bm25`, secondSpec.Type)
	}
	return nil, fault.Inputf(`key "first": %s can find the feedback documents, but cannot search with weighted terms: `+
		`add a weighting model for that, as in second = "bm25"`, secondSpec.Type)
}

func expansionOf(spec *settings.Spec) weighting.Expansion {
	switch spec.Text("rule") {
	case expandKL:
		return weighting.KL(spec.Int("terms"))
	case expandRM3:
		return weighting.RM3(spec.Int("terms"), spec.Float("query_weight"))
	}
	return weighting.Bo1(spec.Int("terms"))
}

// expand is pseudo-relevance feedback. Terms and their statistics are those of the second retriever's index.
type expand struct {
	env       Env
	first     Retriever
	firstSpec *settings.Spec
	second    *lexical
	documents int
	rule      weighting.Expansion

	// asTerrier is set with Terrier's analyser, to give Terrier's results even where they are arbitrary: ties among documents
	// and among terms go its way, terms of weight 0 match documents, and a model may ignore the weights.
	asTerrier bool
}

func (e *expand) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	ranker, err := e.second.ranker(ctx, query)
	if err != nil {
		return nil, err
	}
	feedback, err := e.feedback(ctx, ranker, query)
	if err != nil {
		return nil, err
	}
	terms := ranker.Expand(query.Text, feedback, e.rule)
	if !e.asTerrier {
		terms = slices.DeleteFunc(terms, func(term weighting.QueryTerm) bool { return term.Weight == 0 })
	}
	trace.Note(ctx, expandedQueryNote, spellTerms(terms))
	if e.second.model.IgnoresWeight {
		trace.Warn(ctx, ignoredWeightsWarning)
	}
	if ranker.Documents() < e.rule.FewestDocuments {
		trace.Warn(ctx, fmt.Sprintf(smallCorpusWarning, e.rule.FewestDocuments))
	}
	result, err := ranker.SearchTerms(terms, query.Limit, query.Among)
	if err != nil {
		return nil, err
	}
	return ranker.hits(ctx, result), nil
}

// feedback makes the first search, and reads its best documents.
func (e *expand) feedback(ctx context.Context, ranker *readyRanker, query Query) (weighting.Feedback, error) {
	query.Limit = e.documents
	if e.asTerrier {
		query.Limit = e.firstSpec.Int("depth") // to see all that tie for the last place
	}
	ranking, err := e.first.Search(ctx, query)
	if err != nil {
		return weighting.Feedback{}, err
	}
	best := ranking
	if e.asTerrier {
		best = ranker.TerrierTop(ranking, e.documents)
	}
	documents, err := Texts(ctx, e.env, e.firstSpec, query, best)
	if err != nil {
		return weighting.Feedback{}, err
	}
	feedback := ranker.Feedback(ranking, documents)
	if e.asTerrier {
		feedback.Candidates, err = ranker.TerrierOrder(feedback.Candidates, e.rule, e.textsOf(ctx, e.second.whole(query.Corpus)))
	}
	return feedback, err
}

func (e *expand) textsOf(ctx context.Context, corpus *datasets.Corpus) search.TextSource {
	return func(id string) (string, error) {
		found, _, err := lookUp(ctx, e.env, corpus, []string{id})
		if len(found) == 0 {
			return "", err
		}
		return found[0].Text, nil
	}
}

// spellTerms writes a query as Terrier does, as in "flood^1.250000000 dam^0.310000000".
func spellTerms(terms []weighting.QueryTerm) string {
	words := make([]string, len(terms))
	for i, term := range terms {
		words[i] = fmt.Sprintf("%s^%.9f", term.Text, term.Weight)
	}
	return strings.Join(words, " ")
}
