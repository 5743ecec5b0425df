package retrievers

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/stages"
)

// parentsOf returns the whole documents of a corpus of sentences. Unless its format gives them, they are the sentences joined.
func parentsOf(sentences *datasets.Corpus) *datasets.Corpus {
	if sentences.Parents != nil {
		return sentences.Parents
	}
	parents := byDocument(sentences, "joined sentences", func(parts []datasets.Document) datasets.Document {
		texts := make([]string, len(parts))
		for i, part := range parts {
			texts[i] = part.Text
		}
		return datasets.Document{Text: strings.Join(texts, " "), Fields: parts[0].Fields}
	})
	parents.HasFields, parents.OfItem = sentences.HasFields, sentences.OfItem
	if sentences.Whole != nil {
		parents.Whole = parentsOf(sentences.Whole)
	}
	return parents
}

// outlinesOf returns a corpus in which a document's text is the JSON list of its sentences' ids.
// It is stored as any texts are, so that no search reads a large corpus through.
func outlinesOf(sentences *datasets.Corpus) *datasets.Corpus {
	return byDocument(sentences, "outlines", func(parts []datasets.Document) datasets.Document {
		ids := make([]string, len(parts))
		for i, part := range parts {
			ids[i] = part.ID
		}
		list, _ := json.Marshal(ids) // it holds only texts
		return datasets.Document{Text: string(list)}
	})
}

// byDocument returns a corpus of some kind that merges each document's sentences, as they stream, under the document's id.
func byDocument(sentences *datasets.Corpus, kind string, merge func(parts []datasets.Document) datasets.Document) *datasets.Corpus {
	merged := &datasets.Corpus{Key: stages.NewKey("by document", kind, sentences.Key), Name: sentences.Name, Size: sentences.Size}
	merged.Documents = func(yield func(datasets.Document, error) bool) {
		for parts, err := range sentenceGroups(sentences) {
			if err != nil {
				yield(datasets.Document{}, err)
				return
			}
			document := merge(parts)
			document.ID = datasets.AbstractOf(parts[0].ID)
			if !yield(document, nil) {
				return
			}
		}
	}
	return merged
}

// sentenceGroups yields the sentences of one document after another.
func sentenceGroups(sentences *datasets.Corpus) iter.Seq2[[]datasets.Document, error] {
	return func(yield func([]datasets.Document, error) bool) {
		var parts []datasets.Document
		current, seen := "", map[string]bool{}
		for sentence, err := range sentences.Documents {
			document := datasets.AbstractOf(sentence.ID)
			switch {
			case err != nil:
			case document == sentence.ID:
				err = fault.Inputf(`the retriever "sentences" needs sentences named DOCUMENT:N, and %s has the document %q: `+
					`give the dataset unit = "sentence", or the system passage_words`, sentences.Name, sentence.ID)
			case document != current && seen[document]:
				err = fault.Inputf("the sentences of the document %q do not stand together in %s: sort it by id", document, sentences.Name)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if document != current {
				if parts != nil && !yield(parts, nil) {
					return
				}
				current, parts = strings.Clone(document), nil
				seen[current] = true
			}
			parts = append(parts, sentence)
		}
		if parts != nil {
			yield(parts, nil)
		}
	}
}
