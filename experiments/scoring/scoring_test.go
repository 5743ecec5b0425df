package scoring_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments/scoring"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/metrics"
)

// The figures are those of NLTK 3.9.1, rouge-score 0.1.2 and scikit-learn.
func TestExpectedFigures(t *testing.T) {
	const (
		english = "ct25-task2-claimnorm/runs/test_eng.csv"
		spanish = "ct25-task3-numerical/runs/val_spanish_claims_verdict_clasificador_claim_doc_zero_shot.csv"
		worthy  = "ct23-task1b-checkworthy/runs/EN_dev-test-GPT-3.5-finetuned.tsv"
	)
	for _, tc := range []struct {
		format, gold, pred, warning string
		want                        map[string]float64
	}{
		{"ct25-claimnorm", "ct25-task2-claimnorm/test-gold/test-eng-gold.csv", english, "", map[string]float64{
			"n": 1285, "METEOR": 0.26939201381010547,
			"ROUGE-1": 0.3276910148034441, "ROUGE-2": 0.15393989163484637, "ROUGE-L": 0.29652263795853706,
		}},
		{"ct25-numerical", "ct25-task3-numerical/Spanish/val_spanish_claims.json", spanish, "77 claim texts differ", map[string]float64{
			"n": 377, "macro-F1": 0.5750619099448587, "accuracy": 0.8355437665782494,
			"F1:True": 0.6349206349206349, "F1:False": 0.9148264984227129, "F1:Conflicting": 0.17543859649122806,
		}},
		{"ct23-checkworthy", "ct23-task1b-checkworthy/CT23_1B_checkworthy_english_test_gold.tsv", worthy, "", map[string]float64{
			"n": 318, "F1:Yes": 0.8615384615384616, "accuracy": 0.9150943396226415,
		}},
	} {
		options := scoring.Options{Format: tc.format, Gold: realdata.Path(t, tc.gold), Predictions: []string{realdata.Path(t, tc.pred)}}
		for name := range tc.want {
			if strings.HasPrefix(name, "ROUGE") { // the figures are rouge-score's
				name += ":ascii"
			}
			if name != "n" {
				options.Metrics = append(options.Metrics, name)
			}
		}
		summary, err := scoring.Score(t.Context(), components.Builtins(), options)
		if err != nil {
			t.Fatal(err)
		}
		cell := summary.Cells[0]
		if cell.N != int(tc.want["n"]) || !strings.Contains(strings.Join(cell.Warnings, "\n"), tc.warning) {
			t.Errorf("%s: n %d, warnings %q", tc.format, cell.N, cell.Warnings)
		}
		for _, name := range options.Metrics {
			got, want := cell.Metrics[name].Value, tc.want[strings.TrimSuffix(name, ":ascii")]
			if math.Abs(got-want) > 1e-12 {
				t.Errorf("%s: %s = %v, want %v", tc.format, name, got, want)
			}
		}
	}
}

func claims(t *testing.T) scoring.Options {
	dir := t.TempDir()
	gold, pred := filepath.Join(dir, "gold.csv"), filepath.Join(dir, "pred.csv")
	if err := errors.Join(
		os.WriteFile(gold, []byte("post,normalized claim\np,four\nq,four\nr,four\n"), 0o644),
		os.WriteFile(pred, []byte("normalized claim\nab\n\nabcd\n"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	return scoring.Options{Format: "ct25-claimnorm", Gold: gold, Predictions: []string{pred}}
}

func TestOwnMetricAndItems(t *testing.T) {
	registry := components.Builtins()
	registry.Metrics = append(registry.Metrics, metrics.Mean("length", "", metrics.Text, func(c metrics.Case) float64 {
		return float64(len(c.Prediction.Text)) / float64(len(c.Gold.Text))
	}))
	options := claims(t)
	options.Metrics = []string{"length"}
	var rows []float64
	options.Each = func(item scoring.Item) error {
		rows = append(rows, item.Scores["length"])
		return nil
	}
	summary, err := scoring.Score(t.Context(), registry, options)
	if err != nil {
		t.Fatal(err)
	}
	if cell := summary.Cells[0]; cell.Metrics["length"].Value != 0.5 || cell.Failed != 1 || !slices.Equal(rows, []float64{0.5, 0, 1}) {
		t.Errorf("cell %+v, rows %v", cell, rows)
	}
}

func TestInterruptGivesNoPartialScore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := scoring.Score(ctx, components.Builtins(), claims(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAMetricWhosePartTheFileLacksIsRefused(t *testing.T) {
	options := claims(t)
	options.Format, options.Task, options.Metrics = "table", "justify", []string{"ROUGE-1", "accuracy"}
	for content, want := range map[string]string{
		"label\nNo\n":                   "ROUGE-1 scores a text, and no column is read as one",
		"prediction\nwhy\n":             "accuracy scores a label, and no column is read as one",
		"label,justification\nNo,why\n": "",
	} {
		if err := errors.Join(
			os.WriteFile(options.Gold, []byte("claim,label,justification\nA,No,why\n"), 0o644),
			os.WriteFile(options.Predictions[0], []byte(content), 0o644),
		); err != nil {
			t.Fatal(err)
		}
		_, err := scoring.Score(t.Context(), components.Builtins(), options)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
