package cli_test

import (
	"slices"
	"strings"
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
	p.write("queries.tsv", "q1\tbridge toll\n")
	p.write("corpus.tsv", "d1\t"+strings.Repeat("bridge toll ", 500)+"\nd2\tcats and milk\nd3\tbridge of cards\n")
	p.write("qrels.txt", "q1 0 d1 1\n")

	p.claimgrid(3, p.runArgs("strict", "--set", "models.m.truncate=false")...)
	before := len(p.server.Requests())
	for _, flags := range [][]string{nil, {"--offline"}, {"--set", "models.m.context_window=40"}} {
		cells, _ := p.cellsByLabel(flags...)
		cell := cells["dense"]
		if cell.Metrics["MRR"].Value != 1 || cell.Counts["truncated-documents"] != 1 {
			t.Errorf("%v: MRR %v and counts %v", flags, cell.Metrics["MRR"].Value, cell.Counts)
		}
		contains(t, strings.Join(cell.Warnings, "\n"), "were cut to fit", "1 in corpus.tsv")
	}
	for _, request := range p.server.Requests()[before:] {
		if slices.Contains(request.Texts, "cats and milk") {
			t.Error("a text that fits was embedded again")
		}
	}
	p.claimgrid(0, "bundle", p.path("out"), "--cache", p.path("cache"), "--out", p.path("run.zip"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("replayed"))
}
