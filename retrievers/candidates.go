package retrievers

import (
	"cmp"
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// maxCandidatesKey belongs to every retriever that sends each candidate to a model for each query.
func maxCandidatesKey() settings.Key {
	return settings.Key{
		Name: "max_candidates", Kind: settings.Int, Default: 1000, Range: settings.AtLeast(1), Operational: true,
		Help: "stop the run if a query has more documents to rank than this",
	}
}

// candidatesOf returns the documents that such a retriever ranks: those of a first stage, or
// else the whole corpus. It reads no more of a corpus than it takes to find it too large.
func candidatesOf(ctx context.Context, env Env, spec *settings.Spec, query Query) ([]datasets.Document, error) {
	most := spec.Int("max_candidates")
	switch {
	case query.Corpus == nil:
		return nil, noCorpusError()
	case len(query.Among) > most:
		return nil, fault.Inputf(`%s would send %d documents to the model for one query, and max_candidates is %d: `+
			`lower the "top" of rerank, or raise max_candidates`, spec.Type, len(query.Among), most)
	case query.Among != nil:
		return documentsAmong(ctx, env, query)
	}
	var all []datasets.Document
	for document, err := range query.Corpus.Documents {
		if err != nil {
			return nil, err
		}
		all = append(all, document)
		if len(all) > most {
			return nil, fault.Inputf(`%s would send all of %s, over %d documents, to the model for each query: `+
				`make it the "second" of a rerank, or raise max_candidates`, spec.Type, query.Corpus.Name, most)
		}
	}
	return all, nil
}

// TypicalTokens is taken for the size of a document that is not known yet.
const TypicalTokens = 200

// candidateTokens returns the rough size of each candidate that a search may have.
// Where a first stage is yet to choose them, it measures the corpus's first documents.
func candidateTokens(spec *settings.Spec, scope Scope) []int {
	most := cmp.Or(scope.Among, spec.Int("max_candidates"))
	if scope.Corpus == nil {
		return slices.Repeat([]int{TypicalTokens}, most)
	}
	var sizes []int
	for document, err := range scope.Corpus.Documents {
		if err != nil || len(sizes) == most { // the search reports an error
			break
		}
		if spec.Has("passage_length") {
			document.Text, _ = cutTo(spec.Int("passage_length"), document.Text)
		}
		sizes = append(sizes, models.EstimateTokens(document.Text))
	}
	return sizes
}

func mean(sizes []int) int {
	total := 0
	for _, size := range sizes {
		total += size
	}
	return total / max(1, len(sizes))
}
