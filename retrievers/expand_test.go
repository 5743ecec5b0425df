package retrievers_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

var expansionRules = []string{"bo1", "kl", "rm3"}

// overFloods is a query on a corpus in which d0 and d1 tie "flood" to "levee", which d2 has alone, and d3 and d4 "tax" to "budget".
func overFloods(text string) retrievers.Query {
	documents := []string{"flood levee town", "flood levee breach rain", "levee repairs", "tax budget", "tax budget vote", "budget talks"}
	for i := range 40 {
		documents = append(documents, fmt.Sprint("filler number", i))
	}
	return over(text, documents...)
}

func (o outcome) wantSet(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(slices.Sorted(strings.FieldsSeq(o.ids())), " "); o.err != nil || got != want {
		t.Errorf("got %q, %v; want %q in any order", got, o.err, want)
	}
}

func (o outcome) expandedQuery() string {
	for _, note := range o.Notes {
		if note.Name == "expanded query" {
			return note.Text
		}
	}
	return ""
}

func TestExpandFindsDocumentsWithoutTheQuerysTerms(t *testing.T) {
	r := newRig(t, nil)
	for _, definition := range retrievers.Builtins() {
		if _, weighs := settings.Find(definition.Keys, "statistics"); !weighs {
			continue
		}
		for _, rule := range expansionRules {
			got := r.search(inline{"method": "expand", "first": definition.Name, "rule": rule}, overFloods("floods"))
			if !strings.HasSuffix(got.ids(), " d2") || len(got.hits) != 3 || len(got.Warnings) > 0 {
				t.Errorf("%s with %s: got %v, %v and %q; want d2 third and last", definition.Name, rule, got.hits, got.err, got.Warnings)
			}
		}
	}
}

func TestExpandRecordsItsQuery(t *testing.T) {
	// The two terms have the same share of both documents.
	got := newRig(t, nil).search(inline{"method": "expand", "first": "bm25", "rule": "rm3", "query_weight": 0.5}, overFloods("flood"))
	if want := "flood^0.750000000 leve^0.250000000"; got.expandedQuery() != want {
		t.Errorf("got %q, want %q", got.expandedQuery(), want)
	}
}

func TestExpandHeedsWeightsWhereTheFormulaHasNone(t *testing.T) {
	r := newRig(t, nil)
	third := func(analyzer string, weight float64) (float64, outcome) {
		first := inline{"method": "dirichlet", "analyzer": analyzer}
		got := r.search(inline{"method": "expand", "first": first, "rule": "rm3", "query_weight": weight}, overFloods("flood"))
		return got.hits[2].Score, got
	}
	full, _ := third("language", 0)
	if part, _ := third("language", 0.5); math.Abs(part-full/3) > 1e-12 {
		t.Errorf("a term with a third of the weight scores %v, against %v", part, full)
	}
	part, got := third("terrier", 0.5)
	got.wantWarning(t, "ignores the expanded query's weights")
	if part != full {
		t.Errorf("as in Terrier, want %v and not %v", full, part)
	}
}

func TestExpandWorksWithAnyAnalyser(t *testing.T) {
	r := newRig(t, nil)
	for _, first := range []inline{{"analyzer": "whitespace"}, {"analyzer": "terrier"}, {"analyzer": "terrier", "ngrams": 4}, {"ngrams": 4}} {
		first["method"] = "bm25"
		r.search(inline{"method": "expand", "first": first}, overFloods("flood")).wantIDs(t, "d0 d1 d2")
	}
	thai := over("วัคซีน", "วัคซีน โควิด", "โควิด วัคซีน ฟรี", "โควิด", "ฝน", "ถนน")
	thai.Language = "tha"
	r.search(inline{"method": "expand", "first": "bm25"}, thai).wantSet(t, "d0 d1 d2")
}

func TestExpandTakesFeedbackFromAnyRetriever(t *testing.T) {
	r, query := newRig(t, nil), overFloods("zeppelin")
	r.search(inline{"method": "expand", "first": ranked(t, "d3 3  d4 2  d0 1"), "second": "bm25", "documents": 2}, query).
		wantSet(t, "d3 d4 d5")

	// Without feedback the query stays as it is.
	query = overFloods("flood")
	query.ID = "another"
	for _, rule := range expansionRules {
		r.search(inline{"method": "expand", "first": ranked(t, "d3 1"), "second": "bm25", "rule": rule}, query).wantIDs(t, "d0 d1")
	}

	// A top-k file has its own texts.
	query = over("The dam burst", "rain today", "snow today", "hail today")
	r.search(inline{"method": "expand", "first": topKOfTwoDams(t), "second": "bm25", "documents": 1}, query).wantIDs(t, "d0")
}

