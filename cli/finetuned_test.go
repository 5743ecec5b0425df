package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

const (
	tunedID = "ft:base-1:tuned"

	tunedModels = `
[models.base]
provider = "openai"
base_url = %q
model    = "base-1"

[models.tuned]
from  = "base"
train = { poll_interval = 0.001 }
`

	tunedPosts = `
task      = "normalize"
baselines = false
resamples = 100

[[dataset]]
name     = "deu"
format   = "ct25-claimnorm"
language = "deu"
train    = "train.csv"
dev      = "dev.csv"
`

	tunedCheck = `
[[system]]
method = "copy"

[checks.faithful]
method = "judge"
model  = "tuned"
`

	tunedStep = `evaluate = false

[[dataset]]
name     = "clean"
format   = "ct25-claimnorm"
language = "deu"
dev      = "other.csv"
prepare  = [{ method = "flag", model = "tuned" }]

[[system]]
method = "copy"
`

	tunedRanker = `
task      = "retrieve"
baselines = false
resamples = 100

[[dataset]]
name     = "pool"
format   = "collection"
language = "eng"
corpus   = "corpus.tsv"
train    = { path = "train.tsv", qrels = "train.qrels" }
dev      = { path = "dev.tsv", qrels = "dev.qrels" }

[[system]]
name   = "s"
method = "rerank"
first  = "random"
second = { method = %q, model = "tuned" }
`
)

// A tuningProject has a scripted server with a fine-tuning API before it. The config lies in the folder "own".
type tuningProject struct {
	*project
	mu       sync.Mutex
	uploaded []string
}

