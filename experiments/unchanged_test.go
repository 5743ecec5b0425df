package experiments_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func (l *lab) cache() string { return filepath.Join(l.dir, "cache") }

func (l *lab) runWith(options experiments.Options, run experiments.RunOptions) *results.Summary {
	l.Helper()
	e, err := l.load(options)
	if err != nil {
		l.Fatal(err)
	}
	run.Out, run.Cache = l.out(), l.cache()
	summary, err := e.Run(l.Context(), run)
	if err != nil {
		l.Fatal(err)
	}
	return summary
}

// outcome returns all that a run has returned and stored, but for its time and who paid for the replies.
func (l *lab) outcome(summary *results.Summary) map[string]string {
	l.Helper()
	s := *summary
	s.Provenance, s.Models = nil, slices.Clone(s.Models)
	for i, use := range s.Models {
		s.Models[i] = results.ModelUse{
			Name: use.Name, Cached: use.Calls + use.Cached, Failed: use.Failed, Identities: use.Identities, Served: use.Served,
		}
	}
	text, _ := json.MarshalIndent(s, "", " ")
	all := map[string]string{"summary": string(text), "warnings": fmt.Sprint(s.AllWarnings())}
	for _, cell := range s.Cells {
		all["warnings"] += fmt.Sprint(cell.AllWarnings())
	}
	for _, pattern := range []string{"cells/*/*", "prepared/*", "documents.jsonl"} {
		paths, _ := filepath.Glob(filepath.Join(l.out(), pattern))
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			all[path] = string(content)
		}
	}
	return all
}

// rerun checks how many cells a run keeps, and that computing them all gives the same.
func (l *lab) rerun(after string, unchanged int, options experiments.Options) *results.Summary {
	l.Helper()
	items := 0
	summary := l.runWith(options, experiments.RunOptions{Progress: func(_, total int) { items = total }})
	if summary.Unchanged != unchanged || items > 0 && unchanged == len(summary.Cells) {
		l.Errorf("after %s: %d of %d cells are unchanged and %d items were run, want %d unchanged",
			after, summary.Unchanged, len(summary.Cells), items, unchanged)
	}
	kept := l.outcome(summary)
	plain := l.runWith(options, experiments.RunOptions{Recompute: true})
	computed := l.outcome(plain)
	if plain.Unchanged != 0 || len(kept) != len(computed) {
		l.Errorf("after %s: a run with Recompute kept %d cells, and has %d files for %d", after, plain.Unchanged, len(computed), len(kept))
	}
	for _, name := range slices.Sorted(maps.Keys(computed)) {
		if kept[name] != computed[name] {
			l.Errorf("after %s: %s is\n%s\nbut when computed it is\n%s", after, name, kept[name], computed[name])
		}
	}
	return summary
}

func (l *lab) prune(selection cache.Selection) {
	l.Helper()
	stored, err := cache.Open(l.cache(), nil)
	if err != nil {
		l.Fatal(err)
	}
	defer stored.Close()
	if n, err := stored.Prune(selection); n == 0 || err != nil {
		l.Fatalf("pruned %d replies: %v", n, err)
	}
}

func modelTable(name string, server *scripted.Server) string {
	return fmt.Sprintf("[models.%[1]s]\nprovider = \"openai\"\nbase_url = %[2]q\nmodel = %[1]q\nidentity = %[1]q\nretries = 0\n", name, server.URL)
}

const twoModelsConfig = postsConfig + `
[[system]]
name   = "icl"
method = "fixed-icl"
model  = "a"
grid.k = [1, 2]
[[system]]
method = "zero-shot"
model  = "b"
`

