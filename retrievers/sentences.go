package retrievers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

func sentencesDefinition() Definition {
	return Definition{
		Name: "sentences",
		Help: "one retriever's best documents, of whose sentences another selects the best; the corpus is one of sentences or passages",
		Keys: []settings.Key{
			{Name: "first", Kind: settings.Retriever, Required: true, Help: "the retriever that ranks whole documents"},
			{Name: "second", Kind: settings.Retriever, Required: true, Help: "the retriever that ranks their sentences"},
			{Name: "top", Kind: settings.Int, Default: 3, Range: settings.AtLeast(1), Help: "how many documents give their sentences"},
			{Name: "per_document", Kind: settings.Int, Range: settings.AtLeast(1), Help: "the most sentences selected of one document"},
			{Name: "threshold", Kind: settings.Float, Help: "the lowest score of the second retriever at which a sentence is selected"},
		},
		Build:    buildSentences,
		MaxCalls: sentencesCalls,
	}
}

func buildSentences(env Env, spec *settings.Spec) (_ Retriever, err error) {
	s := &sentenceSelector{env: env, top: spec.Int("top"), perDocument: math.MaxInt, threshold: math.Inf(-1)}
	if spec.Has("per_document") {
		s.perDocument = spec.Int("per_document")
	}
	if spec.Has("threshold") {
		s.threshold = spec.Float("threshold")
	}
	s.first, err = ofDocuments(env).Retriever(spec.Spec("first"))
	if err != nil {
		return nil, err
	}
	key := stages.NewKey("candidate sentences", spec.Spec("first").Digest(), s.top)
	env.wrappings = append(slices.Clip(env.wrappings), wrapping{key: key, apply: s.withCandidates, narrows: true})
	s.second, err = env.Retriever(spec.Spec("second"))
	return s, err
}

// A sentenceSelector is the first two stages of the FEVER pipeline (Thorne et al., 2018): retrieve
// documents, then select their sentences. Its hits are sentences under the corpus's own ids.
type sentenceSelector struct {
	env              Env
	first, second    Retriever
	top, perDocument int
	threshold        float64
}

func (s *sentenceSelector) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	wanted := query.Limit
	query, err := s.withCandidates(ctx, query)
	if err != nil || len(query.Among) == 0 {
		return nil, err
	}
	ranked, err := s.second.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	var selected []answers.Hit
	taken := map[string]int{}
	for _, hit := range ranked {
		document := datasets.AbstractOf(hit.ID)
		if hit.Score >= s.threshold && taken[document] < s.perDocument && len(selected) < wanted {
			selected = append(selected, hit)
			taken[document]++
		}
	}
	return selected, nil
}

// withCandidates returns the query of the second retriever, which is among the sentences of the first one's documents.
func (s *sentenceSelector) withCandidates(ctx context.Context, query Query) (Query, error) {
	whole, err := forDocuments(ctx, query)
	if err != nil {
		return Query{}, err
	}
	whole.Limit = s.top
	documents, err := s.first.Search(ctx, whole)
	if err != nil {
		return Query{}, err
	}
	query.Among, err = s.sentencesOf(ctx, query, documents)
	query.Limit = len(query.Among)
	return query, err
}

// sentencesOf returns the ids of the documents' sentences that the query may find, in order.
func (s *sentenceSelector) sentencesOf(ctx context.Context, query Query, documents []answers.Hit) ([]string, error) {
	outlines, absent, err := lookUp(ctx, s.env, outlinesOf(query.Corpus), idsOf(documents))
	if err != nil {
		return nil, err
	}
	if len(absent) > 0 {
		trace.Warn(ctx, "the first stage returned documents of which the corpus has no sentence")
	}
	among := make(map[string]bool, len(query.Among))
	for _, id := range query.Among {
		among[id] = true
	}
	candidates := []string{}
	for _, outline := range outlines {
		var ids []string
		if err := json.Unmarshal([]byte(outline.Text), &ids); err != nil {
			return nil, fault.Fatal(fmt.Errorf("reading the cached texts of %s: %w", query.Corpus.Name, err))
		}
		for _, id := range ids {
			if query.Among == nil || among[id] {
				candidates = append(candidates, id)
			}
		}
	}
	return candidates, nil
}

// sentencesCalls counts the sentences of the corpus's longest documents, or without a corpus as many as the second retriever takes.
func sentencesCalls(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
	whole, ofSentences := scope, scope
	if scope.Corpus != nil {
		whole.Corpus = parentsOf(scope.Corpus)
	}
	second := spec.Spec("second")
	ofSentences.Among = cmp.Or(scope.Among, second.Int("max_candidates"), second.Int("depth"))
	calls := env.SearchCalls(second, ofSentences)
	if len(calls) > 0 && scope.Corpus != nil { // or else the corpus need not be read
		most, err := mostSentences(env, scope.Corpus, spec.Int("top"))
		if err == nil && most > 0 { // the search reports an error
			ofSentences.Among = min(most, cmp.Or(scope.Among, second.Int("max_candidates"), most))
			calls = env.SearchCalls(second, ofSentences)
		}
	}
	return env.SearchCalls(spec.Spec("first"), whole).Plus(calls)
}

// mostSentences returns the most sentences that so many documents of a corpus have together.
func mostSentences(env Env, corpus *datasets.Corpus, documents int) (int, error) {
	key := stages.NewKey("most sentences", corpus.Key, documents)
	return stages.Get(context.Background(), env.Stages, key, func(ctx context.Context) (total int, _ error) {
		var lengths []int
		for sentences, err := range sentenceGroups(corpus) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return 0, err
			}
			lengths = append(lengths, len(sentences))
		}
		slices.Sort(lengths)
		for _, n := range lengths[max(0, len(lengths)-documents):] {
			total += n
		}
		return total, nil
	})
}
