package datasets

import (
	"fmt"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// An articleFile is a corpus in a benchmark's own layout, in which a record may give several documents.
type articleFile struct {
	kind      string // tells its documents from others that are made of the same file
	id, body  records.Field
	documents func(*records.Row) []Document
	parents   *articleFile // reads the whole articles, if the documents are their sentences

	spec *settings.Spec
}

// attach gives each item the corpus of the key "corpus", if it is set.
func (f articleFile) attach(split *Split, spec *settings.Spec) error {
	if !spec.Has("corpus") {
		return nil
	}
	f.spec = spec
	corpus, warnings, err := streamCorpus(spec, f)
	split.setCorpus(corpus, warnings)
	if err != nil || f.parents == nil {
		return err
	}
	corpus.Parents = f.parents.within(corpus, spec)
	return nil
}

// within returns the articles of a corpus of their sentences. The file is not read again until they are searched.
func (f articleFile) within(sentences *Corpus, spec *settings.Spec) *Corpus {
	f.spec = spec
	open := sync.OnceValues(func() (*Corpus, error) {
		corpus, _, err := streamCorpus(spec, f) // the sentences have given the warnings
		return corpus, err
	})
	articles := &Corpus{
		Key: stages.NewKey("corpus articles", sentences.Key), Name: sentences.Name, Size: sentences.Size, HasFields: sentences.HasFields,
	}
	articles.Documents = func(yield func(Document, error) bool) {
		corpus, err := open()
		if err != nil {
			yield(Document{}, err)
			return
		}
		corpus.Documents(yield)
	}
	return articles
}

func (f articleFile) scan(check bool, yield func(Document, *records.Row) bool) ([]string, error) {
	file, err := openSource(f.spec, "corpus", records.Layout{Header: f.body.In, Wanted: fmt.Sprintf("a column %v", f.body)})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, yielded := map[string]int{}, 0
	for row := range file.Rows() {
		documents := f.documents(row)
		if check && len(documents) > 0 {
			id := strings.Clone(row.ID(row.Get(f.id), "the id"))
			if line, repeated := lines[id]; repeated {
				row.Repeats(id, line)
			}
			lines[id] = row.Line
		}
		for _, d := range documents {
			yielded++
			if file.Err() != nil || !yield(d, row) {
				return file.Warnings(), file.Err()
			}
		}
	}
	err = file.End(yielded)
	return file.Warnings(), err
}

func (f articleFile) firstPassDone(bool) []any {
	return []any{f.kind, f.spec.Text("quoting"), f.spec.Text("encoding")}
}
