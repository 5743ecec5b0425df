package metrics_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
)

func sampleOf(m metrics.Metric, cases []metrics.Case) metrics.Sample {
	sample, _ := fill([]metrics.Metric{m}, cases).Sample(m.Name)
	return sample
}

func mustCompare(t testing.TB, test metrics.Test, a, b metrics.Sample) metrics.Difference {
	t.Helper()
	d, err := test.Compare(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// The stored cases are what testdata/paired_cases.py prints.
func TestAgreesWithSciPyAndStatsmodels(t *testing.T) {
	var stored struct {
		Holm  []struct{ P, Corrected []float64 }
		Cases []struct {
			A, B                    [][]float64
			Gold                    []int
			Value, Randomization, T float64
			CI95                    [2]float64
			Exact                   bool
		}
	}
	data, err := os.ReadFile("testdata/paired.json")
	if err != nil || json.Unmarshal(data, &stored) != nil || len(stored.Cases) == 0 {
		t.Fatal("the stored cases cannot be read:", err)
	}
	for _, family := range stored.Holm {
		if got := metrics.Holm(family.P); !slices.EqualFunc(got, family.Corrected, func(a, b float64) bool { return near(a, b, 1e-15) }) {
			t.Errorf("Holm(%v) = %v, want %v", family.P, got, family.Corrected)
		}
	}
	macroF1 := mustParse(t, threeLabels, "macro-F1")[0]
	for i, c := range stored.Cases {
		sample := func(parts [][]float64) (all metrics.Sample) {
			if c.Gold == nil {
				for _, scores := range parts {
					all = metrics.Average(all, metrics.Scores(scores))
				}
				return all
			}
			cases := make([]metrics.Case, len(c.Gold))
			for k, said := range parts[0] {
				cases[k] = labelled(threeLabels.Labels[c.Gold[k]], threeLabels.Labels[max(0, int(said))])
				if said < 0 {
					cases[k].Failed, cases[k].Prediction.Label = true, ""
				}
			}
			return sampleOf(macroF1, cases)
		}
		a, b := sample(c.A), sample(c.B)
		d := mustCompare(t, metrics.Test{Student: true}, a, b)
		if !near(d.Value, c.Value, 1e-12) || !near(d.P, c.T, 1e-9) || !near(d.CI95[0], c.CI95[0], 1e-9) || !near(d.CI95[1], c.CI95[1], 1e-9) {
			t.Errorf("case %d: the t-test gives %+v, want %v %v with p %v", i, d, c.Value, c.CI95, c.T)
		}
		tolerance := 1e-12
		if !c.Exact { // the sampling error of both simulations; SciPy's is one-sided and doubled
			p := c.Randomization
			tolerance = samplingErrors*math.Sqrt(p*(1-p)/1e5+p*(2-p)/2e5) + 2e-5
		}
		d = mustCompare(t, metrics.Test{Resamples: 100_000}, a, b)
		if !near(d.P, c.Randomization, tolerance) {
			t.Errorf("case %d: randomization gives p %v, want %v", i, d.P, c.Randomization)
		}
	}
}

func TestOrderOfTheSystemsOnlyTurnsTheSign(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, m := range mustParse(t, threeLabels, "accuracy", "macro-F1", "F1:b") {
		first := randomCases(random, 300, 0)
		second := slices.Clone(first)
		for i := range 100 {
			second[i].Prediction.Label = threeLabels.Labels[random.IntN(3)]
		}
		a, b := sampleOf(m, first), sampleOf(m, second)
		d, turned := mustCompare(t, metrics.Test{Seed: 1}, a, b), mustCompare(t, metrics.Test{Seed: 1}, b, a)
		want := metrics.Difference{Value: -d.Value, CI95: [2]float64{-d.CI95[1], -d.CI95[0]}, N: 300, P: d.P}
		want.Tally = &metrics.Tally{Wins: d.Losses, Ties: d.Ties, Losses: d.Wins}
		if !reflect.DeepEqual(turned, want) || d.Wins+d.Ties+d.Losses != 300 {
			t.Errorf("%s: %+v one way and %+v the other", m.Name, d, turned)
		}
	}
}

func TestWinsAreItemsThatOnlyOneSystemGotRight(t *testing.T) {
	first := []metrics.Case{labelled("a", "a"), labelled("b", "a"), labelled("b", "b"), labelled("c", "a"), labelled("c", "c")}
	second := []metrics.Case{labelled("a", "b"), labelled("b", "c"), labelled("b", "b"), labelled("c", "c"), labelled("c", "b")}
	for name, want := range map[string][3]int{"accuracy": {2, 2, 1}, "macro-F1": {2, 2, 1}, "F1:a": {1, 2, 2}} {
		m := mustParse(t, threeLabels, name)[0]
		if d := mustCompare(t, metrics.Test{}, sampleOf(m, first), sampleOf(m, second)); [3]int{d.Wins, d.Ties, d.Losses} != want {
			t.Errorf("%s: got %+v, want %v", name, d, want)
		}
	}
}

// The pool's value is the product of two recalls, which one item leaves undefined.
func TestWinsOfAUsersPool(t *testing.T) {
	first := []metrics.Case{labelled("a", "a"), labelled("a", "a"), labelled("b", "b"), labelled("b", "a")}
	second := []metrics.Case{labelled("a", "b"), labelled("a", ""), labelled("b", "b"), labelled("b", "b")}
	count := func(c metrics.Case, counts []float64) {
		at := 2 * int(c.Gold.Label[0]-'a')
		counts[at] = 1
		if c.Prediction.Label == c.Gold.Label {
			counts[at+1] = 1
		}
	}
	value := func(sums []float64) float64 { return sums[1] / sums[0] * sums[3] / sums[2] }
	for name, c := range map[string]struct {
		kind      metrics.Kind
		itemScore func([]float64) float64
		want      *metrics.Tally
	}{
		"labels":       {metrics.Label, nil, &metrics.Tally{Wins: 2, Ties: 1, Losses: 1}},
		"own score":    {metrics.Label, func(counts []float64) float64 { return counts[1] }, &metrics.Tally{Wins: 2, Ties: 2}},
		"text":         {metrics.Text, nil, nil},
		"not a number": {metrics.Label, value, nil},
	} {
		m := metrics.Metric{Name: name, Kind: c.kind, Pool: &metrics.Pool{Width: 4, Count: count, Value: value, ItemScore: c.itemScore}}
		if got := mustCompare(t, metrics.Test{}, sampleOf(m, first), sampleOf(m, second)).Tally; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestSamplesWithoutSpread(t *testing.T) {
	same, lower := metrics.Scores([]float64{0.3, 0.7, 0.9}), metrics.Scores([]float64{0.2, 0.6, 0.8})
	for _, test := range []metrics.Test{{}, {Student: true}} {
		if d := mustCompare(t, test, same, same); !reflect.DeepEqual(d, metrics.Difference{N: 3, P: 1, Tally: &metrics.Tally{Ties: 3}}) {
			t.Errorf("a system against itself: %+v", d)
		}
		if d := mustCompare(t, test, metrics.Scores([]float64{1}), metrics.Scores([]float64{0})); d.P != 1 || d.CI95 != [2]float64{-1, 1} {
			t.Errorf("one item: %+v", d)
		}
		for _, other := range []metrics.Sample{{}, metrics.Scores([]float64{1}), metrics.Average(same, same)} {
			if _, err := test.Compare(same, other); err == nil {
				t.Errorf("compared with %+v", other)
			}
		}
	}
	if d := mustCompare(t, metrics.Test{}, same, lower); d.P != 0.25 {
		t.Errorf("three equal gains: %+v", d)
	}
}

func TestNoOptimismWithoutAChoice(t *testing.T) {
	only := sampleOf(mustParse(t, threeLabels, "macro-F1")[0], randomCases(rand.New(rand.NewPCG(5, 5)), 20, 0))
	for _, samples := range [][]metrics.Sample{{only}, {only, only}} {
		if choice, err := metrics.Choose(samples, 1, 100); err != nil || choice.Optimism != 0 || choice.Best != 0 || choice.Shares[0] != 1 {
			t.Errorf("got %+v, %v", choice, err)
		}
	}
}

func TestCautions(t *testing.T) {
	repeat := func(n int, gold, said string) []metrics.Case {
		return slices.Repeat([]metrics.Case{labelled(gold, said)}, n)
	}
	common := slices.Concat(repeat(40, "a", "a"), repeat(20, "b", "b"))
	for _, c := range []struct {
		metric string
		cases  []metrics.Case
		want   string
	}{
		{"accuracy", common[:49], "there are fewer than 50 items"},
		{"accuracy", slices.Concat(repeat(4, "a", "b"), common), "nearly all items have the same score"},
		{"accuracy", slices.Concat(repeat(5, "a", "b"), common), ""},
		{"macro-F1", slices.Concat(common, repeat(4, "c", "c"), repeat(9, "c", "a")), "a label is predicted rightly fewer than 5 times"},
		{"macro-F1", slices.Concat(common, repeat(5, "c", "c"), repeat(9, "c", "a")), ""},
		{"F1:a", slices.Concat(common, repeat(9, "c", "a")), ""},
		{"F1:a", common, "nearly all items have the same score"},
	} {
		if _, summary := score(t, c.metric, threeLabels, c.cases...); summary.Estimates[c.metric].Caution != c.want {
			t.Errorf("%s of %d items: got %q, want %q", c.metric, len(c.cases), summary.Estimates[c.metric].Caution, c.want)
		}
	}
}
