package cli_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
)

// The system "mine" gets the first four of these right.
const slicedGold = `{"text": "a", "label": "yes", "party": "red", "tags": ["x", "y, z", "x"]}
{"text": "b", "label": "no", "party": "blue", "tags": ["x"]}
{"text": "c", "label": "yes", "party": "red", "tags": []}
{"text": "d", "label": "no", "party": "Red", "tags": "y, z"}
{"text": "e", "label": "yes", "party": "red", "tags": ["x"]}
{"text": "f", "label": "no"}
`

func newSlicedProject(t *testing.T) *project {
	p := newPredictionsProject(t, plainDev+"\nslices = ['party', 'tags']", mine+`, { name = "other", method = "predictions", path = "yes.csv" }`)
	p.write("dev.csv", slicedGold)
	p.write("yes.csv", "prediction\n"+strings.Repeat("yes\n", 6))
	return p
}

// wantSlices checks a cell's slices in order, each as its field, its name, and how many of its items are right.
func wantSlices(t *testing.T, cell results.Cell, want ...string) {
	t.Helper()
	var got []string
	for _, s := range cell.ByField {
		got = append(got, fmt.Sprintf("%s %s %.4g/%d", s.Field, s.Name(), s.Metrics["accuracy"].Value*float64(s.N), s.N))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the slices are %q, want %q", got, want)
	}
}

func TestSlicesHaveTheScoresOfTheirItems(t *testing.T) {
	p := newSlicedProject(t)
	cells, _ := p.cellsByLabel()
	wantSlices(t, cells["mine"], "party red 2/3", "party Red 1/1", "party blue 1/1", "party (no value) 0/1",
		"tags x 2/3", "tags y, z 2/2", "tags (no value) 1/2")
	// Among the red, "yes" has an F1 of 4/5 and "no", which they lack, of 0.
	if got := cells["mine"].ByField[0].Metrics["macro-F1"].Value; math.Abs(got-0.4) > 1e-12 {
		t.Errorf("macro-F1 of the red is %v, want 0.4", got)
	}
	contains(t, p.read("out/tables/slices.md"), "d, dev, by party", "| red | mine | 0.4000 [", "An item with several values counts under each.")
	contains(t, p.read("out/tables/slices.csv"), "\nd,dev,mine,tags,\"y, z\",accuracy,0,1,1,1,2,0,")

	stdout, _ := p.claimgrid(0, "score", "--format", "table", "--task", "classify", "--gold", p.path("dev.csv"), "--pred", p.path("mine-dev.csv"),
		"--slice", "party", "--slice", "tags", "--json")
	var scored results.Summary
	if err := json.Unmarshal([]byte(stdout), &scored); err != nil || !reflect.DeepEqual(scored.Cells[0].ByField, cells["mine"].ByField) {
		t.Errorf("score gives other slices: %v\n%s", err, stdout)
	}
}

func TestAFailedItemStaysInItsSlices(t *testing.T) {
	p := newSlicedProject(t)
	p.write("mine-dev.csv", "index,prediction\n1,no\n2,yes\n3,no\n4,no\n5,yes\n")
	p.claimgrid(3, p.runArgs("out")...)
	red := p.summary().Cells[0].ByField[0]
	if red.N != 3 || red.Failed != 1 || red.Metrics["accuracy"].Value != 1.0/3 {
		t.Errorf("the first slice is %+v", red)
	}
}

func TestRareValuesShareASlice(t *testing.T) {
	for values, last := range map[int]string{20: "party p19 1/1", 22: "party (3 other values) 3/3"} {
		p := newPredictionsProject(t, plainDev+"\nslices = ['party']", mine)
		gold, want := "text,label,party\nt,no,z\nt,no,z\n", []string{"party z 0/2"}
		for i := 1; i < values; i++ {
			gold += fmt.Sprintf("t,yes,p%02d\n", i)
			want = append(want, fmt.Sprintf("party p%02d 1/1", i))
		}
		p.write("dev.csv", gold)
		p.write("mine-dev.csv", "prediction\n"+strings.Repeat("yes\n", values+1))
		cells, _ := p.cellsByLabel()
		wantSlices(t, cells["mine"], append(want[:19], last)...)
		if got := p.exported(p.path("out"))[values]["slices.party"]; got != fmt.Sprint("p", values-1) {
			t.Errorf("the last item is exported with %q", got)
		}
		_, stderr := p.claimgrid(2, "compare", p.path("out"), "--slice", "party=p21")
		if strings.Contains(stderr, "only the commonest values") != (values > 20) {
			t.Errorf("of %d values: %s", values, stderr)
		}
	}
}

func TestCompareWithinASlice(t *testing.T) {
	p := newSlicedProject(t)
	p.claimgrid(0, p.runArgs("out")...)
	for term, want := range map[string][2]float64{"party=red": {1, 2.0 / 3}, "party=": {0, 0}, "tags=y, z": {0.5, 1}, "tags=": {0.5, 0.5}} {
		stdout, _ := p.claimgrid(0, "compare", p.path("out@1"), "--slice", term, "--metrics", "accuracy", "--json")
		var c compare.Comparison
		if err := json.Unmarshal([]byte(stdout), &c); err != nil {
			t.Fatal(err)
		}
		if got := [2]float64{c.Contrasts[0].System.Value, c.Contrasts[0].Against.Value}; got != want {
			t.Errorf("%s: other and mine have %v, want %v", term, got, want)
		}
	}
	for term, want := range map[string]string{"party": "FIELD=VALUE", "party=blu": `did you mean "blue"`, "tag=x": `did you mean "tags"`} {
		_, stderr := p.claimgrid(2, "compare", p.path("out"), "--slice", term)
		contains(t, stderr, want)
	}
	_, stderr := p.claimgrid(2, "compare", "testdata/formats/1/results", "--slice", "party=red")
	contains(t, stderr, "it has no slices")
}

