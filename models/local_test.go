package models_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/local"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A mockEngine stands in for the worker. It answers a chat with the location of
// the weights, and a text with its entry in answers.
type mockEngine struct {
	answers         map[string]endpoint.Answer
	started, closed int
}

func (e *mockEngine) Close() error { e.closed++; return nil }

func (e *mockEngine) Caller(_ *settings.Spec, location string) endpoint.Caller {
	return endpoint.CallerFunc(func(_ context.Context, request endpoint.Request) (response endpoint.Response, _ error) {
		if request.Kind == endpoint.Chat {
			response.Answers = []endpoint.Answer{{Text: location}}
		}
		for _, text := range request.Texts {
			response.Answers = append(response.Answers, e.answers[text])
		}
		return response, nil
	})
}

// start begins a run whose local provider is the real one but for its engine.
func (e *mockEngine) start(t *testing.T, options models.Options) *run {
	open := func(spec *settings.Spec) (endpoint.Endpoint, error) {
		described, err := local.Open(spec)
		described.Local.NewEngine = func(func(string)) endpoint.Engine { e.started++; return e }
		return described, err
	}
	r := &run{t: t, Hub: models.NewHub([]models.Provider{{Name: "local", Keys: local.Keys(), Open: open}}, options)}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func localSpec(t testing.TB, keys table) *settings.Spec {
	spec, err := settings.Decode("local", models.Provider{Keys: local.Keys()}.AllKeys(), keys, nil)
	must(t, err)
	return spec
}

func (r *run) local(model string) *models.Model {
	m, err := r.Model(localSpec(r.t, table{"model": model}))
	must(r.t, err)
	return m
}

func write(t *testing.T, content string, path ...string) {
	must(t, os.MkdirAll(filepath.Join(path[:len(path)-1]...), 0o700))
	must(t, os.WriteFile(filepath.Join(path...), []byte(content), 0o600))
}

func weightsOf(t *testing.T, m *models.Model) string {
	t.Helper()
	weights, err := m.Weights(t.Context())
	must(t, err)
	return weights
}

func wantInput(t *testing.T, err error, mention string) {
	t.Helper()
	if !fault.IsInput(err) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want an input error that mentions %q", err, mention)
	}
}

