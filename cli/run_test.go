package cli_test

import (
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

func TestSecondRunMakesNoCallAndWritesTheSameBytes(t *testing.T) {
	t.Parallel()
	p := newProject(t, 10, shorten)
	p.claimgrid(0, p.runArgs("first")...)
	requests := p.server.Requests()
	for _, request := range requests {
		if request.Messages != nil && request.Body["temperature"] != 0.0 {
			t.Fatalf("temperature 0 did not reach the server: %s", request.Raw)
		}
	}

	_, stderr := p.claimgrid(0, p.runArgs("second", "--set", "models.chat.concurrency=1")...)
	if again := len(p.server.Requests()); again != len(requests) {
		t.Errorf("the second run made %d requests", again-len(requests))
	}
	contains(t, stderr, "model chat: 0 calls made, 40 from the cache")
	p.sameResults("first", "second")
}

func TestSummaryAgreesWithItems(t *testing.T) {
	t.Parallel()
	p := newProject(t, 10, func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Last(), "neu3 ") {
			return scripted.Reply{Text: "I think the claim is about a clinic."}
		}
		return shorten(request)
	})
	p.claimgrid(3, p.runArgs("out")...)
	for _, cell := range p.summary().Cells[1:] {
		sum, cost, n := 0.0, 0.0, 0
		for item, err := range results.Items[results.Item](p.path("out"), cell.ID) {
			if err != nil {
				t.Fatal(err)
			}
			sum, n = sum+item.Scores["METEOR"], n+1
			for _, step := range item.Steps {
				cost += step.Usage.Cost
			}
			if failed := item.ID == "3"; failed != (item.Status == "unreadable") || failed != (item.Scores["METEOR"] == 0) || item.Reply == "" {
				t.Errorf("%s: item %+v", cell.Name(), item)
			}
		}
		got := cell.Metrics["METEOR"]
		if n != 10 || got.N != 10 || cell.Failed != 1 || math.Abs(got.Value-sum/10) > 1e-12 || cost == 0 || math.Abs(cost-cell.Usage.Cost) > 1e-12 {
			t.Errorf("%s: %d items sum to %v and cost %v, but the cell is %+v", cell.Name(), n, sum, cost, cell)
		}
	}
}

func TestRerunRetriesOnlyCallsWithoutAReply(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	p := newProject(t, 10, func(request scripted.Request) scripted.Reply {
		switch {
		case strings.Contains(request.Last(), "neu2 ") && !mended.Load():
			return scripted.Reply{Status: http.StatusInternalServerError}
		case strings.Contains(request.Last(), "neu5 "):
			return scripted.Reply{Text: "no JSON here"}
		}
		return shorten(request)
	})
	args := p.runArgs("out", "--only", "zero-shot", "--set", "models.chat.retries=0")
	_, stderr := p.claimgrid(3, args...)
	contains(t, stderr, "1 error, 1 unreadable of 10 items; item 2:")

	mended.Store(true)
	p.claimgrid(3, args...)
	if cell := p.summary().Cells[0]; p.chats() != 11 || cell.Failed != 1 || cell.N != 10 {
		t.Errorf("%d requests in all; then %d of %d items failed", p.chats(), cell.Failed, cell.N)
	}
}

