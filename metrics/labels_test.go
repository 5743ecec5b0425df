package metrics_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

func labelled(gold, predicted string) metrics.Case {
	return metrics.Case{Gold: answers.Gold{Label: gold}, Prediction: answers.Prediction{Label: predicted}}
}

func TestLabelMeasures(t *testing.T) {
	failed := labelled("b", "")
	failed.Failed = true
	cases := []metrics.Case{labelled("a", "a"), labelled("a", "a"), labelled("a", "b"), labelled("b", "b"), labelled("c", "other"), labelled("c", "b"), failed}
	for name, want := range map[string]float64{
		"accuracy": 3.0 / 7, "P:a": 2.0 / 3, "R:a": 2.0 / 3, "F1:a": 2.0 / 3, "P:b": 1.0 / 3, "R:b": 0.5, "F1:b": 0.4, "P:c": 0, "macro-F1": 1.2 / 3,
	} {
		_, summary := score(t, name, metrics.Options{Labels: []string{"a", "b", "c"}}, cases...)
		if got := summary.Estimates[name]; !near(got.Value, want, 1e-15) || got.N != 7 {
			t.Errorf("%s: got %+v, want %v", name, got, want)
		}
		wantWarning(t, summary, "")
	}
}

func TestMacroF1KeepsTheFixedLabelSet(t *testing.T) {
	opts := metrics.Options{Labels: []string{"a", "b"}}
	_, summary := score(t, "macro-F1", opts, labelled("a", "a"))
	if got := summary.Estimates["macro-F1"].Value; got != 0.5 {
		t.Errorf("got %v", got)
	}
	wantWarning(t, summary, `labels ["b"]`)
	_, summary = score(t, "macro-F1", opts, labelled("a", "a"), labelled("z", "b"))
	wantWarning(t, summary, "in 1 of 2 items the gold label is not in the label set")
}

func TestStrictMacroF1(t *testing.T) {
	verdict := func(gold, predicted, evidence string) metrics.Case {
		c := ranked(evidence, map[string]int{"proof": 1, "irrelevant": 0})
		c.Gold.Label, c.Prediction.Label = gold, predicted
		return c
	}
	opts := metrics.Options{Labels: []string{"SUPPORTS", "REFUTES", "NOT ENOUGH INFO"}}
	_, summary := score(t, "strict-macro-F1", opts,
		verdict("SUPPORTS", "SUPPORTS", "x proof"),
		verdict("SUPPORTS", "SUPPORTS", "irrelevant"), // a false positive alone: F1 is 2/3, not 2/4
		verdict("REFUTES", "REFUTES", ""),
		labelled("NOT ENOUGH INFO", "NOT ENOUGH INFO"))
	if got := summary.Estimates["strict-macro-F1"]; !near(got.Value, (2.0/3+0+1)/3, 1e-15) || got.N != 4 {
		t.Errorf("got %+v", got)
	}
	wantWarning(t, summary, "in 1 of 4 items the verdict is right but comes with no evidence")
}
