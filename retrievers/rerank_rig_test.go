package retrievers_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// inline is a retriever's config table. Any model that it names is the rig's.
type inline = map[string]any

// A rig is one run's retrievers, with a scripted server for their model.
type rig struct {
	t      *testing.T
	server *scripted.Server
	cache  string
	model  inline // settings beside the address
	env    retrievers.Env
	shared *trace.Trace // of the stages
}

func newRig(t *testing.T, chat func(scripted.Request) scripted.Reply) *rig {
	r := &rig{t: t, server: scripted.New(t, chat), cache: t.TempDir(), model: inline{}}
	return r.restart(false)
}

// restart begins another run on the same cache.
func (r *rig) restart(offline bool) *rig {
	ctx, shared := trace.Start(r.t.Context())
	graph := stages.NewGraph(ctx, filepath.Join(r.cache, "stages"))
	hub := models.NewHub(models.Builtins(), models.Options{Cache: r.cache, Offline: offline})
	r.t.Cleanup(func() {
		if err := cmp.Or(graph.Close(), hub.Close()); err != nil {
			r.t.Error(err)
		}
	})
	r.env, r.shared = retrievers.NewEnv(retrievers.Builtins(), graph, hub), shared
	return r
}

func (r *rig) link(kind settings.Kind, value any) (any, error) {
	switch kind {
	case settings.Model:
		table := inline{"model": value, "base_url": r.server.URL, "retries": 0}
		maps.Copy(table, r.model)
		provider := models.Builtins()[0]
		return settings.Decode(provider.Name, provider.AllKeys(), table, nil)
	case settings.Prompt:
		return settings.PromptSource("own.tmpl", value.(string)), nil
	case settings.File:
		return settings.FileSource(value.(string))
	}
	table, ok := value.(inline)
	if !ok {
		table = inline{"method": value}
	}
	table, method := maps.Clone(table), table["method"]
	delete(table, "method")
	defs := retrievers.Builtins()
	def := defs[slices.IndexFunc(defs, func(d retrievers.Definition) bool { return d.Name == method })]
	return settings.Decode(def.Name, def.AllKeys(), table, r.link)
}

func (r *rig) spec(table inline) *settings.Spec {
	r.t.Helper()
	spec, err := r.link(settings.Retriever, table)
	if err != nil {
		r.t.Fatal(err)
	}
	return spec.(*settings.Spec)
}

// An outcome is all that came of one search.
type outcome struct {
	*trace.Trace
	hits []answers.Hit
	err  error
	most int // calls, as the definition states them
}

func (r *rig) search(table inline, query retrievers.Query) outcome {
	r.t.Helper()
	retriever, err := r.env.Retriever(r.spec(table))
	if err != nil {
		return outcome{new(trace.Trace), nil, err, 0}
	}
	ctx, record := trace.Start(r.t.Context())
	hits, err := retriever.Search(ctx, query)
	if !slices.IsSortedFunc(hits, answers.Compare) {
		r.t.Errorf("hits are out of order: %v", hits)
	}
	if err != nil && len(hits) > 0 {
		r.t.Errorf("hits came beside the error %v", err)
	}
	most := 0
	for _, bound := range r.env.SearchCalls(r.spec(table), retrievers.Scope{Text: query.Text, Corpus: query.Corpus, Among: len(query.Among)}) {
		most += bound.Calls
	}
	if len(record.Calls) > most {
		r.t.Errorf("%d calls were made, and at most %d stated", len(record.Calls), most)
	}
	return outcome{record, hits, err, most}
}

func (o outcome) ids() string {
	var ids []string
	for _, hit := range o.hits {
		ids = append(ids, hit.ID)
	}
	return strings.Join(ids, " ")
}

func (o outcome) wantIDs(t *testing.T, want string) {
	t.Helper()
	if o.err != nil || o.ids() != want {
		t.Errorf("got %q, %v; want %q", o.ids(), o.err, want)
	}
}

func (o outcome) wantInputError(t *testing.T, want string) {
	t.Helper()
	if !fault.IsInput(o.err) || !strings.Contains(o.err.Error(), want) {
		t.Errorf("got %v, want an input error with %q", o.err, want)
	}
}

func (o outcome) wantWarning(t *testing.T, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(o.Warnings, "\n"), want) {
		t.Errorf("got the warnings %q, want one with %q", o.Warnings, want)
	}
}

// wantMissing checks how many calls an offline search met, and how many its definition allows.
func (o outcome) wantMissing(t *testing.T, calls, most int) {
	t.Helper()
	if models.StatusOf(o.err) != models.NotCached || len(o.Calls) != calls || o.most != most {
		t.Fatalf("got %d of at most %d calls and %v, want %d of at most %d that are not cached", len(o.Calls), o.most, o.err, calls, most)
	}
}

// over returns a query on documents whose ids are d0, d1 and so on.
func over(text string, documents ...string) retrievers.Query {
	var all []datasets.Document
	for i, document := range documents {
		all = append(all, datasets.Document{ID: fmt.Sprint("d", i), Text: document})
	}
	return retrievers.Query{ID: "q", Text: text, Language: "eng", Corpus: datasets.NewCorpus("the corpus", all), Limit: 1000}
}

func fileOf(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// ranked returns a retriever that answers query q with pairs of an id and a score.
func ranked(t *testing.T, pairs string) inline {
	t.Helper()
	var run strings.Builder
	for pair := range slices.Chunk(strings.Fields(pairs), 2) {
		fmt.Fprintf(&run, "q Q0 %s 1 %s tag\n", pair[0], pair[1])
	}
	return inline{"method": "run-file", "path": fileOf(t, "run.trec", run.String())}
}