// mockHub serves the model "org/m", whose every lookup finds a newer commit.
func mockHub(t *testing.T) *atomic.Int32 {
	lookups := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := lookups.Add(1)
		if strings.HasPrefix(r.URL.Path, "/api/models/org/m/revision/") {
			fmt.Fprintf(w, `{"sha": %q}`, commit(n))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HOME", t.TempDir())
	for _, name := range []string{"HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_TOKEN_PATH"} {
		t.Setenv(name, "")
	}
	return lookups
}

func commit(n int32) string { return fmt.Sprintf("%040x", n) }

func TestABranchStaysAtItsFirstCommit(t *testing.T) {
	lookups, engine, cache := mockHub(t), new(mockEngine), t.TempDir()
	unseen := ask(engine.start(t, models.Options{Cache: cache, Offline: true}).local("org/m"), "hi")
	wantStatus(t, unseen.err, models.NotCached, "")

	for _, offline := range []bool{false, false, true} {
		r := engine.start(t, models.Options{Cache: cache, Offline: offline})
		same(t, "weights and location", []string{weightsOf(t, r.local("org/m")), ask(r.local("org/m"), "hi").Text}, []string{"org/m@" + commit(1), "org/m@" + commit(1)})
		must(t, r.Close())
	}
	same(t, "lookups, starts and closes", []int{int(lookups.Load()), engine.started, engine.closed}, []int{1, 1, 1})

	r := engine.start(t, models.Options{Cache: cache})
	for revision, want := range map[string]string{"v2": commit(2), commit(9): commit(9)} {
		m, err := r.Model(localSpec(t, table{"model": "org/m", "revision": revision}))
		must(t, err)
		same(t, revision, ask(m, "hi").Text, "org/m@"+want)
	}
	same(t, "starts, with two models in the second run", engine.started, 2)
	wantInput(t, ask(r.local("models/bert"), "hi").err, `write "./models/bert" if it is a folder`)
}

func TestADownloadedModelNeedsNoHub(t *testing.T) {
	lookups := mockHub(t)
	t.Setenv("HF_HUB_OFFLINE", "1")
	write(t, commit(7), os.Getenv("HF_HOME"), "hub", "models--org--m", "refs", "main")
	r := start(t, models.Options{})
	same(t, "weights", weightsOf(t, r.local("org/m")), "org/m@"+commit(7))
	wantInput(t, ask(r.local("org/other"), "hi").err, "HF_HUB_OFFLINE")
	same(t, "lookups", lookups.Load(), 0)
}

func TestAFoldersIdentityFollowsItsContent(t *testing.T) {
	engine, options := new(mockEngine), models.Options{Cache: t.TempDir(), Dir: t.TempDir()}
	for _, name := range []string{"a", "copy"} {
		write(t, "{}", options.Dir, name, "config.json")
		write(t, "1", options.Dir, name, "pooling", "weights")
	}
	write(t, "notes", options.Dir, "copy", ".git", "HEAD")
	r := engine.start(t, options)
	same(t, "location", ask(r.local("./a"), "hi").Text, filepath.Join(options.Dir, "a"))
	same(t, "a copy's origin", ask(r.local(filepath.Join(options.Dir, "copy")), "hi").call.Origin, trace.Cache)
	wantInput(t, ask(r.local("./absent"), "hi").err, filepath.Join(options.Dir, "absent", "config.json"))

	write(t, "2", options.Dir, "a", "pooling", "weights")
	options.Offline = true
	wantStatus(t, ask(engine.start(t, options).local("./a"), "hi").err, models.NotCached, "")
	repeated := options
	repeated.Repeated = true
	same(t, "origin in a repeated run", ask(engine.start(t, repeated).local("./a"), "hi").call.Origin, trace.Cache)
	same(t, "a folder that was never pinned", weightsOf(t, engine.start(t, repeated).local("./copy")), "./copy")
	options.Offline = false
	changed := ask(engine.start(t, options).local("./a"), "hi")
	same(t, "origin after a change", changed.call.Origin, trace.Endpoint)

	must(t, os.RemoveAll(filepath.Join(options.Dir, "a")))
	options.Offline = true
	same(t, "key without the folder", ask(engine.start(t, options).local("./a"), "hi").call.Key, changed.call.Key)
}

func TestAnExportHoldsThePinsThatItsRepliesNeed(t *testing.T) {
	mockHub(t)
	engine, theirs, ours, dir := new(mockEngine), t.TempDir(), t.TempDir(), t.TempDir()
	tuned := func(r *run) *models.Model {
		base := r.local("org/m")
		m, err := base.Derive("tuned", "tuned "+weightsOf(t, base), func(context.Context) (string, error) { return dir, nil })
		must(t, err)
		return m
	}
	write(t, "{}", dir, "private", "config.json")
	r := engine.start(t, models.Options{Cache: theirs, Dir: dir})
	must(t, ask(r.local("./private"), "hi").err)
	exported := export(t, open(t, theirs), []string{ask(tuned(r), "hi").call.Key})
	same(t, "pins", strings.Count(exported, `"kind":"pin"`), 1)

	_, _, err := open(t, ours).Import(strings.NewReader(exported))
	must(t, err)
	same(t, "replayed", ask(tuned(engine.start(t, models.Options{Cache: ours, Offline: true})), "hi").Text, dir)
}

func TestDeriveBuildsOnceAtTheFirstMiss(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply { return scripted.Reply{Text: r.Model} })
	cache, builds := t.TempDir(), 0
	derive := func(offline bool, failure error) *models.Model {
		base := start(t, models.Options{Cache: cache, Offline: offline}).model(server.URL, table{"stop": []string{"x"}})
		m, err := base.Derive("tuned", "recipe 1", func(context.Context) (string, error) { builds++; return "ft:tiny", failure })
		must(t, err)
		return m
	}
	wantStatus(t, ask(derive(true, nil), "0").err, models.NotCached, "")
	for _, o := range askAll(derive(false, nil), 20, func(i int) string { return fmt.Sprint(i) }) {
		same(t, "model asked and recorded", []string{o.Text, o.call.Model}, []string{"ft:tiny", "tuned"})
	}
	must(t, ask(derive(false, nil), "0").err)
	same(t, "builds", builds, 1)

	broken := derive(false, errors.New("the job failed"))
	wantStatus(t, ask(broken, "new").err, models.Errored, "the job failed")
	wantStatus(t, ask(broken, "newer").err, models.Errored, "the job failed")
	same(t, "builds", builds, 2)
}

