package cli_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

const gold6 = "text,label\nthe dam broke,yes\nnice day,no\ntolls rose,yes\ngood night,no\nprices fell,yes\nhello there,no\n"

// newPredictionsProject has six labelled texts without ids, and a file that gets all but the last two right.
func newPredictionsProject(t *testing.T, dev, systems string) *project {
	p := newBareProject(t, `task = "classify"
system = [`+systems+`]
[[dataset]]
name   = "d"
format = "table"
`+dev+"\n", nil)
	p.write("dev.csv", gold6)
	p.write("mine-dev.csv", "prediction\nyes\nno\nyes\nno\nno\nyes\n")
	return p
}

const (
	mine     = `{ name = "mine", method = "predictions", path = "mine-{split}.csv" }`
	plainDev = `dev = "dev.csv"`
)

// wantLabels runs the config, and checks the label that the system "mine" has for each id.
func (p *project) wantLabels(want map[string]string, flags ...string) {
	p.Helper()
	_, items := p.cellsByLabel(flags...)
	got := map[string]string{}
	for _, item := range items["mine"] {
		got[item.ID] = item.Prediction.Label
	}
	if !reflect.DeepEqual(got, want) {
		p.Errorf("the labels are %v, want %v", got, want)
	}
}

func TestPredictionsGiveTheCellThatScoreGives(t *testing.T) {
	p := newPredictionsProject(t, plainDev, `{ name = "mine", method = "predictions", path = "odd.csv", column = "guess" }`)
	p.write("odd.csv", "index,guess\n5,no\n0,YES\n1,maybe\n2,\n4,no\n")
	_, stderr := p.claimgrid(3, p.runArgs("out")...)
	contains(t, stderr, "odd.csv: items that have no row")
	p.claimgrid(0, "score", "--format", "table", "--task", "classify", "--gold", p.path("dev.csv"), "--pred", p.path("odd.csv"),
		"--column", "guess", "--out", p.path("scored"))
	scored, err := results.ReadSummary(p.path("scored"))
	if err != nil {
		t.Fatal(err)
	}
	got, want := p.summary().Cells[0], scored.Cells[0]
	if got.Failed != 3 || got.Metrics["accuracy"].Value != 2.0/6 || !reflect.DeepEqual(got.Metrics, want.Metrics) {
		t.Errorf("%d failed, and the metrics are %+v, want %+v", got.Failed, got.Metrics, want.Metrics)
	}
	if a, b := p.read("out/cells/"+got.ID+"/items.jsonl"), p.read("scored/cells/"+want.ID+"/items.jsonl"); a != b {
		t.Errorf("the run stored\n%s\nand score\n%s", a, b)
	}
}

func TestPredictionsPairWithTheWholeFile(t *testing.T) {
	newPredictionsProject(t, plainDev, mine).wantLabels(map[string]string{"0": "yes", "1": "no"}, "--limit", "2")
	newPredictionsProject(t, `dev = { path = "dev.csv", rows = [4, 6] }`, mine).
		wantLabels(map[string]string{"3": "no", "4": "no", "5": "yes"})
	newPredictionsProject(t, `dev = { path = "dev.csv", folds = 3 }`, mine).
		wantLabels(map[string]string{"0": "yes", "1": "no", "2": "yes", "3": "no", "4": "no", "5": "yes"})

	p := newPredictionsProject(t, plainDev+"\n"+`prepare = [{ method = "same-language" }]`, mine)
	p.write("dev.csv", "post,reference\nплотина разрушена,the dam broke\nthe dam broke,the dam broke\n")
	p.write("mine-dev.csv", "prediction\nof the dropped row\nof the kept row\n")
	_, items := p.cellsByLabel("--set", "task=normalize", "--set", "dataset.d.language=eng")
	if kept := items["mine"]; len(kept) != 1 || kept[0].Prediction.Text != "of the kept row" {
		t.Errorf("the items are %+v", kept)
	}

	p = newPredictionsProject(t, `dev = { path = "dev.csv", rows = [4, 6] }`, mine)
	p.write("mine-dev.csv", "prediction\nyes\nno\nyes\n")
	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, `paired with all of dev.csv, not only its "rows"`)
}

func TestPredictionsThatCannotBeForTheSplitAreRefused(t *testing.T) {
	refused := func(dev, path, message string, flags ...string) {
		t.Helper()
		p := newPredictionsProject(t, dev, `{ method = "predictions", path = "`+path+`" }`)
		p.write("test.csv", "text\na\nb\nc\nd\ne\nf\n")
		p.write("first.csv", "index,prediction\n0,yes\n1,no\n")
		_, stderr := p.claimgrid(2, p.runArgs("out", flags...)...)
		contains(t, stderr, message)
	}
	refused(plainDev+"\n"+`test = "test.csv"`, "mine-dev.csv", "can't serve both d dev and d test", "--split", "test")
	refused(`dev = { path = "dev.csv", rows = [4, 6] }`, "first.csv", "has an answer for none of the 3 items")
	refused(plainDev, "{split}.csv", "what is read from it is the gold")
	refused(plainDev, "absent.csv", "absent.csv")
}

