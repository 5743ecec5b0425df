package cli_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

func TestALongDocumentIsCutAndCounted(t *testing.T) {
	p := newBareProject(t, `task = "retrieve"
baselines = false
metrics = ["MRR"]
dataset = [{ name = "d", format = "collection", language = "eng", dev = "queries.tsv", corpus = "corpus.tsv", dev_qrels = "qrels.txt" }]
system  = [{ method = "dense", model = "m" }]
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
`, nil)
	p.server.OnEmbed(func(r scripted.Request) scripted.Reply {
		if slices.ContainsFunc(r.Texts, func(text string) bool { return len(text) > 200 }) {
			return scripted.Reply{Status: 400, Text: "This model's maximum context length is 40 tokens"}
		}
		return scripted.Reply{}
	})
	p.write("queries.tsv", "q1\tbridge toll\nq2\ttoll bridge toll\n")
	p.write("corpus.tsv", "d1\t"+strings.Repeat("bridge toll ", 500)+"\nd2\tcats and milk\nd3\tbridge of cards\n")
	p.write("qrels.txt", "q1 0 d1 1\nq2 0 d1 1\n")

	p.claimgrid(3, p.runArgs("strict", "--set", "models.m.truncate=false")...)
	before := len(p.server.Requests())
	for _, flags := range [][]string{nil, {"--offline"}, {"--set", "models.m.context_window=40"}} {
		cells, _ := p.cellsByLabel(flags...)
		cell := cells["dense"]
		if cell.Metrics["MRR"].Value != 1 || len(cell.Counts) > 0 { // a count would be summed over the queries
			t.Errorf("%v: MRR %v and counts %v", flags, cell.Metrics["MRR"].Value, cell.Counts)
		}
		contains(t, strings.Join(cell.Warnings, "\n"), "were cut to fit", "1 in corpus.tsv")
	}
	for _, request := range p.server.Requests()[before:] {
		if slices.Contains(request.Texts, "cats and milk") {
			t.Error("a text that fits was embedded again")
		}
	}
	before = len(p.server.Requests())
	p.claimgrid(0, p.runArgs("again")...)
	if calls := len(p.server.Requests()) - before; calls > 0 {
		t.Errorf("a run that the cache can answer made %d calls", calls)
	}
	p.claimgrid(0, "bundle", p.path("out"), "--cache", p.path("cache"), "--out", p.path("run.zip"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("replayed"))
}

func TestATextIsTriedWholeAgainWhileNoCutOfItIsStored(t *testing.T) {
	p := newBareProject(t, `task = "retrieve"
baselines = false
system = [{ method = "dense", model = "m" }]
models.m = { provider = "openai", base_url = %[1]q, model = "m" }
`+timelineDataset, nil)
	var longest atomic.Int64
	p.server.OnEmbed(func(r scripted.Request) scripted.Reply {
		if slices.ContainsFunc(r.Texts, func(text string) bool { return len(text) > int(longest.Load()) }) {
			return scripted.Reply{Status: 400, Text: "This model's maximum context length is 40 tokens"}
		}
		return scripted.Reply{}
	})
	p.write("rumors.jsonl", strings.Replace(longTimeline(), "Bridge.", strings.Repeat("Bridge toll. ", 50), 1))
	cut := func(flags ...string) int {
		cells, _ := p.cellsByLabel(flags...)
		return cells["dense"].Counts["truncated-documents"]
	}
	longest.Store(200)
	p.claimgrid(3, p.runArgs("out", "--set", "models.m.truncate=false")...)
	if n := cut("--set", "models.m.model=other"); n != 1 {
		t.Errorf("%d documents of the pool were cut", n)
	}
	longest.Store(2000)
	if n := cut(); n != 0 {
		t.Errorf("%d documents were cut though the window has grown", n)
	}
}
