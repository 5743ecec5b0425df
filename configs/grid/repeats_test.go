package grid_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/settings"
)

func loadRepeats(task, rest string) (*grid.Grid, error) {
	text := fmt.Sprintf(`task = %q
baselines = false
dataset = [{ name = "d", format = "table", train = "train.csv", dev = "dev.csv" }]
%s`, task, rest)
	return grid.Load("repeats.toml", components.Builtins(), grid.Options{Text: text})
}

// seedsIn lists the values that a key has at any depth.
func seedsIn(spec *settings.Spec, name string) (values []string) {
	for key, value := range spec.Walk() {
		if key.Name == name {
			values = append(values, fmt.Sprint(value))
		}
	}
	return values
}

func TestNoTwoRepeatsShareASeed(t *testing.T) {
	const models = `models.base = { provider = "local", model = "m", seed = 7 }
models.tuned = { from = "base", train.epochs = 1 }
models.mix.soup = { of = "tuned", seeds = [1, 2] }
`
	for name, c := range map[string]struct {
		systems, key string
		want         int
	}{
		"a draw":          {`{ name = "s", method = "random", repeats = 3 }`, "seed", 3},
		"beside an axis":  {`{ name = "s", method = "random", repeats = 3, grid.seed = [1, 2, 3] }`, "seed", 9},
		"fine-tuning":     {`{ name = "s", method = "encoder", model = "tuned", repeats = 3 }`, "train.seed", 3},
		"a soup":          {`{ name = "s", method = "encoder", model = "mix", repeats = 3 }`, "soup.seeds", 3},
		"a program":       {`{ name = "s", method = "command", command = ["true"], params.seed = 1, repeats = 3 }`, "params", 3},
		"a repeated vote": {`{ method = "random", repeats = 3 }, { name = "s", method = "vote", of = "random", repeats = 3 }`, "seed", 9},
	} {
		g, err := loadRepeats("classify", models+"system = ["+c.systems+"]")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		distinct := map[string]bool{}
		for _, job := range g.Jobs {
			for _, seed := range seedsIn(job.Spec, c.key) {
				if job.System == "s" {
					distinct[seed] = true
				}
			}
		}
		if len(distinct) != c.want {
			t.Errorf("%s: %s has the values %v, want %d", name, c.key, distinct, c.want)
		}
	}
}

func TestRepeatsReachANestedRanker(t *testing.T) {
	g, err := loadRepeats("retrieve", `system = [{ method = "fuse", of = ["bm25", "random"], repeats = 2 }]`)
	if err != nil {
		t.Fatal(err)
	}
	first, second := seedsIn(g.Jobs[0].Spec, "seed"), seedsIn(g.Jobs[1].Spec, "seed")
	if first[0] != "1" || second[0] == "1" {
		t.Errorf("the seeds are %v and %v", first, second)
	}
}

func TestBadRepeatsAreRefused(t *testing.T) {
	for key, want := range map[string]string{
		"repeats = 0":           `system "random": key "repeats": 0 is out of range`,
		"repeats = 2.5":         "want a whole number",
		"grid.repeats = [2, 3]": "can't be an axis",
		"repeat = 2":            `did you mean "repeats"`,
	} {
		_, err := loadRepeats("classify", `system = [{ method = "random", `+key+` }]`)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", key, err, want)
		}
	}
}
