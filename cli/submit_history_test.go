package cli_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// withTestSplit gives the project's dataset a test file of n posts.
func (p *project) withTestSplit(n int) {
	test := "post\n"
	for i := range n {
		test += fmt.Sprintf("Die Probe %d ist wohl voll und ganz\n", i)
	}
	p.write("test-deu.csv", test)
	p.write("grid.toml", strings.Replace(p.read("grid.toml"), `dev      = "dev.csv"`, "dev = 'dev.csv'\ntest = 'test-deu.csv'", 1))
}

func TestSubmitFromAnEarlierRunKeepsEachSubmission(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	p.withTestSplit(2)
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, "select", p.path("out"), "--only", "system=fixed")
	p.claimgrid(0, p.runArgs("out", "--set", "name=other", "--set", "models.chat.model=chat-2", "--only", "copy")...)
	_, stderr := p.claimgrid(2, "submit", p.path("out"))
	contains(t, stderr, "nothing has been chosen")

	p.claimgrid(0, "submit", p.path("out@1"), "--note", "first try")
	if last := p.server.Requests()[len(p.server.Requests())-1]; last.Model != "chat-1" {
		t.Errorf("the test items were put to %s", last.Model)
	}
	const file = "submission/task2_deu.zip"
	first := p.read("out-test/" + file)
	p.claimgrid(0, "submit", p.path("out@1"), "--use", "copy")
	run, err := results.Open(p.path("out-test@1"))
	if err != nil {
		t.Fatal(err)
	}
	if kept, err := fs.ReadFile(run, file); string(kept) != first || p.read("out-test/"+file) == first {
		t.Errorf("the first submission was not kept beside the second: %v", err)
	}
	if runs := p.listRuns("out-test"); runs[0].Note != "first try" || runs[1].Cells != 2 {
		t.Errorf("the test runs are %+v", runs)
	}
}

func TestSubmitHasOneBudgetForTheChoiceAndItsFallback(t *testing.T) {
	t.Parallel()
	// Each reply about a test item costs nearly the most that it may, and the choice answers only the first.
	p := newProject(t, 2, func(request scripted.Request) scripted.Reply {
		reply := shorten(request)
		if last := request.Last(); strings.Contains(last, "Probe") && !strings.Contains(last, "Probe 0") && len(request.Messages) <= 2 {
			reply.Text = "{"
		}
		reply.OutputTokens = 40
		return reply
	})
	p.withTestSplit(10)
	p.write("grid.toml", strings.NewReplacer("input_price  = 1000", "input_price = 0", "concurrency  = 4", "concurrency = 1").Replace(p.read("grid.toml")))
	p.claimgrid(0, p.runArgs("out")...)
	before := p.chats()
	// A budget of its own would let the fallback answer the nine others.
	p.claimgrid(1, "submit", p.path("out"), "--use", "zero-shot", "--fallback", "system=fixed", "--fallback", "k=1", "--budget", "1.2")
	const price = 40 * 2000 / 1e6
	if spent := float64(p.chats()-before) * price; spent > 1.2 || spent <= 10*price {
		t.Errorf("%.2f was spent of a budget of 1.2, of which the choice takes %.2f", spent, 10*price)
	}
}

func TestFallbackFillsOnlyThePartThatFailed(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1, func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Last(), "ferry") {
			return scripted.Reply{Text: "Who can say?"}
		}
		return scripted.Reply{Text: `{"label": "REFUTES"}`}
	})
	rumor := `{"id": %[1]q, "rumor": "the %[1]s is shut", "label": "REFUTES", "timeline": [%[2]s], "evidence": [%[2]s]}`
	p.write("rumors.json", "["+fmt.Sprintf(rumor, "ferry", `["port", "71", "the ferry is running"]`)+
		","+fmt.Sprintf(rumor, "bridge", `["port", "72", "the bridge is open"]`)+"]")
	p.write("grid.toml", fmt.Sprintf(`
task    = "verify"
dataset = [{ name = "rumors", format = "ct24-rumors", dev = "rumors.json", test = "rumors.json" }]
models.chat = { provider = "openai", base_url = %q, model = "chat-1" }
system  = [{ method = "zero-shot", model = "chat", evidence = "bm25" }]
`, p.server.URL))
	p.claimgrid(3, p.runArgs("out")...)
	p.claimgrid(3, "submit", p.path("out"), "--use", "zero-shot", "--fallback-answer", "SUPPORTS")
	contains(t, p.read("out-test/submission/rumors.jsonl"), "SUPPORTS", "the ferry is running")
}
