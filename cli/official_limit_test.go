package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/reports/compare"
)

// selection runs select, and returns its overall choice.
func (p *project) selection(args ...string) *compare.Choice {
	p.Helper()
	stdout, _ := p.claimgrid(0, append([]string{"select", "--json"}, args...)...)
	var s compare.Selection
	if err := json.Unmarshal([]byte(stdout), &s); err != nil {
		p.Fatal(err)
	}
	return s.Overall
}

const deepRankings = `
task    = "verify"
metrics = ["R@10", "strict-macro-F1"]

[[dataset]]
name   = "rumors"
format = "ct24-rumors"
dev    = "dev.jsonl"

[models.chat]
provider = "openai"
base_url = %q
model    = "chat-1"

[[system]]
name     = "late"
method   = "direct"
model    = "chat"
evidence = { method = "run-file", path = "late.trec", depth = 10 }

[[system]]
name     = "early"
method   = "direct"
model    = "chat"
evidence = { method = "run-file", path = "early.trec", depth = 10 }
`

// One system has every rumor's evidence at rank 7. The other has half of them at rank 1, and misses the rest.
func TestSelectJudgesTheRankingThatWouldBeSubmitted(t *testing.T) {
	p := newProject(t, 1, func(scripted.Request) scripted.Reply { return scripted.Reply{Text: `{"label": "SUPPORTS"}`} })
	var rumors, late, early strings.Builder
	for rumor := range 4 {
		var timeline []string
		for tweet := 1; tweet <= 8; tweet++ {
			timeline = append(timeline, fmt.Sprintf(`["account", "%d%d", "tweet %[2]d"]`, rumor+1, tweet))
			fmt.Fprintf(&late, "r%d Q0 %d%d %[3]d %d late\n", rumor, rumor+1, tweet, 9-tweet)
		}
		fmt.Fprintf(&early, "r%d Q0 %d%d 1 1 early\n", rumor, rumor+1, 7+rumor%2)
		fmt.Fprintf(&rumors, `{"id": "r%d", "rumor": "rumor %[1]d", "label": "SUPPORTS", "timeline": [%s], "evidence": [%s]}`+"\n",
			rumor, strings.Join(timeline, ","), timeline[6])
	}
	p.write("dev.jsonl", rumors.String())
	p.write("late.trec", late.String())
	p.write("early.trec", early.String())
	p.write("grid.toml", fmt.Sprintf(deepRankings, p.server.URL))
	p.claimgrid(0, p.runArgs("out")...)

	if got := p.summary().Cells[0].Metrics; got["R@10"].Value != 1 || got["strict-macro-F1"].Value != 0 {
		t.Errorf("evidence at rank 7 gives %+v", got)
	}
	for metric, want := range map[string]float64{"R@10": 0.5, "strict-macro-F1": 2.0 / 9} {
		best := p.selection(p.path("out"), "--metric", metric, "--only", "system=late,early").Candidates[0]
		if best.Name != "early" || fmt.Sprintf("%.9f", best.Value) != fmt.Sprintf("%.9f", want) {
			t.Errorf("by %s, %s is chosen with %v", metric, best.Name, best.Value)
		}
	}
	stdout, _ := p.claimgrid(0, "select", p.path("out"))
	contains(t, stdout, "only the first 5 documents can be submitted")
}
