package models_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

type table = map[string]any

// A run is a hub with the messages that it has given.
type run struct {
	*models.Hub
	t testing.TB

	mu      sync.Mutex
	notices []string
}

// start begins a run, with a new cache unless the options name one.
func start(t testing.TB, options models.Options) *run {
	r := &run{t: t}
	if options.Cache == "" {
		options.Cache = t.TempDir()
	}
	options.Notify = func(message string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.notices = append(r.notices, message)
	}
	r.Hub = models.NewHub(models.Builtins(), options)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *run) said() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notices)
}

// specOf configures a model named "m". The keys may name a provider other than "openai".
func specOf(t testing.TB, url string, keys table) *settings.Spec {
	t.Helper()
	all := table{"provider": "openai", "base_url": url, "model": "tiny"}
	maps.Copy(all, keys)
	providers := models.Builtins()
	provider := providers[slices.IndexFunc(providers, func(p models.Provider) bool { return p.Name == all["provider"] })]
	delete(all, "provider")
	spec, err := settings.Decode(provider.Name, provider.AllKeys(), all, nil)
	must(t, err)
	spec.Name = "m"
	return spec
}

func (r *run) model(url string, keys table) *models.Model {
	r.t.Helper()
	m, err := r.Model(specOf(r.t, url, keys))
	must(r.t, err)
	return m
}

// serve returns a model on a scripted server, in a run of its own.
func serve(t testing.TB, keys table, script func(scripted.Request) scripted.Reply) (*models.Model, *scripted.Server) {
	t.Helper()
	server := scripted.New(t, script)
	return start(t, models.Options{}).model(server.URL, keys), server
}

func question(text string) models.Request {
	return models.Request{Step: "ask", Messages: []models.Message{{Role: "user", Content: text}}}
}

// An outcome is all that one chat gives.
type outcome struct {
	models.Reply
	call     trace.Call
	warnings []string
	err      error
}

func send(m *models.Model, request models.Request) outcome {
	ctx, record := trace.Start(context.Background())
	var o outcome
	o.Reply, o.err = m.Chat(ctx, request)
	if len(record.Calls) == 1 {
		o.call, o.warnings = record.Calls[0], record.Warnings
	}
	return o
}

func ask(m *models.Model, text string) outcome { return send(m, question(text)) }

// askAll asks n questions at once.
func askAll(m *models.Model, n int, text func(int) string) []outcome {
	outcomes := make([]outcome, n)
	var asking sync.WaitGroup
	for i := range n {
		asking.Go(func() { outcomes[i] = ask(m, text(i)) })
	}
	asking.Wait()
	return outcomes
}

func statuses(outcomes []outcome) map[models.Status]int {
	counts := map[models.Status]int{}
	for _, o := range outcomes {
		counts[models.StatusOf(o.err)]++
	}
	return counts
}

func embed(m *models.Model, texts ...string) ([][]float32, *trace.Trace, error) {
	ctx, record := trace.Start(context.Background())
	vectors, err := m.Embed(ctx, models.EmbedRequest{Step: "embed", Texts: texts})
	return vectors, record, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// same compares two values as JSON, which is how they are sent and stored.
func same(t testing.TB, what string, got, want any) {
	t.Helper()
	a, errA := json.Marshal(got)
	b, errB := json.Marshal(want)
	if errA != nil || errB != nil || string(a) != string(b) {
		t.Errorf("%s:\n got %.600s\nwant %.600s", what, a, b)
	}
}

func wantStatus(t testing.TB, err error, status models.Status, mention string) {
	t.Helper()
	if models.StatusOf(err) != status || err != nil && !strings.Contains(err.Error(), mention) {
		t.Errorf("got %s (%v), want %s that mentions %q", models.StatusOf(err), err, status, mention)
	}
}
