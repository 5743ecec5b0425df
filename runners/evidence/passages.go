package evidence

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/stages"
)

// cutVersion changes whenever passages or Sentences cut a text elsewhere, since
// stored indexes of the passages would no longer match.
const cutVersion = 1

// cut returns a corpus of passages. It is cut as it streams, and its key lets
// every cell share the index, the embeddings and the stored texts.
func cut(corpus *datasets.Corpus, words int) *datasets.Corpus {
	c := &datasets.Corpus{Key: stages.NewKey("passages", cutVersion, corpus.Key, words), Name: corpus.Name, Size: corpus.Size}
	c.HasFields, c.OfItem, c.Parents = corpus.HasFields, corpus.OfItem, cmp.Or(corpus.Parents, corpus)
	if corpus.Whole != nil {
		c.Whole = cut(corpus.Whole, words)
	}
	c.Documents = func(yield func(datasets.Document, error) bool) {
		for document, err := range corpus.Documents {
			if err != nil {
				yield(document, err)
				return
			}
			for _, passage := range passages(document, words) {
				if !yield(passage, nil) {
					return
				}
			}
		}
	}
	return c
}

// inPassages cuts documents into passages of at most so many words, or leaves them whole if that is 0.
func inPassages(documents []datasets.Document, words int) []datasets.Document {
	if words == 0 {
		return documents
	}
	var all []datasets.Document
	for _, document := range documents {
		all = append(all, passages(document, words)...)
	}
	return all
}

// passages fills each passage with whole sentences. Only a sentence that is
// too long by itself is cut inside.
func passages(document datasets.Document, limit int) []datasets.Document {
	var all []datasets.Document
	var filling []string
	size := 0
	flush := func() {
		if len(filling) > 0 {
			id := document.ID + "#" + strconv.Itoa(len(all)+1)
			all = append(all, datasets.Document{ID: id, Text: strings.Join(filling, " "), Fields: document.Fields})
		}
		filling, size = nil, 0
	}
	for _, sentence := range Sentences(document.Text) {
		for _, piece := range pieces(sentence, limit) {
			if size+piece.words > limit {
				flush()
			}
			filling, size = append(filling, piece.text), size+piece.words
		}
	}
	flush()
	return all
}

type piece struct {
	text  string
	words int
}

// pieces cuts a sentence after every limit words. Words stand between spaces;
// in a script without spaces, lettersPerWord letters count as one.
func pieces(sentence string, limit int) []piece {
	const lettersPerWord = 3
	var all []piece
	start, words, letters, afterSpace := 0, 0, 0, true
	for i, r := range sentence {
		begins := afterSpace || languages.Unspaced(r) && letters >= lettersPerWord
		afterSpace = r == ' '
		if afterSpace {
			continue
		}
		if begins {
			if words == limit {
				all, start, words = append(all, piece{strings.TrimSpace(sentence[start:i]), words}), i, 0
			}
			words, letters = words+1, 0
		}
		if languages.Unspaced(r) {
			letters++
		}
	}
	return append(all, piece{sentence[start:], words})
}

// documentOf returns the id of the document that a passage was cut from.
func (f *Finder) documentOf(passage string) string {
	at := strings.LastIndexByte(passage, '#')
	if f.words == 0 || at < 0 {
		return passage
	}
	return passage[:at]
}

// withoutOwnPassages drops the passages of the claim itself, if the corpus holds it.
// A retriever does that only for a corpus of whole documents, and only if the query is the claim.
func (f *Finder) withoutOwnPassages(ctx context.Context, in datasets.Input, hits []answers.Hit) ([]answers.Hit, error) {
	hasID := func(hit answers.Hit) bool { return f.documentOf(hit.ID) == in.ID }
	if !slices.ContainsFunc(hits, hasID) {
		return hits, nil
	}
	itself, err := retrievers.InCorpus(ctx, f.env, retrievers.Query{ID: in.ID, Text: in.Text, Corpus: f.Uncut(in)})
	if !itself {
		return hits, err
	}
	return slices.DeleteFunc(hits, hasID), nil
}

// documentHits ranks documents by their best passages.
func (f *Finder) documentHits(hits []answers.Hit) []answers.Hit {
	ranking := slices.Grow([]answers.Hit(nil), len(hits))
	seen := make(map[string]bool, len(hits))
	for _, hit := range hits {
		hit.ID = f.documentOf(hit.ID)
		if !seen[hit.ID] {
			seen[hit.ID] = true
			ranking = append(ranking, hit)
		}
	}
	slices.SortFunc(ranking, answers.Compare)
	return ranking
}
