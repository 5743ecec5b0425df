package metrics_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func mustParse(t testing.TB, opts metrics.Options, names ...string) []metrics.Metric {
	t.Helper()
	parsed, err := metrics.Parse(metrics.Builtins(), names, opts)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func fill(parsed []metrics.Metric, cases []metrics.Case) *metrics.Sheet {
	sheet := metrics.NewSheet(parsed, len(cases))
	for i, c := range cases {
		sheet.Score(i, c)
	}
	return sheet
}

// score returns one metric's score for each case, and the summary.
func score(t testing.TB, name string, opts metrics.Options, cases ...metrics.Case) ([]float64, metrics.Summary) {
	t.Helper()
	sheet := metrics.NewSheet(mustParse(t, opts, name), len(cases))
	rows := make([]float64, len(cases))
	for i, c := range cases {
		rows[i] = sheet.Score(i, c)[name]
	}
	return rows, sheet.Summarize(1, 0)
}

// scoreTexts scores pairs of a prediction and a reference.
func scoreTexts(t testing.TB, name string, pairs [][2]string) ([]float64, metrics.Summary) {
	t.Helper()
	cases := make([]metrics.Case, len(pairs))
	for i, pair := range pairs {
		cases[i] = metrics.Case{Prediction: answers.Prediction{Text: pair[0]}, Gold: answers.Gold{Text: pair[1]}}
	}
	return score(t, name, metrics.Options{}, cases...)
}

// wantWarning checks that the summary's only warning has the phrase, or with "" that it has none.
func wantWarning(t *testing.T, summary metrics.Summary, phrase string) {
	t.Helper()
	if phrase == "" && len(summary.Warnings) == 0 {
		return
	}
	if phrase == "" || len(summary.Warnings) != 1 || !strings.Contains(summary.Warnings[0], phrase) {
		t.Errorf("warnings %q, want %q", summary.Warnings, phrase)
	}
}

func ExampleMean() {
	exact := metrics.Mean("exact-match", "share of predictions equal to their reference", metrics.Text,
		func(c metrics.Case) float64 {
			if c.Prediction.Text == c.Gold.Text {
				return 1
			}
			return 0
		})
	parsed, _ := metrics.Parse(append(metrics.Builtins(), exact), []string{"Exact-Match"}, metrics.Options{})
	sheet := metrics.NewSheet(parsed, 2)
	sheet.Score(0, metrics.Case{Gold: answers.Gold{Text: "a"}, Prediction: answers.Prediction{Text: "a"}})
	sheet.Score(1, metrics.Case{Failed: true})
	estimate := sheet.Summarize(1, 1000).Estimates["exact-match"]
	fmt.Println(estimate.Value, estimate.N, estimate.CI95)
	// Output: 0.5 2 [0 1]
}
