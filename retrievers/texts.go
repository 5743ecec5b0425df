package retrievers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Texts returns the documents of the hits that the retriever with the given
// spec found for a query, in order. A text comes from a top-k file that the
// retriever reads, or else from the query's corpus. A hit that is in neither is
// an error.
func Texts(ctx context.Context, env Env, spec *settings.Spec, query Query, hits []answers.Hit) ([]datasets.Document, error) {
	texts, err := passagesWithFields(ctx, env, spec, query)
	if err != nil {
		return nil, err
	}
	if rest := texts.lacking(idsOf(hits)); len(rest) > 0 {
		if query.Corpus == nil {
			return nil, fault.Inputf("the text of document %q is needed, but the dataset has no corpus: "+
				"give it one, or use a top-k file, which holds texts", rest[0])
		}
		found, absent, err := lookUp(ctx, env, query.Corpus, rest)
		if err != nil {
			return nil, err
		}
		if len(absent) > 0 {
			return nil, fault.Inputf("document %q was retrieved for query %q but is not in %s: was the run made on another corpus?",
				absent[0], query.ID, query.Corpus.Name)
		}
		texts.add(found)
	}
	return texts.documents(idsOf(hits)), nil
}

// passagesWithFields is passagesUnder with the fields that the query's corpus has for those documents.
func passagesWithFields(ctx context.Context, env Env, spec *settings.Spec, query Query) (textMap, error) {
	passages, err := passagesUnder(ctx, env, spec, query)
	if err != nil || len(passages) == 0 || query.Corpus == nil || !query.Corpus.HasFields {
		return passages, err
	}
	inCorpus, _, err := lookUp(ctx, env, query.Corpus, slices.Collect(maps.Keys(passages)))
	for _, document := range inCorpus {
		document.Text = passages[document.ID].Text
		passages[document.ID] = document
	}
	return passages, err
}

// passagesUnder returns the texts that a retriever, or any that it is made of, holds for a query.
func passagesUnder(ctx context.Context, env Env, spec *settings.Spec, query Query) (textMap, error) {
	all := textMap{}
	if passages := env.RetrieverDefinition(spec).Passages; passages != nil {
		documents, err := passages(ctx, env, spec, query)
		if err != nil {
			return nil, err
		}
		all.add(documents)
	}
	for key, value := range spec.All() {
		if key.Kind == settings.Retriever {
			nested, err := passagesUnder(ctx, env, value.(*settings.Spec), query)
			if err != nil {
				return nil, err
			}
			maps.Copy(all, nested)
		}
	}
	return all, nil
}

// corpusOfCandidates returns the corpus in which a second stage scores
// query.Among. If the first stage's top-k files hold them all, that is the pool
// of the query's passages, and the dataset's corpus is never read.
func corpusOfCandidates(ctx context.Context, env Env, first *settings.Spec, query Query) (*datasets.Corpus, error) {
	texts, err := passagesWithFields(ctx, env, first, query)
	if err != nil || len(texts.lacking(query.Among)) > 0 {
		return query.Corpus, err
	}
	pool := datasets.NewPool("the query's passages in the top-k file", texts.documents(slices.Sorted(maps.Keys(texts))))
	return pool, nil
}

// documentsAmong returns the documents that query.Among names, in its order.
func documentsAmong(ctx context.Context, env Env, query Query) ([]datasets.Document, error) {
	documents, absent, err := lookUp(ctx, env, query.Corpus, query.Among)
	if len(absent) > 0 {
		trace.Warn(ctx, "the first stage returned documents that are not in the corpus, which could not be scored")
	}
	return documents, err
}

// lookUp returns the corpus's documents with the given ids, and the ids that it lacks.
func lookUp(
	ctx context.Context, env Env, corpus *datasets.Corpus, ids []string,
) (documents []datasets.Document, absent []string, err error) {
	store, err := storeOf(ctx, env.Stages, corpus)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range ids {
		document, ok, err := store.document(id)
		switch {
		case err != nil:
			return nil, nil, fault.Fatal(fmt.Errorf("reading the cached texts of %s: %w", corpus.Name, err))
		case ok:
			documents = append(documents, document)
		default:
			absent = append(absent, id)
		}
	}
	return documents, absent, nil
}
