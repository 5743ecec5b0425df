package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/reports/compare"
)

const repeatedItems = 12

// newRepeatsProject classifies 12 items, with a model whose replies take the labels in turn.
func newRepeatsProject(t *testing.T, model, rest string) *project {
	var calls atomic.Int64
	p := newBareProject(t, `task = "classify"
metrics = ["macro-F1", "accuracy"]
baselines = false
resamples = 100
dataset = [{ name = "d", format = "table", train = "rows.csv", dev = "dev.csv", test = "test.csv" }]
models.m = { provider = "openai", base_url = %[1]q, `+model+` }
`+rest, func(scripted.Request) scripted.Reply {
		return scripted.Reply{Text: fmt.Sprintf(`{"label": %q}`, []string{"yes", "no"}[calls.Add(1)%2])}
	})
	for _, name := range []string{"rows", "dev", "test"} {
		rows := "text,label\n"
		for i := range repeatedItems {
			rows += fmt.Sprintf("%s claim %d,%s\n", name, i, []string{"yes", "no", "no"}[i%3])
		}
		p.write(name+".csv", rows)
	}
	return p
}

const directSystem = `system = [{ name = "s", method = "direct", model = "m", question = "Is it so?" }]`

func TestOnlyNewRepeatsArePaidFor(t *testing.T) {
	t.Parallel()
	for model, seeds := range map[string]int{
		`model = "m", temperature = 0.7`:           1,
		`model = "m", temperature = 0.7, seed = 5`: 3,
		`model = "m", omit = ["temperature"]`:      1,
	} {
		p := newRepeatsProject(t, model, directSystem)
		for repeats := 1; repeats <= 3; repeats++ {
			set := []string{"--set", fmt.Sprint("system.s.repeats=", repeats)}
			if repeats == 1 {
				set = nil
			}
			stdout, _ := p.claimgrid(0, append([]string{"plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"), "--json"}, set...)...)
			var plan experiments.Plan
			if err := json.Unmarshal([]byte(stdout), &plan); err != nil {
				t.Fatal(err)
			}
			p.claimgrid(0, p.runArgs("out", set...)...)
			if plan.Total.ToMake != repeatedItems || p.chats() != repeats*repeatedItems {
				t.Errorf("%s: repeat %d: %d calls are planned, and %d were made in all", model, repeats, plan.Total.ToMake, p.chats())
			}
		}
		sent := map[any]bool{}
		for _, request := range p.server.Requests() {
			sent[request.Body["seed"]] = true
		}
		if len(sent) != seeds {
			t.Errorf("%s: the seeds sent are %v", model, sent)
		}
		p.claimgrid(0, p.runArgs("again", "--offline", "--set", "system.s.repeats=3")...)
		p.sameResults("out", "again")
		p.claimgrid(0, "bundle", p.path("out"), "--cache", p.path("cache"), "--out", p.path("run.zip"))
		p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("replayed"))
	}
}

func TestRepeatsOfWhatIsNotRandomHaveNoDeviation(t *testing.T) {
	t.Parallel()
	p := newRepeatsProject(t, `model = "m", seed = 5`, `system = [
  { method = "majority", repeats = 3 },
  { name = "greedy", method = "direct", model = "m", question = "Is it so?", repeats = 3 },
]`)
	stdout, stderr := p.claimgrid(0, p.runArgs("out")...)
	contains(t, stderr, `system "majority" has repeats = 3, but no seed and no model`)
	contains(t, stdout, "all repeats gave the same answers: greedy")
	if strings.Contains(stdout, "±") || p.chats() != repeatedItems || len(p.summary().Cells) != 4 {
		t.Errorf("%d calls gave %d cells:\n%s", p.chats(), len(p.summary().Cells), stdout)
	}
}

// scoresBySystem returns the macro-F1 of each stored cell.
func (p *project) scoresBySystem() map[string][]float64 {
	scores := map[string][]float64{}
	for _, cell := range p.summary().Cells {
		scores[cell.System] = append(scores[cell.System], cell.Metrics["macro-F1"].Value)
	}
	return scores
}

