package retrievers_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
)

func (r *rig) texts(table inline, query retrievers.Query, ids ...string) ([]string, outcome) {
	var hits []answers.Hit
	for _, id := range ids {
		hits = append(hits, answers.Hit{ID: id})
	}
	documents, err := retrievers.Texts(r.t.Context(), r.env, r.spec(table), query, hits)
	var texts []string
	for _, document := range documents {
		texts = append(texts, document.Text)
	}
	return texts, outcome{err: err}
}

func TestTextsComeFromTheTopKFileBeforeTheCorpus(t *testing.T) {
	r := newRig(t, nil)
	corpus := datasets.NewCorpus("the corpus", []datasets.Document{{ID: "7", Text: "another 7"}, {ID: "x", Text: "only here"}})
	query := retrievers.Query{ID: "0", Text: "The dam burst", Corpus: corpus}
	fused := inline{"method": "fuse", "of": []any{"bm25", inline{"method": "rerank", "first": topKOfTwoDams(t), "second": "pl2"}}}
	for _, c := range []struct {
		table     inline
		ids, want []string
	}{
		{fused, []string{"9", "7"}, []string{"sun shone", "the dam held"}},
		{fused, []string{"9", "x", "7"}, []string{"sun shone", "only here", "the dam held"}},
		{inline{"method": "bm25"}, []string{"x", "7"}, []string{"only here", "another 7"}},
	} {
		if got, o := r.texts(c.table, query, c.ids...); o.err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v: got %q, %v; want %q", c.ids, got, o.err, c.want)
		}
	}

	_, got := r.texts(fused, query, "7", "y")
	got.wantInputError(t, `document "y" was retrieved for query "0" but is not in the corpus`)
	query.Corpus = nil
	_, got = r.texts(fused, query, "x")
	got.wantInputError(t, "no corpus")
}

func TestTextsOfALargeCorpusAreReadOnceAndKeptOnDisk(t *testing.T) {
	var texts, ids []string
	for i := range 5000 {
		texts, ids = append(texts, fmt.Sprint("pasaje número ", i*i)), append(ids, fmt.Sprint("d", i))
	}
	texts[17] = ""
	query, passes := over("", texts...), 0
	documents := query.Corpus.Documents
	query.Corpus.Size = 1 << 40
	query.Corpus.Documents = func(yield func(datasets.Document, error) bool) {
		passes++
		documents(yield)
	}

	r, bm25 := newRig(t, nil), inline{"method": "bm25"}
	check := func(wantPasses int) {
		t.Helper()
		if got, o := r.restart(false).texts(bm25, query, ids...); o.err != nil || !slices.Equal(got, texts) || passes != wantPasses {
			t.Fatalf("got %d texts and %v after %d passes; want them all after %d", len(got), o.err, passes, wantPasses)
		}
	}
	check(1)
	check(1)
	_, got := r.texts(bm25, query, "d5000")
	got.wantInputError(t, "is not in the corpus")

	files, _ := filepath.Glob(filepath.Join(r.cache, "stages", "texts-*", "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %q, want one file", files)
	}
	if err := os.Truncate(files[0], 100_000); err != nil {
		t.Fatal(err)
	}
	check(2)
}

func TestStoredDocumentsAreIntactOrLeftOut(t *testing.T) {
	dir, corpus := t.TempDir(), over("", "flood", "fire", "storm").Corpus
	ids := map[string]bool{"d0": true, "d2": true, "d3": true}
	if got := retrievers.StoredDocuments(t.Context(), dir, corpus, ids); got != nil {
		t.Errorf("a small corpus gave %v", got)
	}
	corpus.Size = 1 << 29
	want := map[string]string{"d0": "flood", "d2": "storm"}
	find := func(what string) (found int) {
		for _, document := range retrievers.StoredDocuments(t.Context(), dir, corpus, ids) {
			if text, wanted := want[document.ID]; !wanted || text != document.Text {
				t.Fatalf("%s: got %v", what, document)
			}
			found++
		}
		return found
	}
	if found := find("new"); found != len(want) {
		t.Fatalf("found %d documents", found)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "texts-*", "*"))
	content, _ := os.ReadFile(files[0])
	for i := range content {
		damaged := slices.Clone(content)
		damaged[i] ^= 0xc1
		if err := errors.Join(os.Remove(files[0]), os.WriteFile(files[0], damaged, 0o666)); err != nil {
			t.Fatal(err)
		}
		find(fmt.Sprint("changed at byte ", i))
	}
}
