package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// newBareProject returns a project with a config of its own, in which %[1]q is the address of the scripted server.
func newBareProject(t *testing.T, config string, chat func(scripted.Request) scripted.Reply) *project {
	p := &project{T: t, dir: t.TempDir(), server: scripted.New(t, chat)}
	p.write("grid.toml", strings.ReplaceAll(config, "%[1]q", fmt.Sprintf("%q", p.server.URL)))
	return p
}

// cellsByLabel runs the config, and returns its cells and the records of their items.
func (p *project) cellsByLabel(more ...string) (map[string]results.Cell, map[string][]results.Item) {
	p.Helper()
	p.claimgrid(0, p.runArgs("out", more...)...)
	cells, items := map[string]results.Cell{}, map[string][]results.Item{}
	for _, cell := range p.summary().Cells {
		cells[cell.Label()] = cell
		for item, err := range results.Items[results.Item](p.path("out"), cell.ID) {
			if err != nil {
				p.Fatal(err)
			}
			items[cell.Label()] = append(items[cell.Label()], item)
		}
	}
	return cells, items
}

// longTimeline is a rumor with nine tweets that all match it, of which the evidence matches least.
func longTimeline() string {
	var timeline [][]string
	for i := range 9 {
		timeline = append(timeline, []string{"a", fmt.Sprint("t", i), "Bridge news. Bridge" + strings.Repeat(" filler", i) + "."})
	}
	line, _ := json.Marshal(map[string]any{"id": "r", "rumor": "bridge", "label": "REFUTES", "timeline": timeline, "evidence": timeline[8:]})
	return string(line)
}

const timelineDataset = `
[[dataset]]
name     = "rumors"
format   = "ct24-rumors"
language = "eng"
dev      = "rumors.jsonl"
`

func TestTheOfficialLimitIsTheDepthOfTheFinalRanking(t *testing.T) {
	p := newBareProject(t, `task = "retrieve"
system = [
  { name = "plain", method = "bm25" },
  { name = "named", method = "words" },
  { name = "deep", method = "bm25", depth = 8 },
  { name = "reranked", method = "rerank", first = "words", second = { method = "run-file", path = "last.trec" } },
  { name = "fused", method = "fuse", of = ["words", { method = "run-file", path = "last.trec" }] },
  { name = "file", method = "run-file", path = "last.trec" },
  { name = "voted", method = "vote", of = ["plain", "file"] },
]
[retrievers.words]
method = "bm25"
`+timelineDataset, nil)
	p.write("rumors.jsonl", longTimeline())
	p.write("last.trec", "r Q0 t8 1 1 x\n")
	cells, items := p.cellsByLabel()
	for label, want := range map[string]int{"plain": 5, "named": 5, "deep": 8, "reranked": 5, "fused": 5, "voted": 5, "random": 5} {
		if got := len(items[label][0].Prediction.Ranking); got != want || cells[label].Params["depth"] != float64(want) {
			t.Errorf("%s ranks %d documents and records the depth %v, want %d", label, got, cells[label].Params["depth"], want)
		}
		if cells[label].Depth != 5 {
			t.Errorf("%s records the official limit %d", label, cells[label].Depth)
		}
	}
	// Only a first stage, a member or a voter that goes past five can lift the ninth tweet to the top.
	for _, label := range []string{"reranked", "fused", "voted"} {
		if got := items[label][0].Prediction.Ranking[0]; got.ID != "t8" || label != "reranked" && got.Score <= 1.0/61 {
			t.Errorf("%s begins with %v", label, got)
		}
	}
}

func TestTheOfficialLimitIsTheDepthOfTheEvidence(t *testing.T) {
	p := newBareProject(t, `task = "verify"
baselines = false
metrics = ["strict-macro-F1", "R@10"]
system = [
  { name = "plain", method = "direct", model = "m", evidence = "words" },
  { name = "reads more", method = "direct", model = "m", evidence = "bm25", evidence_k = 7 },
  { name = "passages", method = "direct", model = "m", evidence = "bm25", passage_words = 2 },
  { name = "deep", method = "direct", model = "m", evidence = { method = "bm25", depth = 9 } },
]
[retrievers.words]
method = "bm25"
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
`+timelineDataset, scripted.Always(scripted.Reply{Text: `{"label": "REFUTES"}`}))
	p.write("rumors.jsonl", longTimeline())
	cells, items := p.cellsByLabel()
	for label, want := range map[string][2]int{"plain": {5, 5}, "reads more": {5, 7}, "passages": {5, 5}, "deep": {9, 5}} {
		item := items[label][0]
		if got := [2]int{len(item.Prediction.Ranking), len(item.Evidence)}; got != want {
			t.Errorf("%s ranks and reads %v, want %v", label, got, want)
		}
		if got := cells[label].Params["evidence.depth"]; got != float64(want[0]) {
			t.Errorf("%s records the depth %v", label, got)
		}
	}
	if deep := cells["deep"].Metrics; deep["R@10"].Value != 1 || deep["strict-macro-F1"].Value != 0 {
		t.Errorf("evidence in ninth place must count for R@10 and not for strict F1: %v", deep)
	}
}
