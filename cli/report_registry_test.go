package cli_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/metrics"
)

// brevity is a user's pooled metric: the share of all words that are the gold's, and not the predictions'.
func brevity() metrics.Definition {
	pool := &metrics.Pool{
		Width: 2,
		Count: func(c metrics.Case, counts []float64) {
			counts[0], counts[1] = float64(len(strings.Fields(c.Gold.Text))), float64(len(strings.Fields(c.Prediction.Text)))
		},
		Value: func(sums []float64) float64 { return sums[0] / (sums[0] + sums[1]) },
	}
	build := func(metrics.Request) (metrics.Metric, error) {
		return metrics.Metric{Signature: "brevity|v:1", Pool: pool}, nil
	}
	return metrics.Definition{Name: "brevity", Kind: metrics.Text, Build: build}
}

func TestAUsersPooledMetricGetsSignificanceMarks(t *testing.T) {
	t.Parallel()
	p := newProject(t, 12, shorten)
	p.write("grid.toml", `metrics = ["brevity"]`+p.read("grid.toml"))
	registry := components.Builtins()
	registry.Metrics = append(registry.Metrics, brevity())
	own := func(args ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		if status := cli.Main(t.Context(), args, registry, &stdout, &stderr); status != 0 {
			t.Fatalf("%v: exit status %d\n%s", args, status, &stderr)
		}
		return stdout.String()
	}

	// The reference is zero-shot. The copy is longer on every item, and so are the answers after two examples.
	const marks = 2
	only := []string{"--only", "system=copy,zero-shot,fixed", "--only", "k!=1"}
	for name, printed := range map[string]string{
		"run":    own(p.runArgs("out", only...)...),
		"report": own("report", p.path("out")),
	} {
		if strings.Count(printed, "↓ [") != marks {
			t.Errorf("%s prints:\n%s", name, printed)
		}
	}
	if table := p.read("out/tables/scores.md"); strings.Count(table, "↓ [") != marks {
		t.Errorf("the written table is:\n%s", table)
	}
	if tests := own("compare", p.path("out"), "--format", "csv"); strings.Count(tests, ",worse,") != marks {
		t.Errorf("compare disagrees with the table:\n%s", tests)
	}

	// The pool has no ItemScore, so nothing says which system won an item.
	contains(t, own("compare", p.path("out")), " – ")
	if tests := own("compare", p.path("out"), "--json"); strings.Contains(tests, `"wins"`) {
		t.Errorf("compare counts wins:\n%s", tests)
	}

	// A program without the metric says that it could not test it.
	stdout, stderr := p.claimgrid(0, "report", p.path("out"))
	contains(t, stdout, "Not tested on brevity, which this program does not define.")
	contains(t, stderr, "no significance marks on brevity, which this program does not define")
	if strings.Contains(stdout+stderr, "paired") {
		t.Errorf("the pairing is blamed:\n%s%s", stdout, stderr)
	}
}