func TestTasks(t *testing.T) {
	mockHub(t)
	const text = "Zoë \xff met Åsa"
	engine := &mockEngine{answers: map[string]endpoint.Answer{
		text:         {Text: `[{"label": "PER", "start": 0, "end": 3}, {"label": "PER", "start": 10, "end": 13}]`},
		"stray":      {Text: `[{"label": "PER", "start": 2, "end": 6}]`},
		"":           {Text: `{"No": 1, "Yes": 0}`},
		"long":       {Text: `{"No": 0, "Yes": 1}`, Finish: endpoint.Shortened},
		`["a","b"]`:  {Text: `{"CONTRADICTION": 0.125, "NEUTRAL": 0.25, "ENTAILMENT": 0.625}`},
		`["a","c"]`:  {Text: `{"entailment": 0.25, "not_entailment": 0.75}`},
		`["a","d"]`:  {Text: `{"LABEL_0": 0.5, "LABEL_1": 0.5}`},
		`["a\"",""]`: {Text: `-2.5`},
	}}
	dir := t.TempDir()
	m := engine.start(t, models.Options{Cache: dir}).local("org/m")

	entities, err := m.Tag(t.Context(), "tag", []string{text})
	must(t, err)
	same(t, "byte offsets", entities, [][]models.Entity{{{Label: "PER", Start: 0, End: 4}, {Label: "PER", Start: 11, End: 15}}})
	_, err = m.Tag(t.Context(), "tag", []string{"stray"})
	wantStatus(t, err, models.Unreadable, "outside the text")

	entailments, err := m.Entail(t.Context(), "nli", []models.Pair{{First: "a", Second: "b"}, {First: "a", Second: "c"}})
	must(t, err)
	same(t, "entailments", entailments, []models.Entailment{{Entails: 0.625, Neutral: 0.25, Contradicts: 0.125}, {Entails: 0.25, Neutral: 0.75}})
	_, err = m.Entail(t.Context(), "nli", []models.Pair{{First: "a", Second: "d"}})
	wantInput(t, err, "LABEL_0")

	scores, err := m.Rerank(t.Context(), "rerank", `a"`, []string{"", ""})
	must(t, err)
	same(t, "scores", scores, []float64{-2.5, -2.5})

	for _, want := range []trace.Origin{trace.Endpoint, trace.Cache} {
		ctx, record := trace.Start(t.Context())
		classes, err := m.Classify(ctx, "classify", []string{"", "long"})
		must(t, err)
		same(t, "classes", classes, []map[string]float64{{"No": 1, "Yes": 0}, {"No": 0, "Yes": 1}})
		same(t, "origins", origins(record.Calls), []trace.Origin{want, want})
		same(t, "texts cut, and warnings", []int{record.Counts["truncated"], len(record.Warnings)}, []int{1, 1})
	}
	failed, err := open(t, dir).Stats(cache.Selection{Failed: true})
	must(t, err)
	same(t, "failures", len(failed), 0)
}

func TestLocalConfigErrors(t *testing.T) {
	for mention, keys := range map[string]table{
		"neither a Hugging Face id": {"model": "~/models/bert"},
		"a folder has no revision":  {"model": "./m", "revision": "main"},
		"not the name of a branch":  {"model": "org/m", "revision": "../x"},
		`device "gpu"`:              {"model": "org/m", "device": "gpu"},
		"no base_url":               {"model": "org/m", "base_url": "http://127.0.0.1:1"},
	} {
		_, err := start(t, models.Options{}).Model(localSpec(t, keys))
		wantInput(t, err, mention)
	}
}

func TestWithoutUV(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	write(t, "{}", dir, "config.json")
	options := models.Options{Cache: t.TempDir()}
	engine := &mockEngine{answers: map[string]endpoint.Answer{"long": {Finish: endpoint.TooLong}}}
	var m *models.Model
	for _, r := range []*run{engine.start(t, options), start(t, options)} {
		m = r.local(dir)
		must(t, ask(m, "stored").err)
		_, _, err := embed(m, "long")
		wantStatus(t, err, models.TooLong, `begins "long"`)
	}
	wantInput(t, ask(m, "new").err, "pipx install uv")
}

func TestTrainRefusesABadJob(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	write(t, "{}", dir, "config.json")
	recipe, err := settings.Decode("local", local.TrainKeys(), table{"best_by": "F1:Maybe"}, nil)
	must(t, err)
	yes, labels := []models.Example{{Text: "a", Label: "Yes"}}, []string{"No", "Yes"}
	for mention, job := range map[string]models.TrainJob{
		"no examples":                         {Labels: labels},
		"two or more distinct labels":         {Train: yes, Labels: []string{"Yes"}},
		`dev example 1 has the label "Maybe"`: {Train: yes, Dev: []models.Example{{Label: "Maybe"}}, Labels: labels},
		"the assistant's turn":                {Train: []models.Example{{Messages: question("a").Messages}}},
		"macro-F1, F1:No, F1:Yes":             {Train: yes, Labels: labels},
	} {
		job.Recipe, job.Work, job.Out = recipe, dir, dir
		_, err := start(t, models.Options{}).local(dir).Train(t.Context(), job)
		wantInput(t, err, mention)
	}
	_, err = start(t, models.Options{Offline: true}).local(dir).Train(t.Context(), models.TrainJob{Train: yes, Labels: labels, Recipe: recipe})
	wantStatus(t, err, models.NotCached, "offline")
}
