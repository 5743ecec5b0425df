package cli_test

import (
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// A forgery is a JSON text with one field changed, or taken out.
type forgery struct {
	field string // with [] for any element of a list
	text  string
}

// forgeries returns a change and a removal for each distinct field of a JSON text that seen lacks.
func forgeries(t *testing.T, text, name string, seen map[string]bool) (all []forgery) {
	var root any
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	add := func(field string) {
		if !seen[field] {
			forged, _ := json.Marshal(root)
			seen[field], all = true, append(all, forgery{field, string(forged)})
		}
	}
	var visit func(field string, value any, set func(any))
	visit = func(field string, value any, set func(any)) {
		defer set(value)
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				inner := value[key]
				if text, _ := json.Marshal(inner); len(text) > 2 || !strings.ContainsAny(string(text), "[{") {
					delete(value, key)
					add(field + "." + key + " removed")
				}
				value[key] = inner
				visit(field+"."+key, inner, func(v any) { value[key] = v })
			}
			return
		case []any:
			for i, inner := range value {
				visit(field+"[]", inner, func(v any) { value[i] = v })
			}
			return
		case float64:
			set(value + 1)
		case string:
			set(value + "x")
		case bool:
			set(!value)
		default:
			return
		}
		add(field)
	}
	visit(name, root, func(any) {})
	return all
}

// richProject has a run with slices, folds, checks, examples, prepared rows, published figures, failures and warnings.
func richProject(t *testing.T) *project {
	p := newProject(t, 4, func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Last(), "neu1") {
			return scripted.Reply{Text: "{"}
		}
		return shorten(request)
	})
	p.write("dev.csv", posts("neu", 4)+"Die Brücke alt0 None,Die Brücke ist geschlossen seit alt0\n")
	models, _, _ := strings.Cut(p.read("grid.toml"), "[[system]]")
	p.write("grid.toml", "baselines = false\n"+strings.Replace(models, `dev      = "dev.csv"`, `dev = "dev.csv"
prepare = [{ method = "tidy", splits = ["dev"] }]

[[dataset]]
name   = "folded"
format = "ct25-claimnorm"
dev    = { path = "train.csv", rows = [1, 4], folds = 2 }

[[dataset]]
name   = "later"
format = "ct25-claimnorm"
test   = "dev.csv"`, 1)+`[checks.faithful]
method = "judge"
model  = "chat"

[[system]]
method = "fixed-icl"
model  = "chat"
grid.k = [1]

[[published]]
source  = "An invented paper"
dataset = "deu"
split   = "dev"
metric  = "METEOR"
rows    = [{ system = "fixed-icl", values = [0.25] }]

[report]
digits = 2
`)
	p.claimgrid(3, p.runArgs("out")...)
	p.claimgrid(0, "bundle", p.path("out"), "--with-data", "--out", p.path("run.zip"))
	return p
}

func TestReplayFindsAChangeToAnyField(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := richProject(t)
	p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))

	volatile := regexp.MustCompile(`^summary\.(provenance\.(version|finished|seconds|splits|only)|models)`)
	seen := map[string]bool{}
	for _, entry := range readZip(t, p.path("run.zip")) {
		name, records := "summary", []string{entry.content}
		switch {
		case strings.HasSuffix(entry.name, "items.jsonl"):
			name, records = "item", strings.Split(strings.TrimSpace(entry.content), "\n")
		case strings.Contains(entry.name, "prepared/") && entry.content != "":
			name, records = "row", strings.Split(strings.TrimSpace(entry.content), "\n")
		case !strings.HasSuffix(entry.name, "summary.json"):
			continue
		}
		for i, record := range records {
			for _, f := range forgeries(t, record, name, seen) {
				forged := strings.Join(slices.Concat(records[:i], []string{f.text}, records[i+1:]), "\n")
				file := p.alter(entry.name, `(?s)^.*$`, strings.ReplaceAll(forged, "$", "$$"))
				status := cli.Main(t.Context(), []string{"replay", file, "--out", t.TempDir()}, nil, io.Discard, io.Discard)
				if (status == 0) != volatile.MatchString(f.field) {
					t.Errorf("%s: exit status %d", f.field, status)
				}
			}
		}
	}
	for _, field := range []string{
		"summary.cells[].slices.gold-unseen.METEOR.value", "summary.cells[].metrics.METEOR.folds[]", "summary.cells[].warnings removed",
		"summary.warnings removed", "summary.published[].value", "item.checks[].reply", "item.examples[].answer", "item.error", "row.new_input",
	} {
		if !seen[field] {
			t.Errorf("the run has no field %s", field)
		}
	}
}

func TestReplayFindsWhatWasAdded(t *testing.T) {
	t.Parallel()
	p := bundled(t, "--with-data")
	stdout, _ := p.claimgrid(1, "replay", p.alter("", "", "", zipEntry{"results/tables/scores.md", "ours is best"}), "--out", p.path("replayed"))
	contains(t, stdout, `"results/tables/scores.md", which is no part of its run`)
	stdout, _ = p.claimgrid(1, "replay", p.alter("summary.json", `"METEOR": \{`, `"BLEU": {"value": 0.9}, $0`), "--out", p.path("replayed"))
	contains(t, stdout, `BLEU was {"value":0.9}, and is now absent`)
}

func TestRunWithMissingRepliesReplays(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Last(), "neu1") {
			return scripted.Reply{Status: 400}
		}
		return shorten(request)
	})
	p.write("grid.toml", p.read("grid.toml")+"[[system]]\nmethod = \"reflect\"\nmodel = \"chat\"\n[checks.faithful]\nmethod = \"judge\"\nmodel = \"chat\"\n")
	for _, flags := range [][]string{{"--offline"}, {"--budget", "3"}, {}} {
		p.claimgrid(3, p.runArgs("out", flags...)...)
		p.claimgrid(0, "bundle", p.path("out"), "--with-data", "--out", p.path("run.zip"))
		p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
	}
}

func TestRunMadeInPartsReplays(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	p.write("test.csv", "post\nDie Fähre ist wohl teuer\n")
	p.write("grid.toml", strings.Replace(p.read("grid.toml"), "dev      =", "test = \"test.csv\"\ndev =", 1))
	for _, flags := range [][]string{{"--split", "test"}, {"--only", "adaptive"}, {"--only", "copy"}} {
		p.claimgrid(0, p.runArgs("out", flags...)...)
	}
	for name, cells := range map[string]string{"out": "7 cells", "out@1": "5 cells"} {
		p.claimgrid(0, "bundle", p.path(name), "--with-data", "--out", p.path("run.zip"))
		stdout, _ := p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
		contains(t, stdout, cells)
	}
}