func TestOnlyChangedCellsAreComputed(t *testing.T) {
	var claim atomic.Value
	claim.Store("The bridge is closed")
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		if strings.Contains(r.Last(), "zzz") {
			return scripted.Reply{Finish: "content_filter"} // a failure that is final
		}
		return scripted.Reply{Text: fmt.Sprintf(`{"normalized_claim": %q}`, claim.Load())}
	})
	config := twoModelsConfig + modelTable("a", server) + modelTable("b", server)
	l, none := newLab(t, config, posts()), experiments.Options{}
	first := l.rerun("nothing", 0, none) // with the baseline, there are four cells
	l.rerun("no change", 4, none)
	l.rerun("one more value", 4, set("system.icl.grid.k=[1, 2, 3]"))
	l.rerun("one value less", 4, none)
	l.rerun("a choice", 1, experiments.Options{Only: []string{"system=zero-shot"}})
	l.rerun("no choice", 4, none)
	l.rerun("a price that no cell's id has", 3, set("models.b.cache_read_price=1"))
	l.rerun("another seed", 0, set("seed=7"))
	l.rerun("the first seed", 0, none)

	l.write("test.csv", posts()["dev.csv"])
	l.write("grid.toml", strings.Replace(config, "dev      =", "test = \"test.csv\"\ndev =", 1))
	l.rerun("another split", 4, none)
	l.write("train.csv", strings.Replace(posts()["train.csv"], "Tolls", "Fares", 1))
	l.rerun("an edited file", 0, none)

	items := filepath.Join("out", "cells", first.Cells[0].ID, "items.jsonl")
	l.write(items, "{}\n")
	if why := l.rerun("edited records", 3, none).Recomputed; why["files in the results folder have been changed"] != 1 {
		t.Errorf("the reasons are %v", why)
	}
	if err := os.RemoveAll(filepath.Join(l.dir, filepath.Dir(items))); err != nil {
		t.Fatal(err)
	}
	l.rerun("a deleted cell", 3, none)

	l.prune(cache.Selection{Model: "b"})
	claim.Store("The ferry is free")
	if summary := l.rerun("pruning", 3, none); summary.Models[1].Calls != 3 {
		t.Errorf("after pruning, the calls are %+v", summary.Models)
	}

	// The cache has a reply to every request again, but another one.
	l.prune(cache.Selection{Model: "b"})
	claim.Store("Tolls will double")
	e, err := l.load(none)
	if err == nil {
		_, err = e.Run(t.Context(), experiments.RunOptions{Out: t.TempDir(), Cache: l.cache()})
	}
	if err != nil {
		t.Fatal(err)
	}
	l.rerun("new replies", 3, none)

	if err := os.Remove(filepath.Join(l.cache(), "replies.db")); err != nil {
		t.Fatal(err)
	}
	l.rerun("losing the replies", 1, none)
	lists, _ := filepath.Glob(filepath.Join(experiments.ManifestsFolder(l.cache()), "*", "*.json"))
	for _, path := range lists {
		if err := os.Truncate(path, 100); err != nil {
			t.Fatal(err)
		}
	}
	l.rerun("damage to the manifest", 0, none)
}

func TestACellWithAFailedCallIsComputedAgain(t *testing.T) {
	for name, failure := range map[string]scripted.Reply{
		"no reply": {Status: 500},
		"too long": {Status: 400, Text: "This model's maximum context length is 8 tokens"},
	} {
		t.Run(name, func(t *testing.T) {
			var failing atomic.Bool
			failing.Store(true)
			server := scripted.New(t, func(r scripted.Request) scripted.Reply {
				if r.Model == "b" && strings.Contains(r.Last(), "zzz") && failing.Load() {
					return failure
				}
				return scripted.Reply{Text: `{"normalized_claim": "a claim"}`}
			})
			l := newLab(t, twoModelsConfig+modelTable("a", server)+modelTable("b", server), posts())
			failed := func(s *results.Summary) bool {
				return slices.ContainsFunc(s.Cells, func(cell results.Cell) bool { return cell.Failed > 0 })
			}
			if !failed(l.run(experiments.Options{})) {
				t.Fatal("no item failed")
			}
			failing.Store(false)
			if failed(l.rerun("the server is mended", 3, experiments.Options{})) {
				t.Error("an item still fails")
			}
		})
	}
}

