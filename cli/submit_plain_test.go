package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners/baselines"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// ownRows has two numberings that disagree, ids with spaces, and texts that a CSV file would not keep.
func ownRows(split string, labels ...string) string {
	rows := [][]string{{"id", "key", "name", "body", "rating", "summary", "article"}}
	things := []string{"ferry", "bridge", "school", "clinic", "tunnel"}
	for i := range 10 {
		thing := things[i%len(things)]
		rows = append(rows, []string{
			fmt.Sprint(9 - i), fmt.Sprint(i * 3 % 10), fmt.Sprint("row ", i), fmt.Sprint("the ", thing, " is shut ", split, i),
			labels[i%len(labels)], "=" + thing + " \"shut\"\n" + split, "The " + thing + " is shut. " + things[i/2] + " fares rose.",
		})
	}
	return csvText(',', rows)
}

func TestAnyDatasetIsSubmittedAsItWasScored(t *testing.T) {
	t.Parallel()
	registry := components.Builtins()
	registry.Tasks = append(registry.Tasks, tasks.Definition{Shape: datasets.Shape{Task: "topic", Label: true}, Metrics: []string{"accuracy"}})
	registry.Methods = append(registry.Methods, baselines.Nearest("topic"))
	const labelled = `columns.text="body" columns.label="rating" `
	for name, c := range map[string]struct{ task, format, keys, method, file string }{
		"named ids":     {"classify", "table", labelled + `columns.id="name" label_map.yes="True"`, "nearest", "d.csv"},
		"another id":    {"classify", "table", labelled + `columns.id="key"`, "nearest", "d.csv"},
		"no id":         {"classify", "table", labelled + `columns.id=[]`, "nearest", "d.csv"},
		"joined ids":    {"classify", "table", labelled + `columns.id=["id","key"]`, "nearest", "d.csv"},
		"a user's task": {"topic", "table", labelled, "nearest", "d.csv"},
		"verdicts":      {"verify", "table", labelled + `columns.evidence="article"`, "nearest", "d.jsonl"},
		"texts":         {"normalize", "table", `columns.text="body" columns.target="summary"`, "nearest", "d.jsonl"},
		"justified":     {"justify", "table", labelled + `columns.target="summary"`, "lead", "d.jsonl"},
		"rankings": {"retrieve", "collection",
			`columns.id="name" columns.text="body" corpus="dev.csv" corpus_columns.id="name" corpus_columns.text="article"`, "bm25", "d.trec"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &project{T: t, dir: t.TempDir()}
			claimgrid := func(args ...string) []byte {
				t.Helper()
				var stdout, stderr bytes.Buffer
				if status := cli.Main(t.Context(), args, registry, &stdout, &stderr); status != 0 {
					t.Fatalf("%v: status %d\n%s", args, status, &stderr)
				}
				return stdout.Bytes()
			}
			p.write("train.csv", ownRows("train", "yes", "no", "no"))
			p.write("dev.csv", ownRows("dev", "yes", "no"))
			p.write("test.csv", ownRows("test", "no", "yes", "no"))
			p.write("qrels.txt", "row 0\t0\trow 0\t1\nrow 1\t0\trow 2\t1\nrow 2\t0\trow 7\t2\n")
			keys := strings.Fields(c.keys)
			score := []string{"score", "--json", "--format", c.format, "--task", c.task, "--gold", p.path("test.csv"), "--pred", p.path("out-test/submission/" + c.file)}
			for _, key := range keys {
				score = append(score, "--set", strings.Replace(key, `"dev.csv"`, p.path("dev.csv"), 1))
			}
			if c.task == "retrieve" {
				keys = append(keys, `dev_qrels="qrels.txt"`, `test_qrels="qrels.txt"`)
				score = append(score, "--set", "qrels="+p.path("qrels.txt"))
			}
			p.write("grid.toml", fmt.Sprintf("task=%q\nbaselines=false\n[[system]]\nmethod=%q\n[[dataset]]\nname='d'\nformat=%q\n"+
				"train='train.csv'\ndev='dev.csv'\ntest='test.csv'\n%s", c.task, c.method, c.format, strings.Join(keys, "\n")))
			claimgrid(p.runArgs("out")...)
			claimgrid("select", p.path("out"))
			claimgrid("submit", p.path("out"), "--cache", p.path("cache"))
			wantScoresOfCell(t, claimgrid(score...), p.path("out-test"))
		})
	}
}

// wantScoresOfCell checks what `score --json` has printed against the first cell of a results folder.
func wantScoresOfCell(t *testing.T, printed []byte, dir string) {
	t.Helper()
	var scored results.Summary
	run, err := results.ReadSummary(dir)
	if err != nil || json.Unmarshal(printed, &scored) != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	if run.Cells[0].Metrics[run.Metrics[0]].Value == 0 {
		t.Errorf("the cell scores zero, as any file would")
	}
	for name, want := range run.Cells[0].Metrics {
		if got := scored.Cells[0].Metrics[name]; math.Abs(got.Value-want.Value) > 1e-12 || got.N != want.N {
			t.Errorf("%s is %+v in the run, and %+v for the file", name, want, got)
		}
	}
}

func TestATestFileWithoutLabelsIsSubmitted(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	p.write("train.csv", "text,label\nferry shut,sea\nbridge shut,land\nferry late,sea\n")
	p.write("dev.csv", "text,label\nthe ferry,sea\nthe bridge,land\n")
	p.write("test.csv", "text\na bridge\na ferry\n")
	p.write("grid.toml", "task='classify'\n[[system]]\nmethod='nearest'\n[[dataset]]\nname='d'\nformat='table'\n"+
		"train='train.csv'\ndev='dev.csv'\ntest='test.csv'\n")
	p.claimgrid(0, p.runArgs("out")...)
	p.submitFrom("out", 0, "--use", "nearest", "--fallback-answer", "sea")
	if got, _ := os.ReadFile(p.path("out-test/submission/d.csv")); string(got) != "id,predicted_label\n0,land\n1,sea\n" {
		t.Errorf("the file is %q", got)
	}
}