func TestPredictionsMayStandInTheSplitsOwnFile(t *testing.T) {
	p := newPredictionsProject(t, plainDev, `{ name = "mine", method = "predictions", path = "dev.csv" }`)
	p.write("dev.csv", "text,label,prediction\nthe dam broke,yes,no\nnice day,no,no\n")
	p.wantLabels(map[string]string{"0": "no", "1": "no"})
}

func TestPredictionFilesVoteAndReplay(t *testing.T) {
	p := newPredictionsProject(t, plainDev, `{ name = "files", method = "predictions", grid = { path = ["a.csv", "b.csv", "c.csv"] } },
		{ name = "mine", method = "vote", of = ["files"] }`)
	p.write("a.csv", "prediction\nno\nno\nyes\nno\nyes\nno\n")
	p.write("b.csv", "prediction\nyes\nyes\nyes\nno\nyes\nno\n")
	p.write("c.csv", "prediction\nyes\nno\nno\nno\nyes\nyes\n")
	p.wantLabels(map[string]string{"0": "yes", "1": "no", "2": "yes", "3": "no", "4": "yes", "5": "no"})
	contains(t, p.read("out/tables/scores.csv"), ",files,,a,", ",files,,c,")

	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("out.zip"))
	elsewhere := newBareProject(t, "", nil)
	elsewhere.write("dev.csv", gold6)
	elsewhere.claimgrid(0, "replay", p.path("out.zip"), "--data", elsewhere.dir, "--out", elsewhere.path("check"))
}

func TestPredictionsAreSelectedAndSubmitted(t *testing.T) {
	p := newRunFileProject(t, `{ name = "mine", method = "predictions", path = "mine-{split}-{language}.csv" }, { method = "copy" }`)
	for _, name := range []string{"dev-eng", "dev-deu", "test-eng", "test-deu"} {
		p.write("mine-"+name+".csv", "prediction\na claim for "+name+"\n")
	}
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, "select", p.path("out"))
	p.claimgrid(0, "submit", p.path("out"), "--cache", p.path("cache"), "--out", p.path("final"))
	contains(t, p.submitted("final", "deu"), "a claim for test-deu")
}

func TestPredictionsNeedOnlyTheGold(t *testing.T) {
	p := newBareProject(t, `task = "retrieve"
metrics = ["MRR"]
system  = [{ name = "mine", method = "predictions", path = "mine.trec", order = "rank" }]
dataset = [{ name = "d", format = "trec", dev = "qrels" }]
`, nil)
	p.write("qrels", "q1 0 a 1\nq2 0 b 1\n")
	p.write("mine.trec", "q1 Q0 x 1 0 t\nq1 Q0 a 2 9 t\n")
	_, stderr := p.claimgrid(3, p.runArgs("out")...)
	contains(t, stderr, "has no trivial baseline")
	if cells := p.summary().Cells; len(cells) != 1 || cells[0].Metrics["MRR"].Value != 0.25 || cells[0].Failed != 1 {
		t.Errorf("the cells are %+v", cells)
	}
	_, stderr = p.claimgrid(2, p.runArgs("out", "--set", `system.mine={ method = "bm25" }`)...)
	contains(t, stderr, "qrels has no queries or documents")
}

func TestPredictionsLackTheScoresOfAPartThatTheFileLacks(t *testing.T) {
	p := newBareProject(t, `task = "justify"
metrics = ["ROUGE-1", "accuracy"]
system  = [{ name = "mine", method = "predictions", path = "mine.csv" }]
dataset = [{ name = "d", format = "table", dev = "dev.csv" }]
`, nil)
	p.write("dev.csv", "claim,evidence,label,justification\nA rose,It went up.,yes,So it rose\nB fell,It went up too.,no,So it did not\n")
	p.write("mine.csv", "predicted_label\nyes\nyes\n")
	cells, _ := p.cellsByLabel()
	if got, _ := json.Marshal(cells["mine"].Metrics); len(cells["mine"].Metrics) != 1 || cells["mine"].Metrics["accuracy"].Value != 0.5 {
		t.Errorf("the metrics are %s", got)
	}
	_, stderr := p.claimgrid(2, p.runArgs("out", "--set", `metrics=["ROUGE-1"]`)...)
	contains(t, stderr, "ROUGE-1 scores a text, and no column is read as one")
}

func TestChecksCompareAFilesTextWithTheItemsEvidence(t *testing.T) {
	p := newBareProject(t, `task = "justify"
baselines = false
system  = [{ name = "mine", method = "predictions", path = "mine.csv" }]
dataset = [{ name = "d", format = "table", dev = "dev.csv" }]
models.m = { provider = "openai", base_url = %[1]q, model = "m" }
checks.faithful = { method = "judge", model = "m" }
`, scripted.Always(scripted.Reply{Text: `{"label": "yes"}`}))
	p.write("dev.csv", "claim,evidence,justification\nA rose,It went up in May.,So it rose\n")
	p.write("mine.csv", "prediction\nIt did rise\n")
	cells, _ := p.cellsByLabel()
	contains(t, p.server.Requests()[0].Raw, "It went up in May.", "It did rise")
	if cells["mine"].Metrics["faithful"].N != 1 {
		t.Errorf("the metrics are %+v", cells["mine"].Metrics)
	}
}
