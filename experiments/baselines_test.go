package experiments_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/results"
)

func labelsOf(cells []results.Cell) string {
	var labels []string
	for _, cell := range cells {
		labels = append(labels, cell.Label()+map[bool]string{true: "*"}[cell.Baseline])
	}
	return strings.Join(labels, ", ")
}

func TestEachTableHasOneTrivialBaseline(t *testing.T) {
	const nearest = "[[system]]\nmethod = 'nearest'\n"
	for config, want := range map[string]string{
		postsConfig + nearest:                                                   "nearest, copy*",
		"baselines = false" + postsConfig + nearest:                             "nearest",
		postsConfig + "[[system]]\nname = 'floor'\nmethod = 'copy'\n" + nearest: "floor*, nearest",
		postsConfig + nearest + "name = 'copy'":                                 "copy, copy (baseline)*",
	} {
		if got := labelsOf(newLab(t, config, posts()).run(experiments.Options{}).Cells); got != want {
			t.Errorf("cells %q, want %q, from %s", got, want, config)
		}
	}
}

func TestAMisspeltBaselineIsRefused(t *testing.T) {
	l := newLab(t, postsConfig+"[[system]]\nmethod = 'nearest'\n", posts())
	for i := range l.registry.Tasks {
		l.registry.Tasks[i].Baseline = "copu"
	}
	if _, err := l.load(set()); err == nil || !strings.Contains(err.Error(), `did you mean "copy"?`) {
		t.Errorf("got %v", err)
	}
}

func TestLabelBaselineIsTheMajorityOrElseChance(t *testing.T) {
	rows := "text,label\n"
	for i := range 400 {
		rows += fmt.Sprintf("sentence %d,%s\n", i, []string{"No", "No", "No", "Yes"}[i%4])
	}
	l := newLab(t, `
task = "classify"
[[dataset]]
name = "taught"
format = "table"
train = "train.csv"
dev = "dev.csv"
[[dataset]]
name = "bare"
format = "table"
dev = "dev.csv"
[[system]]
method = "always"
`, map[string]string{"train.csv": rows + "one more,No\n", "dev.csv": rows})
	l.registry.Methods = append(l.registry.Methods, constant("always", "Yes"))
	cells := l.run(experiments.Options{}).Cells
	if got := labelsOf(cells); got != "always, majority*, always, random*" {
		t.Fatal(got)
	}
	if majority, chance := cells[1].Metrics["accuracy"].Value, cells[3].Metrics["accuracy"].Value; majority != 0.75 || math.Abs(chance-0.5) > 0.08 {
		t.Errorf("accuracies %v and %v", majority, chance)
	}
}

func TestRandomRetrieverDrawsEachDocumentAlike(t *testing.T) {
	docs, queries, qrels := "id\ttext\n", "id\ttext\n", ""
	for i := range 10 {
		docs += fmt.Sprintf("d%d\tword\n", i)
	}
	for i := range 2000 {
		queries, qrels = queries+fmt.Sprintf("q%d\tword\n", i), qrels+fmt.Sprintf("q%d 0 d0 1\n", i)
	}
	l := newLab(t, `
task = "retrieve"
metrics = ["R@3", "R@10"]
[[dataset]]
name = "d"
format = "collection"
corpus = "docs.tsv"
dev = "queries.tsv"
dev_qrels = "qrels"
[[system]]
method = "bm25"
`, map[string]string{"docs.tsv": docs, "queries.tsv": queries, "qrels": qrels})
	cell := l.run(experiments.Options{}).Cells[1]
	if !cell.Baseline || cell.Failed > 0 || cell.Metrics["R@10"].Value != 1 || math.Abs(cell.Metrics["R@3"].Value-0.3) > 0.03 {
		t.Errorf("%+v", cell)
	}
}

func TestItemsWhoseGoldIsInTrainAreScoredApart(t *testing.T) {
	l := newLab(t, "metrics = ['ROUGE-1']"+postsConfig+"[[system]]\nmethod = 'nearest'\n", posts())
	cell := l.run(experiments.Options{}).Cells[0]
	var parts []string
	for _, item := range l.items(cell) {
		parts = append(parts, item.Slice)
	}
	if want := []string{results.GoldUnseen, results.GoldSeen, results.GoldUnseen}; !slices.Equal(parts, want) {
		t.Errorf("slices %v, want %v", parts, want)
	}
	seen, unseen := cell.Slices[results.GoldSeen]["ROUGE-1"], cell.Slices[results.GoldUnseen]["ROUGE-1"]
	if seen.N != 1 || seen.Value != 1 || unseen.N != 2 || math.Abs(unseen.Value-1.0/3) > 1e-12 {
		t.Errorf("seen %+v, unseen %+v", seen, unseen)
	}
}
