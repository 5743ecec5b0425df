package experiments

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
)

// A documentSource is the results.Source of an item: its corpus, and the documents that came with it.
type documentSource struct {
	corpus *datasets.Corpus
	own    []datasets.Document
	stages string // if set, the folder that may keep a copy of a large corpus
}

func (s documentSource) Shared() bool { return s.corpus != nil && !s.corpus.IsPool() }

// Take reads no further than it must, and turns to whole documents only for the ids that their parts lack.
func (s documentSource) Take(ids map[string]bool, keep func(id, text string)) error {
	take := func(d datasets.Document) {
		if ids[d.ID] {
			keep(d.ID, d.Text)
			delete(ids, d.ID)
		}
	}
	for corpus := s.corpus; corpus != nil && len(ids) > 0; corpus = corpus.Parents {
		for _, d := range retrievers.StoredDocuments(context.Background(), s.stages, corpus, ids) {
			take(d)
		}
		for d, err := range corpus.Documents {
			if err != nil || len(ids) == 0 {
				return err
			}
			take(d)
		}
	}
	if !s.Shared() {
		for _, d := range s.own {
			take(d)
		}
	}
	return nil
}
