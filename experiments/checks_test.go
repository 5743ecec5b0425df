package experiments_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

const checkedConfig = postsConfig + chatModel + `
retries = 0
[checks.faithfulness]
method = "judge"
model  = "m"
[[system]]
method = "zero-shot"
model  = "m"
`

// judged makes one claim of every post, and judges it by the post.
func judged(verdicts map[string]scripted.Reply) func(scripted.Request) scripted.Reply {
	return func(r scripted.Request) scripted.Reply {
		if !strings.Contains(r.Last(), `"statement"`) {
			return scripted.Reply{Text: `{"normalized_claim": "The bridge is closed"}`}
		}
		for word, reply := range verdicts {
			if source, _, _ := strings.Cut(r.Last(), `"statement"`); strings.Contains(source, word) {
				return reply
			}
		}
		return scripted.Reply{Text: `{"supported": false}`}
	}
}

func TestCheckIsAMetricWhoseCallsArePlannedAndKeptApart(t *testing.T) {
	server := scripted.New(t, judged(map[string]scripted.Reply{"bridge": {Text: `{"supported": true}`}, "zzz": {Text: "{}"}}))
	l, options := newLab(t, checkedConfig, posts()), set("baselines=false", "models.m.base_url="+server.URL)
	if calls := l.cells(options)[0].Calls; calls.ToMake != 6 || !calls.AtMost {
		t.Errorf("planned %+v, want at most 6", calls)
	}

	summary := l.run(options)
	cell := summary.Cells[0]
	if got := cell.Metrics["faithfulness"]; got.Value != 1.0/3 || got.N != 3 || cell.Failed > 0 || strings.Join(summary.Metrics, " ") != "METEOR faithfulness" {
		t.Errorf("%+v", summary)
	}
	if !strings.Contains(strings.Join(cell.Warnings, "\n"), "no usable answer (unreadable) (1 of 3 items)") {
		t.Errorf("warnings %q", cell.Warnings)
	}
	item := l.items(cell)[0]
	if len(item.Steps) != 1 || len(item.Checks) != 1 || !strings.Contains(item.Reply, "normalized_claim") || cell.Usage.InputTokens == 0 || summary.Models[0].Calls != 6 {
		t.Errorf("%+v", item)
	}
	if calls := l.cells(options)[0].Calls; calls.ToMake != 0 || calls.Cached != 6 {
		t.Errorf("planned %+v after the run", calls)
	}
}

func TestCellIsIncompleteUntilItsCheckHasAnswered(t *testing.T) {
	server := scripted.New(t, judged(map[string]scripted.Reply{"ferry": {Status: 500}}))
	cell := newLab(t, checkedConfig, posts()).run(set("models.m.base_url=" + server.URL)).Cells[0]
	if !strings.HasPrefix(cell.Incomplete, "1 of 3 items have yet to be checked: faithfulness") {
		t.Errorf("incomplete: %q", cell.Incomplete)
	}
}

func TestBadChecksAreRefused(t *testing.T) {
	for assignment, want := range map[string]string{
		`checks.meteor={method="judge", model="m"}`: "checks.meteor: meteor is the name of a metric",
		"checks.faithfulness.method=jugde":          `did you mean "judge"`,
		"checks.faithfulness.prompt=half.tmpl":      "must show both",
		"checks.faithfulness.prompt=none.tmpl":      filepath.FromSlash("/none.tmpl"),
	} {
		l := newLab(t, checkedConfig, posts())
		l.write("half.tmpl", "Is {{.Text}} so?")
		if _, err := l.tryRun(set(assignment)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", assignment, err, want)
		}
	}
}