func TestCompareNamesADatasetThatLacksTheSlice(t *testing.T) {
	p := newSlicedProject(t)
	p.replaceIn("grid.toml", "mine-{split}", "mine-{dataset}")
	p.replaceIn("grid.toml", `, { name = "other", method = "predictions", path = "yes.csv" }`, "")
	p.write("grid.toml", p.read("grid.toml")+"[[dataset]]\nname = 'e'\nformat = 'table'\ndev = 'e.csv'\nslices = ['party']\n")
	p.write("e.csv", strings.ReplaceAll(slicedGold, "blue", "green"))
	p.write("mine-d.csv", p.read("mine-dev.csv"))
	p.write("mine-e.csv", p.read("yes.csv"))
	p.claimgrid(0, p.runArgs("out")...)
	stdout, _ := p.claimgrid(0, "compare", p.path("out"), "--slice", "party=blue")
	contains(t, stdout, "e dev in", "has no slice party=blue, and is left out")
}

func TestOnlyAScoredSplitNeedsItsSlices(t *testing.T) {
	p := newSlicedProject(t)
	p.write("test.csv", "text\n"+strings.Repeat("t\n", 6))
	p.write("mine-test.csv", p.read("yes.csv"))
	flags := []string{"--only", "mine", "--split", "test", "--set", "dataset.d.test=test.csv", "--set", "dataset.d.labels=['yes', 'no']"}
	p.claimgrid(0, p.runArgs("out", flags...)...)
	p.write("test.csv", gold6)
	_, stderr := p.claimgrid(2, p.runArgs("scored", flags...)...)
	contains(t, stderr, `key "slices": test.csv: unknown column "party"`)
}

func TestSlicesAreAddedMergedAndReplayed(t *testing.T) {
	p := newSlicedProject(t)
	p.claimgrid(0, p.runArgs("out", "--set", "dataset.d.slices=[]")...)
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, p.runArgs("s1", "--shard", "1/2")...)
	p.claimgrid(0, p.runArgs("s2", "--shard", "2/2")...)
	p.claimgrid(0, "merge", p.path("s1"), p.path("s2"), "--out", p.path("merged"), "--cache", p.path("cache"))
	p.sameResults("out", "merged")
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("out.zip"), "--cache", p.path("cache"))
	p.claimgrid(0, "replay", p.path("out.zip"), "--data", p.dir, "--out", p.path("replayed"))
	p.sameResults("out", "replayed")
	contains(t, p.read("replayed/tables/slices.md"), "by tags")
}

func TestExportGivesSeveralValuesAsJSON(t *testing.T) {
	p := newSlicedProject(t)
	p.claimgrid(0, p.runArgs("out")...)
	var got []string
	for _, row := range p.exported(p.path("out"), "--only", "mine")[:4] {
		got = append(got, row["slices.party"]+" "+row["slices.tags"])
	}
	if want := []string{`red ["x","y, z","x"]`, `blue ["x"]`, `red []`, `Red ["y, z"]`}; !slices.Equal(got, want) {
		t.Errorf("the values are %q, want %q", got, want)
	}

	single := `{"text": "a", "label": "yes", "party": "red", "tags": ["x"]}` + "\n"
	p.write("dev.csv", strings.Repeat(single, 300)+slicedGold)
	p.write("mine-dev.csv", "prediction\n"+strings.Repeat("yes\n", 306))
	p.write("yes.csv", p.read("mine-dev.csv"))
	p.claimgrid(0, p.runArgs("out")...)
	if first := p.exported(p.path("out"))[0]["slices.tags"]; first != `["x"]` {
		t.Errorf("before a late list, the first item has %s", first)
	}
}

func TestASlicesTextStaysText(t *testing.T) {
	const hostile = "=1+1|<script>[a](b)\n\\input{x}&%\x1b"
	p := newPredictionsProject(t, plainDev+"\nslices = ['@<b>|_']", mine)
	quoted, _ := json.Marshal(hostile)
	p.write("dev.csv", strings.NewReplacer(`"red"`, string(quoted), "party", "@<b>|_").Replace(slicedGold))
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, "export", p.path("out"), "--out", p.path("out/items.csv"))
	for name, live := range map[string][]string{
		"tables/slices.md":  {"1|<", "|<script>", "[a](b)", ")\n", "@<b>", "\x1b"},
		"tables/slices.tex": {`\input{`, "}&%", "|_", "\x1b"},
		"tables/slices.csv": {",=1", `,"=1`, ",@", "\x1b"},
		"items.csv":         {",=1", `,"=1`, "\x1b"},
		"report.html":       {"<script>[a]", "@<b>"},
	} {
		text := p.read("out/" + name)
		if name != "report.html" {
			contains(t, text, "1+1")
		}
		for _, part := range live {
			if strings.Contains(text, part) {
				t.Errorf("%s holds %q", name, part)
			}
		}
	}
}
