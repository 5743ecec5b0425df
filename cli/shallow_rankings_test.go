package cli_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

func TestACutoffBeyondTheDepthIsNamed(t *testing.T) {
	for task, systems := range map[string]string{
		"retrieve": `{ name = "plain", method = "bm25" }, { name = "deep", method = "bm25", depth = 20 }`,
		"verify": `{ name = "plain", method = "direct", model = "m", evidence = "bm25" },
			{ name = "deep", method = "direct", model = "m", evidence = { method = "bm25", depth = 20 } }`,
	} {
		p := newBareProject(t, `task = "`+task+`"
metrics = ["R@5", "R@20"]
baselines = false
models.m = { provider = "openai", base_url = %[1]q, model = "m" }
system = [`+systems+`]`+timelineDataset, scripted.Always(scripted.Reply{Text: `{"label": "REFUTES"}`}))
		p.write("rumors.jsonl", longTimeline())
		stdout, stderr := p.claimgrid(0, p.runArgs("out")...)
		contains(t, stderr, "plain: R@20: scored on rankings that end at depth 5")
		contains(t, stdout, "R@20 with depth=5")
		if n := strings.Count(stdout, "depth=5"); n != 2 {
			t.Errorf("%s: want one score marked and one note:\n%s", task, stdout)
		}
	}
}

func TestIDsAreDoubtedOnlyWhereTheyMayBeMisspelt(t *testing.T) {
	doubts := func(p *project, flags ...string) bool {
		_, stderr := p.claimgrid(0, p.runArgs("out", flags...)...)
		return strings.Contains(stderr, "ids the same way")
	}
	// The evidence lies below the depth, and the baseline ranks nothing.
	p := newBareProject(t, `task = "verify"
metrics = ["R@5"]
models.m = { provider = "openai", base_url = %[1]q, model = "m" }
system = [{ method = "direct", model = "m", evidence = "bm25" }]
`+timelineDataset, scripted.Always(scripted.Reply{Text: `{"label": "REFUTES"}`}))
	p.write("rumors.jsonl", longTimeline())
	if doubts(p) {
		t.Error("ids of one file are doubted")
	}

	p = newBareProject(t, `task = "retrieve"
baselines = false
dataset = [{ name = "d", format = "collection", language = "eng", dev = "queries.tsv", corpus = "corpus.tsv", dev_qrels = "qrels.txt" }]
system  = [{ method = "bm25" }]`, nil)
	p.write("queries.tsv", "q1\tbridge\n")
	p.write("corpus.tsv", "d1\tbridge toll\nd2\tcats and milk\n")
	for judged, want := range map[string]bool{"d2": false, "doc-1": true} {
		p.write("qrels.txt", "q1 0 "+judged+" 1\n")
		if got := doubts(p); got != want {
			t.Errorf("with %s judged, the ids are doubted: %v", judged, got)
		}
	}
}
