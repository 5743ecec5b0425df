package metrics_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

var twoLabels = metrics.Options{Labels: []string{"a", "b"}}

// everyMetric returns each built-in metric, with a cutoff or a label where it takes one.
func everyMetric(t *testing.T, opts metrics.Options) []metrics.Metric {
	var names []string
	for _, d := range metrics.Builtins() {
		names = append(names, strings.NewReplacer("@k", "@2", "LABEL", "a", "SciFact", "SciFact:sentence").Replace(d.Name))
	}
	return mustParse(t, opts, names...)
}

// wholeCase has a label, a text and a ranking.
func wholeCase(random *rand.Rand, labels []string) metrics.Case {
	label := func() string { return labels[random.IntN(len(labels))] }
	text := func() string { return label() + " " + label() + " " + label() }
	c := metrics.Case{
		Gold:       answers.Gold{Label: label(), Text: text(), Relevance: map[string]int{"0": 0, "1": 1, "2": 2}},
		Prediction: answers.Prediction{Label: label(), Text: text()},
	}
	for rank, id := range random.Perm(8)[:4] {
		c.Prediction.Ranking = append(c.Prediction.Ranking, answers.Hit{ID: string(rune('0' + id)), Score: float64(-rank)})
	}
	return c
}

func withFailed(c metrics.Case, part metrics.Kind) metrics.Case {
	c.Failed = true
	switch part {
	case metrics.Label:
		c.Prediction.Label = ""
	case metrics.Text:
		c.Prediction.Text = ""
	case metrics.Ranking:
		c.Prediction.Ranking = nil
	}
	return c
}

// The one exception is macro-F1 over three labels or more, where a failure in
// place of a wrong label takes a false positive away, as in scikit-learn.
func TestAFailureRaisesNoScoreAndTouchesOnlyItsPart(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	parts := []metrics.Kind{metrics.Label, metrics.Text, metrics.Ranking}
	for trial := range 300 {
		opts := metrics.Options{Labels: []string{"a", "b", "c", "d"}[:2+trial%3], Depth: trial % 4}
		parsed, cases := everyMetric(t, opts), make([]metrics.Case, 1+random.IntN(8))
		for i := range cases {
			cases[i] = wholeCase(random, opts.Labels)
		}
		before := fill(parsed, cases).Summarize(1, 0).Estimates
		for range cases {
			i, part := random.IntN(len(cases)), parts[random.IntN(len(parts))]
			wrongOfMany := part == metrics.Label && cases[i].Prediction.Label != cases[i].Gold.Label && len(opts.Labels) > 2
			cases[i] = withFailed(cases[i], part)
			after := fill(parsed, cases).Summarize(1, 0).Estimates
			for _, m := range parsed {
				was, is := before[m.Name].Value, after[m.Name].Value
				reads := m.Kind == part || (m.Name == "strict-macro-F1" || m.Name == "FEVER") && part == metrics.Ranking
				mayRise := wrongOfMany && strings.HasSuffix(m.Name, "macro-F1")
				if is > was+1e-12 && !mayRise || !reads && is != was {
					t.Fatalf("%s went from %v to %v when the %s of item %d failed: %+v", m.Name, was, is, part, i, cases)
				}
			}
			before = after
		}
	}
}

func TestWithTwoLabelsAFailureIsTheWrongLabel(t *testing.T) {
	right := slices.Repeat([]metrics.Case{labelled("a", "a")}, 50)
	failed := slices.Repeat([]metrics.Case{withFailed(labelled("b", "b"), metrics.Label)}, 150)
	wrong := slices.Repeat([]metrics.Case{labelled("b", "a")}, 150)
	for name, want := range map[string]float64{"F1:a": 0.4, "P:a": 0.25, "R:a": 1, "F1:b": 0, "macro-F1": 0.2} {
		for _, rest := range [][]metrics.Case{failed, wrong} {
			_, summary := score(t, name, twoLabels, slices.Concat(right, rest)...)
			if got := summary.Estimates[name].Value; got != want {
				t.Errorf("%s = %v, want %v", name, got, want)
			}
		}
	}
}

func TestStrictF1StopsAtTheOfficialLimit(t *testing.T) {
	c := ranked("x y proof", map[string]int{"proof": 1})
	c.Gold.Label, c.Prediction.Label = "a", "a"
	for depth, want := range map[int]float64{0: 0.5, 2: 0, 3: 0.5} {
		_, summary := score(t, "strict-macro-F1", metrics.Options{Labels: twoLabels.Labels, Depth: depth}, c)
		if got := summary.Estimates["strict-macro-F1"].Value; got != want {
			t.Errorf("with a limit of %d: got %v, want %v", depth, got, want)
		}
	}
}