func TestExpandRefusesWhatItCannotDo(t *testing.T) {
	r, query := newRig(t, nil), overFloods("flood")
	r.search(inline{"method": "expand", "first": "random"}, query).wantInputError(t, `as in second = "bm25"`)
	r.search(inline{"method": "expand", "first": "bm25", "second": "bleve"}, query).wantInputError(t, `key "second": bleve cannot`)
	r.search(inline{"method": "expand", "first": inline{"method": "bm25", "depth": 2}}, query).wantInputError(t, `depth of "first" is 2`)
	r.search(inline{"method": "expand", "first": ranked(t, "gone 1"), "second": "bm25"}, query).wantInputError(t, `"gone" was retrieved`)
	r.search(inline{"method": "expand", "first": "bm25"}, retrievers.Query{Text: "flood"}).wantInputError(t, "no corpus")
}

func TestExpandNests(t *testing.T) {
	r, query := newRig(t, nil), overFloods("flood")
	expand := inline{"method": "expand", "first": "bm25"}
	r.search(inline{"method": "fuse", "of": []any{expand, "bm25"}}, query).wantIDs(t, "d0 d1 d2")
	r.search(inline{"method": "rerank", "first": expand, "second": ranked(t, "d2 3  d1 2  d0 1")}, query).wantIDs(t, "d2 d1 d0")
	r.search(inline{"method": "rerank", "first": ranked(t, "d5 4  d2 3  d1 2  d0 1"), "second": expand}, query).wantIDs(t, "d0 d1 d2 d5")
	r.search(inline{"method": "expand", "first": expand, "second": "pl2"}, query).wantSet(t, "d0 d1 d2")

	// As a second stage it takes its feedback from the candidates too.
	query.Text, query.Among = "flood tax", []string{"d2", "d3", "d4", "d5"}
	r.search(expand, query).wantSet(t, "d3 d4 d5")
	query.Among = []string{}
	r.search(expand, query).wantIDs(t, "")
}

func TestExpandRemembersNothingByQueryID(t *testing.T) {
	r := newRig(t, nil)
	retriever, err := r.env.Retriever(r.spec(inline{"method": "expand", "first": inline{"method": "bm25", "analyzer": "terrier"}}))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		query retrievers.Query
		want  string
	}{{overFloods("flood"), "d0 d1 d2"}, {overFloods("tax"), "d3 d4 d5"}, {over("tax", "rain", "tax law", "law", "sun", "snow"), "d1 d2"}} {
		hits, err := retriever.Search(t.Context(), c.query)
		outcome{hits: hits, err: err}.wantSet(t, c.want)
	}
}

func TestExpandTakesNoFeedbackFromTheQueryItself(t *testing.T) {
	query := overFloods("tax budget vote")
	query.ID = "d4"
	got := newRig(t, nil).search(inline{"method": "expand", "first": "bm25", "documents": 1}, query)
	got.wantIDs(t, "d3 d5")
	if !strings.Contains(got.expandedQuery(), "vote^1.000000000") {
		t.Errorf("only the query has the term vote, but its weight has changed: %s", got.expandedQuery())
	}
}

func TestExpandOnPools(t *testing.T) {
	r, query := newRig(t, nil), overFloods("flood")
	whole := query.Corpus
	query.Corpus = datasets.NewPool("a pool", []datasets.Document{
		{ID: "d2", Text: "levee repairs"}, {ID: "d1", Text: "flood levee breach rain"},
		{ID: "d0", Text: "flood levee town"}, {ID: "d3", Text: "tax budget"},
	})
	query.Corpus.Whole = whole
	r.search(inline{"method": "expand", "first": "bm25"}, query).wantSet(t, "d0 d1 d2")

	got := r.search(inline{"method": "expand", "first": "bm25", "rule": "rm3"}, query)
	got.wantSet(t, "d0 d1")
	got.wantWarning(t, "adds no term in a corpus of under 30 documents")
	for _, analyzer := range []string{"language", "terrier"} {
		first := inline{"method": "bm25", "statistics": "global", "analyzer": analyzer}
		r.search(inline{"method": "expand", "first": first, "rule": "rm3"}, query).wantIDs(t, "d0 d1 d2")
	}
}

func TestExpandKeepsScoresFiniteOnDegenerateInput(t *testing.T) {
	r := newRig(t, nil)
	for _, c := range []struct {
		query retrievers.Query
		want  string
	}{
		{over("flood"), ""}, {over("flood", "", "the"), ""}, {over("", "flood"), ""}, {over("zeppelin", "flood"), ""},
		{over("flood", "flood"), "d0"}, {over("flood", "flood town", "flood town"), "d0 d1"},
	} {
		for _, keys := range []inline{{"rule": "bo1"}, {"rule": "kl"}, {"rule": "rm3"}, {"rule": "rm3", "query_weight": 0}} {
			for _, analyzer := range []string{"language", "terrier"} {
				keys["method"], keys["first"] = "expand", inline{"method": "bm25", "analyzer": analyzer}
				got := r.search(keys, c.query)
				got.wantSet(t, c.want)
				if slices.ContainsFunc(got.hits, func(hit answers.Hit) bool { return !(hit.Score > 0 && hit.Score < 100) }) {
					t.Errorf("%v: got %v", keys, got.hits)
				}
			}
		}
	}
}