func TestFlakyServerGivesTheCleanScores(t *testing.T) {
	t.Parallel()
	clean, flaky := newProject(t, 12, shorten), newProject(t, 12, scripted.Flaky(shorten))
	flaky.server.OnEmbed(scripted.Flaky(scripted.Always(scripted.Reply{})))
	clean.claimgrid(0, clean.runArgs("out")...)
	flaky.claimgrid(0, flaky.runArgs("out", "--set", "models.chat.concurrency=64")...)
	if flaky.chats() < clean.chats()*5/4 {
		t.Errorf("the flaky server had %d requests and the clean one %d: too few failed", flaky.chats(), clean.chats())
	}
	if got, want := flaky.read("out/tables/scores.csv"), clean.read("out/tables/scores.csv"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBadKeyStopsOneModelAndSparesTheRest(t *testing.T) {
	const key = "sk-test-0123456789abcdefghij"
	t.Setenv("CHAT_KEY", key)
	p := newProject(t, 30, func(request scripted.Request) scripted.Reply {
		if request.Model == "chat-1" {
			return scripted.Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided: " + key}
		}
		return shorten(request)
	})
	stdout, stderr := p.claimgrid(3, p.runArgs("out",
		"--set", "models.chat.api_key_env=CHAT_KEY",
		"--set", `models.other={provider="openai", model="chat-2", api_key_env="CHAT_KEY", base_url="`+p.server.URL+`"}`,
		"--set", "system.zero-shot.model=other")...)

	if refused := p.chats() - 30; refused > 4 {
		t.Errorf("%d requests were sent with the bad key, at a concurrency of 4", refused)
	}
	for _, cell := range p.summary().Cells {
		if stopped := cell.Params["model"] == "chat"; stopped != (cell.Failed == 30) || stopped != (cell.Incomplete != "") || cell.N != 30 {
			t.Errorf("%s: %d of %d failed; incomplete: %q", cell.Name(), cell.Failed, cell.N, cell.Incomplete)
		}
	}
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"))
	everything := p.files(".")
	everything["output"] = stdout + stderr
	for _, entry := range readZip(t, p.path("run.zip")) {
		everything["run.zip/"+entry.name] = entry.content
	}
	for name, content := range everything {
		if strings.Contains(content, key) {
			t.Errorf("the key is in %s", name)
		}
	}
}

func TestBudgetStopsARunThatResumes(t *testing.T) {
	t.Parallel()
	p := newProject(t, 10, shorten)
	_, stderr := p.claimgrid(3, p.runArgs("out", "--budget", "2")...)
	contains(t, stderr, "budget")
	spent := 0.0
	for _, use := range p.summary().Models {
		spent += use.Spent.Cost
	}
	if spent == 0 || spent > 2 {
		t.Errorf("spent %v of a budget of 2", spent)
	}

	p.claimgrid(0, p.runArgs("out")...)
	if want := distinctChats(p); p.chats() != want {
		t.Errorf("%d requests for %d distinct ones", p.chats(), want)
	}
}

func distinctChats(p *project) int {
	distinct := map[string]bool{}
	for _, request := range p.server.Requests() {
		if request.Messages != nil {
			distinct[request.Raw] = true
		}
	}
	return len(distinct)
}

func TestOfflineNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	p := newProject(t, 10, shorten)
	p.claimgrid(0, p.runArgs("trial", "--only", "zero-shot", "--limit", "6")...)
	_, stderr := p.claimgrid(3, p.runArgs("out", "--only", "zero-shot", "--offline", "--set", "models.chat.api_key_env=CLAIMGRID_UNSET_KEY")...)
	contains(t, stderr, "deu dev: zero-shot: 4 of 10 items were not run, the first being item 6", `"chat"`)
	if p.chats() != 6 {
		t.Errorf("%d requests, want the trial's 6", p.chats())
	}
}

func TestPlanCountsTheCallsOfARun(t *testing.T) {
	t.Parallel()
	p := newProject(t, 10, shorten)
	plan := func(more ...string) experiments.Calls {
		stdout, _ := p.claimgrid(0, append([]string{"plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"), "--json"}, more...)...)
		var plan experiments.Plan
		if err := json.Unmarshal([]byte(stdout), &plan); err != nil {
			t.Fatal(err)
		}
		return plan.Total
	}

	if got := plan("--only", "system=zero-shot,fixed"); got.ToMake != 30 || got.AtMost || got.Cached != 0 || got.Usage.Cost == 0 {
		t.Errorf("with lexical examples: %+v", got)
	}
	const texts = 12 + 10
	if got := plan(); got.ToMake != chatCells*10+texts || !got.AtMost {
		t.Errorf("with examples that wait for embeddings: %+v", got)
	}
	if len(p.server.Requests()) > 0 {
		t.Fatal("plan called a model")
	}

	p.claimgrid(0, p.runArgs("out", "--only", "zero-shot")...)
	if got := plan("--only", "system=zero-shot,fixed"); got.ToMake != 20 || got.Cached != 10 {
		t.Errorf("after zero-shot: %+v", got)
	}
	p.claimgrid(0, p.runArgs("out")...)
	if got := plan(); got.ToMake != 0 || got.Usage.Cost != 0 {
		t.Errorf("after the whole run: %+v", got)
	}
}

func TestFilterKeepsTheOtherCellsAndNothingIsLost(t *testing.T) {
	t.Parallel()
	p := newProject(t, 5, shorten)
	p.claimgrid(0, p.runArgs("out")...)
	before := p.files("out/cells")
	p.claimgrid(0, p.runArgs("out", "--only", "system=fixed", "--only", "k=2")...)
	if got := len(p.summary().Cells); got != chatCells+1 {
		t.Errorf("the summary has %d cells after a filtered run", got)
	}

	p.claimgrid(0, p.runArgs("out", "--only", "copy", "--set", "models.embedder.base_url=http://127.0.0.1:1/v1")...)
	if got := len(p.summary().Cells); got != chatCells {
		t.Errorf("%d cells were kept, though one had another endpoint's replies", got)
	}

	// With other data the old cells no longer belong in the table.
	p.write("dev.csv", posts("anders", 4))
	p.claimgrid(0, p.runArgs("out", "--only", "copy")...)
	if cells := p.summary().Cells; len(cells) != 1 || cells[0].N != 4 || len(p.files("out/cells")) != 2 {
		t.Errorf("the summary has %+v", cells)
	}
	first := p.runFiles("out@1")
	for name, content := range before {
		if first["cells/"+name] != content {
			t.Errorf("%s was lost", name)
		}
	}
}
