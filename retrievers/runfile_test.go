package retrievers_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
)

func topKOfTwoDams(t *testing.T) inline {
	t.Helper()
	return inline{"method": "run-file", "format": "top-k", "path": fileOf(t, "top.json", `[
		{"query_id": 0, "claim": "The dam  burst", "doc_id": [7, 8, 9], "scores": [1, 3, 2], "docs": ["the dam held", "rain fell", "sun shone"]},
		{"query_id": 1, "claim": "Taxes rose", "doc_id": [4], "scores": [1], "docs": ["taxes fell"]},
		{"query_id": 2, "claim": "The dam burst", "doc_id": [5], "scores": [1], "docs": ["a wall"]}]`)}
}

func TestRunFileAnswersByQueryID(t *testing.T) {
	r, run, query := newRig(t, nil), ranked(t, "10 1  9 1  x 2"), over("")
	r.search(run, query).wantIDs(t, "x 9 10")
	query.Among, query.Limit = []string{"10", "9", "y"}, 1
	r.search(run, query).wantIDs(t, "9")

	query.ID = "other"
	got := r.search(run, query)
	got.wantIDs(t, "")
	got.wantWarning(t, "no ranking for the query's id")

	run["path"] = fileOf(t, "bad.trec", "q Q0 a 1 2 tag\nq Q0 a 2 1 tag\n")
	r.search(run, query).wantInputError(t, "bad.trec")
}

func TestRunFileRestoresEscapedSpaces(t *testing.T) {
	run := inline{"method": "run-file", "path": fileOf(t, "run.trec", "q%201 Q0 doc%20one 1 2 t\nq%201 Q0 /a%20b 2 1 t\n")}
	corpus := datasets.NewCorpus("c", []datasets.Document{{ID: "doc one"}, {ID: "/a%20b"}})
	newRig(t, nil).search(run, retrievers.Query{ID: "q 1", Corpus: corpus}).wantIDs(t, "doc one /a%20b")
}

func TestTopKFileMatchesByClaimOrID(t *testing.T) {
	for _, c := range []struct{ match, id, claim, want, warning string }{
		{"claim", "1", "The dam burst\n", "8 9 7", ""},
		{"claim", "2", "The dam burst", "5", ""},
		{"claim", "1", "Unknown", "", "no record with the item's claim"},
		{"id", "1", "Taxes rose", "4", ""},
		{"id", "1", "The dam burst", "4", "another claim under the item's id"},
		{"id", "3", "Taxes rose", "", "no record with the item's id"},
	} {
		file := topKOfTwoDams(t)
		file["match"] = c.match
		got := newRig(t, nil).search(file, retrievers.Query{ID: c.id, Text: c.claim})
		got.wantIDs(t, c.want)
		got.wantWarning(t, c.warning)
		if c.warning == "" && len(got.Warnings) > 0 {
			t.Errorf("%v: warned %q", c, got.Warnings)
		}
	}
}

func TestTopKFileIsRerankedWithoutACorpus(t *testing.T) {
	query := retrievers.Query{ID: "0", Text: "The dam burst", Language: "eng"}
	for _, second := range []any{"bm25-lucene", inline{"method": "dense", "model": "m"}} {
		rerank := inline{"method": "rerank", "first": topKOfTwoDams(t), "second": second, "depth": 1}
		newRig(t, nil).search(rerank, query).wantIDs(t, "7")
	}
}

func TestRunFileFindsAQueryIDThatWasWrittenAsAFloat(t *testing.T) {
	r := newRig(t, nil)
	run := inline{"method": "run-file", "path": fileOf(t, "run.trec", "1.0 Q0 a 1 2 t\n2 Q0 b 1 1 t\nv3.0 Q0 c 1 1 t\n")}
	for id, want := range map[string]string{"1": "a", "2.0": "b", "v3": ""} {
		r.search(run, retrievers.Query{ID: id}).wantIDs(t, want)
	}
	top := topKOfTwoDams(t)
	top["match"] = "id"
	r.search(top, retrievers.Query{ID: "1.0", Text: "Taxes rose"}).wantIDs(t, "4")
}

func TestTopKFileIsReadInTheEncodingNamed(t *testing.T) {
	path := fileOf(t, "top.json", `[{"query_id": 0, "claim": "Caf`+"\xe9"+`", "doc_id": [7], "scores": [1], "docs": ["a"]}]`)
	file := inline{"method": "run-file", "format": "top-k", "path": path, "encoding": "windows-1252"}
	newRig(t, nil).search(file, retrievers.Query{ID: "0", Text: "Café"}).wantIDs(t, "7")
}