func TestRepeatsAreOneRowWithTheirMeanAndDeviation(t *testing.T) {
	t.Parallel()
	p := newRepeatsProject(t, `model = "m"`, `system = [{ method = "random", repeats = 5 }]
published = [{ source = "a paper", split = "dev", columns = [{ metric = "macro-F1" }], rows = [{ system = "random", values = [0.5] }] }]`)
	stdout, _ := p.claimgrid(0, p.runArgs("out")...)
	mean, deviation := stat.MeanStdDev(p.scoresBySystem()["random"], nil)
	for _, text := range []string{stdout, p.read("out/tables/scores.md"), p.read("out/tables/scores.tex")} {
		contains(t, text, fmt.Sprintf("%.4f", mean), fmt.Sprintf("%.4f", deviation), "random (5)")
		if strings.Contains(text, "repeat=") {
			t.Errorf("a single repeat is shown:\n%s", text)
		}
	}
	contains(t, p.read("out/tables/published.md"), fmt.Sprintf("%.4f", mean))
	rows, err := csv.NewReader(strings.NewReader(p.read("out/tables/scores.csv"))).ReadAll()
	if err != nil || len(rows) != 2 || deviation == 0 {
		t.Fatalf("%v, %v, with a deviation of %v", rows, err, deviation)
	}
	values := map[string]float64{}
	for i, column := range rows[0] {
		values[column], _ = strconv.ParseFloat(rows[1][i], 64)
	}
	if math.Abs(values["macro-F1"]-mean)+math.Abs(values["macro-F1_sd"]-deviation) > 1e-12 || values["repeats"] != 5 {
		t.Errorf("scores.csv has %v", values)
	}
	contains(t, p.read("out/tables/repeats.csv"), "random repeat=5")
	each, _ := p.claimgrid(0, "report", p.path("out"), "--rows", "repeat", "--out", p.path("each"))
	contains(t, each, fmt.Sprintf("%.4f", p.scoresBySystem()["random"][4]))
}

func TestTheLuckiestRepeatIsNotChosen(t *testing.T) {
	t.Parallel()
	p := newRepeatsProject(t, `model = "m"`, `system = [
  { name = "many", method = "random", repeats = 9 },
  { name = "few", method = "random", seed = 2, repeats = 2 },
  { method = "majority" },
]`)
	p.claimgrid(0, p.runArgs("out")...)
	scores := p.scoresBySystem()
	stdout, _ := p.claimgrid(0, "select", p.path("out"), "--json")
	var selection compare.Selection
	if err := json.Unmarshal([]byte(stdout), &selection); err != nil || len(selection.Overall.Candidates) != 3 {
		t.Fatalf("%v:\n%s", err, stdout)
	}
	best := selection.Overall.Candidates[0]
	for _, c := range selection.Overall.Candidates {
		mean := stat.Mean(scores[c.Name], nil)
		if math.Abs(c.Value-mean) > 1e-12 || math.Abs(c.Behind.Value-(mean-best.Value)) > 1e-12 || mean > best.Value+1e-12 {
			t.Errorf("%s has the mean %v, but is offered as %+v", c.Name, mean, c)
		}
	}
	p.claimgrid(0, "select", p.path("out"), "--only", "many")
	for _, flags := range [][]string{nil, {"--use", "many"}} {
		stdout, _ = p.claimgrid(0, append([]string{"submit", p.path("out"), "--cache", p.path("cache"), "--out", p.path("test")}, flags...)...)
		contains(t, stdout, "many repeat=1")
	}
}

func TestAVoteCountsEachRepeat(t *testing.T) {
	t.Parallel()
	p := newRepeatsProject(t, `model = "m", temperature = 1`, `system = [
  { name = "s", method = "direct", model = "m", question = "Is it so?", repeats = 5 },
  { method = "vote", of = "s" },
]`)
	_, items := p.cellsByLabel()
	for i, item := range items["vote"] {
		agreeing := 0
		for repeat := 1; repeat <= 5; repeat++ {
			if items[fmt.Sprint("s repeat=", repeat)][i].Prediction.Label == item.Prediction.Label {
				agreeing++
			}
		}
		if share := item.Prediction.Probabilities[item.Prediction.Label]; agreeing < 3 || share != float64(agreeing)/5 {
			t.Errorf("item %d: %d repeats agree with the vote, whose share is %v", i, agreeing, share)
		}
	}
	if len(items["vote"]) != repeatedItems || p.chats() != 5*repeatedItems {
		t.Errorf("%d items took %d calls", len(items["vote"]), p.chats())
	}
}
