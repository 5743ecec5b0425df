package retrievers

import (
	"context"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/stages"
)

// textsInMemory is the size in bytes above which a corpus's texts stay on disk.
const textsInMemory = 16 << 20

// A textStore finds a document by its id.
type textStore interface {
	document(id string) (document datasets.Document, ok bool, err error)
}

func storeOf(ctx context.Context, graph *stages.Graph, corpus *datasets.Corpus) (textStore, error) {
	key := stages.NewKey("texts", textFileLayout, corpus.Key)
	if corpus.Size > textsInMemory {
		build := func(ctx context.Context, dir string) error { return writeTextFile(ctx, dir, corpus) }
		open := func(dir string) (textStore, error) { return openTextFile(dir, corpus.HasFields) }
		return stages.Reproducible(ctx, graph, key, build, open)
	}
	return stages.Get(ctx, graph, key, func(context.Context) (textStore, error) {
		texts := textMap{}
		for document, err := range corpus.Documents {
			if err != nil {
				return nil, err
			}
			texts[document.ID] = document
		}
		return texts, nil
	})
}

// mostTextsToCopy is the size in bytes above which a corpus is not copied to the cache just to spare later runs a pass over it.
const mostTextsToCopy = 1 << 30

// StoredDocuments returns documents of a large corpus from its copy in a folder of stages, which it makes if need be.
// It leaves out those that it cannot give intact, and all those of any other corpus. The caller must seek them in the corpus.
func StoredDocuments(ctx context.Context, stagesDir string, corpus *datasets.Corpus, ids map[string]bool) (found []datasets.Document) {
	if stagesDir == "" || corpus.IsPool() || corpus.Size <= textsInMemory || corpus.Size > mostTextsToCopy {
		return nil
	}
	graph := stages.NewGraph(ctx, stagesDir)
	defer graph.Close()
	store, err := storeOf(ctx, graph, corpus)
	if err != nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		if document, ok, err := store.document(id); ok && err == nil {
			found = append(found, document)
		}
	}
	return found
}

type textMap map[string]datasets.Document

func (m textMap) document(id string) (datasets.Document, bool, error) {
	document, ok := m[id]
	return document, ok, nil
}

func (m textMap) add(documents []datasets.Document) {
	for _, document := range documents {
		m[document.ID] = document
	}
}

func (m textMap) lacking(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, held := m[id]
		return held
	})
}

func (m textMap) documents(ids []string) []datasets.Document {
	documents := make([]datasets.Document, len(ids))
	for i, id := range ids {
		documents[i] = m[id]
	}
	return documents
}
