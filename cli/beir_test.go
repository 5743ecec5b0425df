package cli_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"testing"

	"github.com/claimgrid/claimgrid/internal/realdata"
)

// newBEIR returns a folder whose corpus is gzipped, and whose dev split only a step names.
func newBEIR(t *testing.T) *project {
	p := &project{T: t, dir: t.TempDir()}
	var corpus bytes.Buffer
	w := gzip.NewWriter(&corpus)
	_, _ = w.Write([]byte(`{"_id":"a","title":"Ferry","text":"shut"}` + "\n" + `{"_id":"b","title":"Bridge","text":"shut"}` + "\n" + `{"_id":"c","text":"fares"}`))
	_ = w.Close()
	if err := os.MkdirAll(p.path("data/port/qrels"), 0o777); err != nil {
		t.Fatal(err)
	}
	p.write("data/port/corpus.jsonl.gz", corpus.String())
	p.write("data/port/queries.jsonl", `{"_id":"1","text":"ferry"}`+"\n"+`{"_id":"2","text":"bridge"}`+"\n"+`{"_id":"3","text":"ferry fares"}`)
	p.write("data/port/qrels/dev.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n")
	p.write("data/port/qrels/test.tsv", "query-id\tcorpus-id\tscore\n2\tb\t1\n3\ta\t1\n")
	p.write("grid.toml", `task = "retrieve"
baselines = false
system = [{ method = "bm25" }]
[[dataset]]
name    = "port"
format  = "beir"
folder  = "port"
prepare = { method = "tidy", splits = ["dev"] }
`)
	return p
}

func TestBEIRFolderIsSubmittedAndReplayed(t *testing.T) {
	t.Parallel()
	p := newBEIR(t)
	p.claimgrid(0, p.runArgs("out", "--data", p.path("data"))...)
	if summary := p.summary(); summary.Metrics[0] != "nDCG@10" || summary.Cells[0].N != 1 {
		t.Errorf("the metrics are %v, on %d queries", summary.Metrics, summary.Cells[0].N)
	}
	p.claimgrid(0, "select", p.path("out"))
	p.submitFrom("out", 0)
	stdout, _ := p.claimgrid(0, "score", "--json", "--format", "beir", "--set", "folder="+p.path("data/port"),
		"--gold", p.path("data/port/qrels/test.tsv"), "--pred", p.path("out-test/submission/port.trec"))
	wantScoresOfCell(t, []byte(stdout), p.path("out-test"))

	p.claimgrid(0, "bundle", p.path("out-test"), "--with-data", "--cache", p.path("cache"), "--out", p.path("run.zip"))
	p.write("data/port/queries.jsonl", `{"_id":"1","text":"changed"}`)
	contains(t, p.submitFrom("out", 2), "queries.jsonl is not the file that the run used")
	if err := os.RemoveAll(p.path("data")); err != nil {
		t.Fatal(err)
	}
	p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
}

func TestAMissingBEIRFolderIsNamed(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	_, stderr := p.claimgrid(2, "run", "scifact-bm25", "--data", p.dir, "--cache", p.path("cache"), "--out", p.path("out"))
	contains(t, stderr, "test.tsv", "claimgrid data fetch scifact")
}

func TestSciFactGivesTheFiguresOfAnseriniAndBM25S(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	_, stderr := p.claimgrid(0, "run", "scifact-bm25", "--check-published",
		"--data", realdata.Path(t, "."), "--cache", p.path("cache"), "--out", p.path("out"))
	contains(t, stderr, "matches: 9 of the config's 9")
}