func newTuningProject(t *testing.T, config string) *tuningProject {
	const everyAnswer = `{"supported": true, "mismatch": false, "needs_media": false, "unsupported": false, ` +
		`"grade": 5, "ranking": [3, 2, 1], "normalized_claim": "eine Behauptung"}`
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &tuningProject{project: &project{T: t, dir: dir, server: scripted.New(t, scripted.Always(scripted.Reply{Text: everyAnswer}))}}
	chats, err := url.Parse(p.server.Root)
	if err != nil {
		t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(chats))
	routes.HandleFunc("POST /v1/files", p.upload)
	const job = `{"id": "job-1", "status": "succeeded", "fine_tuned_model": "` + tunedID + `"}`
	for route, reply := range map[string]string{
		"GET /v1/files/file-1":                       `{"status": "processed"}`,
		"POST /v1/fine_tuning/jobs":                  job,
		"GET /v1/fine_tuning/jobs/job-1":             job,
		"GET /v1/fine_tuning/jobs/job-1/checkpoints": `{"data": []}`,
	} {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	}
	service := httptest.NewServer(routes)
	t.Cleanup(service.Close)

	t.Setenv(trust.FolderVariable, p.path("grants"))
	t.Setenv("CLAIMGRID_CACHE", p.path("cache"))
	t.Setenv("CLAIMGRID_DATA", "")
	t.Setenv("OPENAI_API_KEY", "")
	if err := os.Mkdir(p.path("own"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(p.path("own"))
	for name, text := range map[string]string{
		"grid.toml": config + fmt.Sprintf(tunedModels, service.URL+"/v1"),
		"train.csv": posts("alt", 12), "dev.csv": posts("neu", 2), "other.csv": posts("fremd", 2),
		"corpus.tsv": "d1\tThe toll rose.\nd2\tThe ferry is late.\nd3\tThe school is sold.\n",
		"train.tsv":  "t1\tTolls doubled\nt2\tA school was sold\n", "train.qrels": "t1 0 d1 1\nt2 0 d3 1\n",
		"dev.tsv": "q1\tFerries run late\n", "dev.qrels": "q1 0 d2 1\n",
	} {
		p.write("own/"+name, text)
	}
	return p
}

func (p *tuningProject) upload(w http.ResponseWriter, r *http.Request) {
	file, _, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	data, _ := io.ReadAll(file)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.uploaded = append(p.uploaded, string(data))
	fmt.Fprint(w, `{"id": "file-1", "status": "processed"}`)
}

func (p *tuningProject) do(want int, command string, more ...string) string {
	p.Helper()
	args := []string{command, "grid.toml"}
	if command == "run" {
		args = append(args, "--out", p.path("out"))
	}
	stdout, stderr := p.claimgrid(want, append(args, more...)...)
	return stdout + stderr
}

// runTuned plans and runs, and returns the examples that the one training got. It checks that only
// the fine-tuned model was asked, that the results name it, and that the cache repeats the run.
func (p *tuningProject) runTuned(dataset string, more ...string) string {
	p.Helper()
	contains(p, p.do(0, "plan", more...), "a hosted job")
	if len(p.uploaded) > 0 || p.chats() > 0 {
		p.Fatal("the plan reached the server")
	}
	p.do(0, "run", more...)
	for _, request := range p.server.Requests() {
		if request.Model != tunedID {
			p.Errorf("the model %q was asked", request.Model)
		}
	}
	summary := p.summary()
	if len(p.uploaded) != 1 || p.chats() == 0 || len(summary.Derived) != 1 {
		p.Fatalf("%d uploads and %d chats, and the summary has the derived models %+v", len(p.uploaded), p.chats(), summary.Derived)
	}
	derived := summary.Derived[0]
	if derived.Name != "tuned" || derived.Outcome.HostedID != tunedID || !slices.Equal(derived.Datasets, []string{dataset}) {
		p.Errorf("the summary has the derived model %+v", derived)
	}
	if slices.ContainsFunc(summary.Cells, func(c results.Cell) bool { return c.Failed > 0 || !slices.Contains(derived.Cells, c.ID) }) {
		p.Errorf("the model serves the cells %q, of %+v", derived.Cells, summary.Cells)
	}
	chats := p.chats()
	p.do(0, "run", append(more, "--offline")...)
	if len(p.uploaded) != 1 || p.chats() != chats {
		p.Error("the offline run reached the server")
	}
	return p.uploaded[0]
}

func TestAnLLMRankerIsFineTunedOnTheTrainSplitsJudgments(t *testing.T) {
	for _, method := range []string{"llm-pointwise", "llm-listwise", "llm-pick"} {
		t.Run(method, func(t *testing.T) {
			examples := newTuningProject(t, fmt.Sprintf(tunedRanker, method)).runTuned("pool")
			if strings.Contains(examples, "Ferries run late") {
				t.Errorf("a scored query is among the examples:\n%s", examples)
			}
			var answers []string
			for line := range strings.Lines(examples) {
				if strings.Contains(line, "Tolls doubled") {
					answers = append(answers, line)
					contains(t, line, rightAnswer(method, line))
				}
			}
			contains(t, strings.Join(answers, ""), "The toll rose.")
		})
	}
}

// rightAnswer returns how the answer of a training example should begin, given that only "The toll rose." is relevant.
func rightAnswer(method, example string) string {
	before, _, shown := strings.Cut(example, "] The toll rose.")
	switch {
	case method != "llm-pointwise" && shown:
		return `{\"ranking\": [` + before[len(before)-1:] + ","
	case strings.Contains(example, "The toll rose."):
		return `{\"grade\": 10}`
	}
	return `{\"grade\": 0}`
}

func TestAChecksModelSharesTheTrainingOfTheTasksOwnMethod(t *testing.T) {
	p := newTuningProject(t, tunedPosts+tunedCheck+"[[system]]\nmethod = 'zero-shot'\nmodel = 'tuned'\n")
	contains(t, p.runTuned("deu"), "normalized_claim", "alt11")
}

func TestAStepsModelIsFineTunedOnAnotherDataset(t *testing.T) {
	p := newTuningProject(t, tunedPosts+tunedStep)
	contains(t, p.do(2, "run"), `"train.on"`)
	contains(t, p.do(2, "run", "--set", "models.tuned.train.on=clean", "--set", "dataset.clean.train=train.csv"), `unknown dataset "clean"`)
	contains(t, p.runTuned("deu", "--set", "models.tuned.train.on=deu"), "normalized_claim", "alt11")
	contains(t, p.do(0, "plan", "--set", "models.tuned.train.on=deu"), "0 to make")
}

func TestAnOutsideTrainingFileOfARankerStepOrCheckNeedsAGrant(t *testing.T) {
	for name, c := range map[string]struct{ config, file string }{
		"ranker": {fmt.Sprintf(tunedRanker, "llm-listwise"), "train.tsv"},
		"check":  {tunedPosts + tunedCheck, "train.csv"},
		"step":   {tunedPosts + tunedStep, "train.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTuningProject(t, strings.Replace(c.config, c.file, "../"+c.file, 1))
			p.write(c.file, p.read("own/"+c.file))
			var set []string
			if name == "step" {
				set = []string{"--set", "models.tuned.train.on=deu"}
			}
			contains(t, p.do(2, "run", set...), "needs a grant to:", "send the file "+p.path(c.file))
			if len(p.uploaded) > 0 || p.chats() > 0 {
				t.Fatal("the server was reached without the grant")
			}
			p.do(0, "run", append(set, "--trust")...)
			contains(t, fmt.Sprint(p.summary().Provenance), c.file)
		})
	}
}
