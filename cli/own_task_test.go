package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/baselines"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
)

// ownTask is a task that claimgrid does not come with, and data for it.
type ownTask struct {
	row     tasks.Definition
	methods []runners.Definition

	files  map[string]string // with dev.csv, and pred.txt with an answer for each of its items
	config string            // the rest of the [[dataset]] table, and the systems
	keys   []string          // the format's keys, as --set takes them

	metrics []string // the defaults on this data
	best    string   // the system whose answers are all right
	plot    string   // one that this kind of answer calls for
}

func ownMethod(task datasets.Task, name string, answer func(words []string) answers.Prediction) runners.Definition {
	method := runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
		return runners.One(answer(strings.Fields(in.Text))), nil
	})
	return runners.Definition{
		Task: task, Name: name, Help: "invented",
		Build: func(runners.Env, *settings.Spec) (runners.Method, error) { return method, nil },
	}
}

// rowsOf returns a header and twelve rows.
func rowsOf(header string, row func(i int) string) string {
	text := header
	for i := range 12 {
		text += row(i) + "\n"
	}
	return text
}

func ownTextTask() ownTask {
	return ownTask{
		row: tasks.Definition{
			Shape: datasets.Shape{
				Task: "attribute", Text: true,
				Columns: datasets.Columns{Input: []string{"report"}, Reference: []string{"speaker"}},
			},
			Metrics: []string{"ROUGE-1"}, Baseline: "first-word",
		},
		methods: []runners.Definition{
			ownMethod("attribute", "first-word", func(words []string) answers.Prediction { return answers.Prediction{Text: words[0]} }),
			ownMethod("attribute", "two-words", func(words []string) answers.Prediction {
				return answers.Prediction{Text: words[0] + " " + words[1]}
			}),
		},
		files: map[string]string{
			"dev.csv":  rowsOf("report,speaker\n", func(i int) string { return fmt.Sprintf("Mayor Rell%d said so,Mayor Rell%[1]d", i) }),
			"pred.txt": rowsOf("prediction\n", func(i int) string { return fmt.Sprint("Mayor Rell", i) }),
		},
		config:  "[[system]]\nmethod = 'two-words'\n",
		metrics: []string{"ROUGE-1"}, best: "two-words", plot: "scores-rouge-1",
	}
}

func ownLabelTask() ownTask {
	tone := func(i int) string { return []string{"calm", "calm", "angry"}[i%3] }
	labelled := func(name string) string {
		return rowsOf("text,label\n", func(i int) string { return fmt.Sprintf("%s %s %d,%[1]s", tone(i), name, i) })
	}
	return ownTask{
		row: tasks.Definition{
			Shape:   datasets.Shape{Task: "tone", Label: true},
			Metrics: []string{"accuracy"}, Baseline: "random", TrainedBaseline: "majority",
		},
		methods: []runners.Definition{
			baselines.Random("tone"), baselines.Majority("tone"),
			ownMethod("tone", "first-word", func(words []string) answers.Prediction { return answers.Prediction{Label: words[0]} }),
		},
		files:   map[string]string{"train.csv": labelled("letter"), "dev.csv": labelled("post"), "pred.txt": rowsOf("prediction\n", tone)},
		config:  "train = 'train.csv'\n[[system]]\nmethod = 'first-word'\n",
		metrics: []string{"accuracy", "F1:angry", "F1:calm"}, best: "first-word", plot: "confusion",
	}
}

func ownRankingTask() ownTask {
	return ownTask{
		row: tasks.Definition{Shape: datasets.Shape{Task: "match", Ranking: true}, Metrics: []string{"MRR"}, Baseline: "random"},
		files: map[string]string{
			"dev.csv":    rowsOf("id,text\n", func(i int) string { return fmt.Sprintf("q%d,ferry%[1]d fares", i) }),
			"corpus.csv": rowsOf("id,text\n", func(i int) string { return fmt.Sprintf("d%d,ferry%[1]d sold", i) }),
			"qrels.txt":  rowsOf("", func(i int) string { return fmt.Sprintf("q%d 0 d%[1]d 1", i) }),
			"pred.txt":   rowsOf("", func(i int) string { return fmt.Sprintf("q%d Q0 d%[1]d 1 2.5 mine", i) }),
		},
		config:  "corpus = 'corpus.csv'\ndev_qrels = 'qrels.txt'\n[[system]]\nmethod = 'bm25'\n",
		keys:    []string{"--set", "corpus=corpus.csv", "--set", "qrels=qrels.txt"},
		metrics: []string{"MRR"}, best: "bm25", plot: "scores-mrr",
	}
}