func TestRepliesThatArePrunedDuringARunAreAskedForAgain(t *testing.T) {
	server := scripted.New(t, scripted.Always(scripted.Reply{Text: `{"normalized_claim": "a claim"}`}))
	l := newLab(t, twoModelsConfig+modelTable("a", server)+modelTable("b", server), posts())
	l.runWith(experiments.Options{}, experiments.RunOptions{Progress: func(done, total int) {
		if done == total {
			l.prune(cache.Selection{Model: "b"})
		}
	}})
	l.rerun("pruning", 3, experiments.Options{})
}

func TestUnchangedCellsAreNotMixedWithThoseOfOtherWeights(t *testing.T) {
	var served atomic.Value
	served.Store("a-1")
	server := scripted.New(t, func(scripted.Request) scripted.Reply {
		return scripted.Reply{Text: `{"normalized_claim": "a claim"}`, Model: served.Load().(string)}
	})
	l := newLab(t, twoModelsConfig+modelTable("a", server)+modelTable("b", server), posts())
	l.run(experiments.Options{})
	served.Store("a-2")
	if _, err := l.tryRun(set("system.icl.grid.k=[1, 2, 0]")); err == nil || !strings.Contains(err.Error(), "would mix two models") {
		t.Errorf("got %v", err)
	}
}

func TestUnchangedCellsKeepTheirPreparedSplits(t *testing.T) {
	l, _ := newCleanLab(t, cleanConfig, cleaner)
	none := experiments.Options{}
	if first := l.rerun("nothing", 0, none); len(first.Prepared) != 2 || len(first.Warnings) == 0 {
		t.Fatalf("prepared %+v, with the warnings %q", first.Prepared, first.Warnings)
	}
	summary := l.rerun("no change", 1, none)
	if err := os.Remove(filepath.Join(l.out(), summary.Prepared[0].File)); err != nil {
		t.Fatal(err)
	}
	l.rerun("a deleted file", 0, none)
	l.write("grid.toml", strings.Replace(l.read("grid.toml"), "[models.m]", "[[system]]\nmethod = \"zero-shot\"\nmodel = \"m\"\n[models.m]", 1))
	l.rerun("one more system", 1, none)
	l.rerun("no change", 2, none)
}

func (l *lab) read(name string) string {
	l.Helper()
	text, err := os.ReadFile(filepath.Join(l.dir, name))
	if err != nil {
		l.Fatal(err)
	}
	return string(text)
}

func TestUnchangedCellsRestOnTheirOwnStages(t *testing.T) {
	server := scripted.New(t, scripted.Echo)
	server.OnEmbed(func(r scripted.Request) scripted.Reply {
		reply := scripted.Reply{}
		for _, text := range r.Texts {
			reply.Vectors = append(reply.Vectors, scripted.BagOfWords(text))
		}
		return reply
	})
	const head = `
task = "retrieve"
baselines = false
[[dataset]]
name      = "claims"
format    = "collection"
language  = "eng"
corpus    = "corpus.tsv"
dev       = "queries.tsv"
dev_qrels = "qrels.txt"
[[system]]
method = "bm25"
`
	const dense = "[[system]]\nname = %q\nmethod = \"dense\"\nmodel = %q\ndepth = %d\n"
	tables := modelTable("a", server) + modelTable("b", server) + "context_window = 30\ntruncate = true\n"
	both := head + fmt.Sprintf(dense, "A", "a", 2) + fmt.Sprintf(dense, "B", "b", 2)
	l, none := newLab(t, both+tables, map[string]string{
		"corpus.tsv":  "id\ttext\nd1\tthe bridge is closed\nd2\tthe ferry is free\nd3\t" + strings.Repeat("tolls will double ", 40) + "\n",
		"queries.tsv": "id\ttext\nq1\tclosed bridge\nq2\tfree ferry\n",
		"qrels.txt":   "q1 0 d1 1\nq2 0 d2 1\n",
	}), experiments.Options{}
	first := l.rerun("nothing", 0, none)
	if again := l.rerun("no change", 3, none); len(again.Warnings) == 0 || !reflect.DeepEqual(again.Warnings, first.Warnings) {
		t.Errorf("the warning of a stage went from %q to %q", first.Warnings, again.Warnings)
	}
	l.write("grid.toml", both+fmt.Sprintf(dense, "deeper", "a", 3)+tables)
	l.rerun("one more system on the same embeddings", 3, none)
	l.prune(cache.Selection{Model: "a"})
	l.rerun("pruning", 2, none)
	l.write("grid.toml", head+fmt.Sprintf(dense, "A", "a", 2)+tables)
	l.rerun("the system that warned has gone", 2, none)
	if err := os.Remove(filepath.Join(l.out(), "documents.jsonl")); err != nil {
		t.Fatal(err)
	}
	l.rerun("deleted documents", 0, none)
}

