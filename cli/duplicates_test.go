package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/results"
)

const mergeDuplicates = "dataset.claims.merge_duplicates=true"

// newDuplicatesProject has two copies of d1, which win their ties with it, and one of d2.
func newDuplicatesProject(t *testing.T) *project {
	p := newBareProject(t, fmt.Sprintf(`task = "retrieve"
baselines = false
metrics = ["MRR"]
resamples = 100
system = [
  { method = "bm25" },
  { name = "run", method = "run-file", path = "run.trec", depth = 2 },
  { name = "file", method = "predictions", path = "run.trec" },
  { name = "program", method = "command", command = [%q, %q], params.reply = '"ranking": [{"id": "d8", "score": 1}]' },
  { method = "vote", of = ["run", "file"] },
]
published = [{ source = "a paper", split = "dev", columns = [{ metric = "MRR" }], rows = [{ system = "bm25", values = [1.0] }] }]
[[dataset]]
name      = "claims"
format    = "collection"
language  = "eng"
corpus    = "corpus.tsv"
dev       = "queries.tsv"
dev_qrels = "qrels.txt"
`, os.Args[0], standInFlag), nil)
	p.write("corpus.tsv", "d1\tthe bridge has a “toll”\nd2\tthe ferry is shut\nd7\tthe bridge has a 'toll'\nd8\tThe bridge has a toll\n"+
		"d9\tThe ferry is shut\nd3\tcats drink milk\nd4\tdogs bark\nd5\tbirds sing\nd6\tfish swim\n")
	p.write("queries.tsv", "q1\tbridge toll\nq2\tferry\n")
	p.write("qrels.txt", "q1 0 d1 1\nq2 0 d2 1\n")
	p.write("run.trec", "q1 Q0 d7 1 3 r\nq1 Q0 d3 2 2 r\nq2 Q0 d8 1 3 r\nq2 Q0 d7 2 2 r\nq2 Q0 d9 3 1 r\n")
	return p
}

func TestDuplicatesCountAsOneForEverySystem(t *testing.T) {
	t.Parallel()
	p := newDuplicatesProject(t)
	plain, _ := p.cellsByLabel("--trust")
	merged, _ := p.cellsByLabel("--trust", "--set", mergeDuplicates)
	for system, want := range map[string][2]float64{
		"bm25": {(1.0/3 + 1.0/2) / 2, 1}, "run": {0, 0.75}, "file": {0, 0.75}, "program": {0, 0.5}, "vote": {0, 0.75},
	} {
		got := [2]float64{plain[system].Metrics["MRR"].Value, merged[system].Metrics["MRR"].Value}
		if fmt.Sprintf("%.9f", got) != fmt.Sprintf("%.9f", want) {
			t.Errorf("%s: MRR is %v as released and merged, want %v", system, got, want)
		}
		if plain[system].ID == merged[system].ID {
			t.Errorf("%s: both cells have one id", system)
		}
	}
	contains(t, p.read("out/tables/scores.md"), "claims (deduplicated)", "duplicate documents count as one")
	contains(t, p.read("out/tables/published.md"), "not comparable: changed by --set dataset.claims.merge")
	_, refusal := p.claimgrid(2, "compare", p.path("out")+"@1", p.path("out")+"@2")
	contains(t, refusal, "only one of them counts duplicate documents as one")
	both, _ := p.claimgrid(0, "report", p.path("out")+"@1", p.path("out")+"@2", "--out", p.path("both"))
	contains(t, both, "@2 (deduplicated)")
}

func TestScoreCountsDuplicatesAsARunDoes(t *testing.T) {
	t.Parallel()
	p := newDuplicatesProject(t)
	score := []string{
		"score", "--format", "trec", "--gold", p.path("qrels.txt"), "--pred", p.path("run.trec"), "--metrics", "MRR",
		"--set", "merge_duplicates=true",
	}
	_, refusal := p.claimgrid(2, score...)
	contains(t, refusal, `has no corpus to find duplicates in: name it with the key "corpus"`)
	stdout, _ := p.claimgrid(0, append(score, "--set", "corpus="+p.path("corpus.tsv"), "--json")...)
	var summary results.Summary
	if err := json.Unmarshal([]byte(stdout), &summary); err != nil {
		t.Fatal(err)
	}
	if cell := summary.Cells[0]; cell.Metrics["MRR"].Value != 0.75 || !cell.MergedDuplicates {
		t.Errorf("the cell is %+v", cell)
	}
}

func TestAuditTellsOfDuplicates(t *testing.T) {
	t.Parallel()
	p := newDuplicatesProject(t)
	audit := []string{"data", "audit", p.path("grid.toml"), "--data", p.dir}
	stdout, _ := p.claimgrid(0, audit...)
	contains(t, strings.Join(strings.Fields(strings.ReplaceAll(stdout, "│", " ")), " "), "duplicate-document id d7 3 9", "merge_duplicates")
}

func TestDuplicatesLowerBM25OnCheckThat2020(t *testing.T) {
	for merges, want := range map[bool]float64{false: 0.6930, true: 0.7830} {
		p := newBareProject(t, fmt.Sprintf(`task = "retrieve"
baselines = false
metrics = ["MAP@5"]
system = [{ method = "bm25" }]
[[dataset]]
name      = "claims"
format    = "collection"
language  = "eng"
corpus    = "ct20-task2-claim-retrieval/verified_claims.docs.tsv"
dev       = "ct20-task2-claim-retrieval/dev/tweets.queries.tsv"
dev_qrels = "ct20-task2-claim-retrieval/dev/tweet-vclaim-pairs.qrels"
merge_duplicates = %v
`, merges), nil)
		checkRealFigures(p, p.path("grid.toml"), "MAP@5", 5e-5, map[string]float64{"bm25": want})
	}
}