func TestAnOwnTaskWorksInEveryCommand(t *testing.T) {
	for _, task := range []ownTask{ownTextTask(), ownLabelTask(), ownRankingTask()} {
		t.Run(string(task.row.Task), task.check)
	}
}

func (task ownTask) check(t *testing.T) {
	name := string(task.row.Task)
	registry := components.Builtins()
	registry.Tasks = append(registry.Tasks, task.row)
	registry.Methods = append(registry.Methods, task.methods...)
	p := &project{T: t, dir: t.TempDir()}
	t.Chdir(p.dir)
	for file, text := range task.files {
		p.write(file, text)
	}
	p.write("grid.toml", fmt.Sprintf("task = %q\n[[dataset]]\nname = 'mine'\nformat = 'table'\ndev = 'dev.csv'\n%s", name, task.config))
	mine := func(args ...string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		if status := cli.Main(t.Context(), args, registry, &stdout, &stderr); status != 0 {
			t.Fatalf("%v: exit status %d\n%s%s", args, status, &stdout, &stderr)
		}
		return stdout.String()
	}

	mine("plan", "grid.toml", "--data", ".", "--cache", "cache")
	mine(p.runArgs("out")...)
	summary := p.summary()
	if len(summary.Cells) != 2 || !slices.Equal(summary.Metrics, task.metrics) {
		t.Fatalf("%d cells with the metrics %v, want 2 with %v", len(summary.Cells), summary.Metrics, task.metrics)
	}
	own, baseline, metric := summary.Cells[0], summary.Cells[1], task.metrics[0]
	if own.System != task.best || own.Baseline || own.Metrics[metric].Value != 1 {
		t.Errorf("the system's cell: %+v", own)
	}
	if baseline.System != task.row.BaselineFor(true) || !baseline.Baseline || baseline.Metrics[metric].Value >= 1 {
		t.Errorf("the baseline's cell: %+v", baseline)
	}
	contains(t, p.read("out/tables/scores.md"), task.best, metric, "Trivial baselines: "+baseline.System)
	contains(t, p.read("out/plots/"+task.plot+".svg"), task.best)
	contains(t, p.read("out/report.html"), "<html")
	contains(t, mine("compare", "out"), task.best, baseline.System)
	contains(t, mine("select", "out"), task.best)

	format := append([]string{"--format", "table", "--task", name}, task.keys...)
	mine(append([]string{"score", "--gold", "dev.csv", "--pred", "pred.txt", "--out", "scored"}, format...)...)
	scored, err := results.ReadSummary("scored")
	if err != nil || !slices.Equal(scored.Metrics, task.metrics) || scored.Cells[0].Metrics[metric].Value != 1 {
		t.Errorf("the scored file: %+v, %v", scored, err)
	}
	mine(append([]string{"data", "audit", "dev.csv"}, format...)...)
	mine("data", "audit", "grid.toml", "--data", ".")
	contains(t, mine("data", "stats", "grid.toml", "--data", "."), "12")

	mine("bundle", "out", "--with-data", "--out", "run.zip")
	contains(t, mine("replay", "run.zip", "--out", "replayed"), "Every figure of the 2 cells equals the bundle's.")
	contains(t, mine("schema"), fmt.Sprintf(`"const": %q`, name))

	// A program without the task still reads its results, and refuses its config.
	for _, command := range []string{"report", "compare", "select"} {
		stdout, _ := p.claimgrid(0, command, "out")
		contains(t, stdout, task.best)
	}
	_, stderr := p.claimgrid(2, p.runArgs("other")...)
	contains(t, stderr, fmt.Sprintf("unknown task %q", name))
}