func TestOwnComponentsAreComputedAgainUnlessTheyArePure(t *testing.T) {
	l, none := newLab(t, postsConfig+"[[system]]\nmethod = \"mine\"\n", posts()), experiments.Options{}
	var builds atomic.Int32
	l.registry.Methods = append(l.registry.Methods, runners.Definition{
		Task: datasets.Normalize, Name: "mine",
		Build: func(runners.Env, *settings.Spec) (runners.Method, error) {
			builds.Add(1)
			return runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				return runners.One(answers.Prediction{Text: in.Text}), nil
			}), nil
		},
	})
	l.run(none)
	if summary := l.run(none); summary.Unchanged != 1 || builds.Load() != 2 {
		t.Errorf("%d cells are unchanged after %d builds, want only the baseline's after 2", summary.Unchanged, builds.Load())
	}
	l.registry.Pure = []string{"mine"}
	l.run(none)
	if summary := l.run(none); summary.Unchanged != 2 || builds.Load() != 3 {
		t.Errorf("%d cells are unchanged after %d builds, want 2 after 3", summary.Unchanged, builds.Load())
	}
}

func TestAnEmptyPreparedFileIsRestored(t *testing.T) {
	l, none := newLab(t, postsConfig+"prepare = [\"tidy\"]\n[[system]]\nmethod = \"copy\"\n", posts()), experiments.Options{}
	file := filepath.Join("out", l.run(none).Prepared[0].File)
	if text := l.read(file); text != "" {
		t.Fatalf("the step changed %s", text)
	}
	if err := os.Remove(filepath.Join(l.dir, file)); err != nil {
		t.Fatal(err)
	}
	l.rerun("a deleted file", 0, none)
}

func TestAFileThatIsEditedBeforeItIsReadStopsTheRun(t *testing.T) {
	files := map[string]string{
		"corpus.tsv": "id\ttext\nd1\tthe bridge is closed\nd2\tthe ferry is free\n", "queries.tsv": "id\ttext\nq1\tclosed bridge\n",
		"qrels.txt": "q1 0 d1 1\n", "stop.txt": "the\n", "first.trec": "q1 Q0 d1 1 2 x\n", "answers.trec": "q1 Q0 d1 1 3 x\n",
		"rewritten.tsv": "id\ttext\nq1\tshut bridge\n",
	}
	const config = `
task = "retrieve"
dataset = [{ name = "c", format = "collection", corpus = "corpus.tsv", dev = "queries.tsv", dev_qrels = "qrels.txt" }]
system = [
  { method = "bm25", stopwords_file = "stop.txt" },
  { method = "run-file", path = "first.trec" },
  { method = "predictions", path = "answers.trec" },
  { method = "rewrite-from-file", path = "rewritten.tsv", retriever = { method = "bm25" } },
]
`
	for name, text := range files {
		for _, edit := range []string{"", "\n"} { // a file that is only written again is not refused
			l := newLab(t, config, files)
			e, err := l.load(experiments.Options{})
			if err != nil {
				t.Fatal(err)
			}
			l.write(name, text+edit)
			_, err = e.Run(t.Context(), experiments.RunOptions{Out: l.out(), Cache: l.cache()})
			if refused := err != nil && strings.Contains(err.Error(), name+" has changed"); refused != (edit != "") || !refused && err != nil {
				t.Errorf("%s with %q added: %v", name, edit, err)
			}
		}
	}
}
