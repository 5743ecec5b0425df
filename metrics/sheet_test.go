package metrics_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

var threeLabels = metrics.Options{Labels: []string{"a", "b", "c"}}

// randomCases have a label that is right 3 times in 5, and in most items a judged ranking.
func randomCases(random *rand.Rand, n, depth int) []metrics.Case {
	cases := make([]metrics.Case, n)
	for i := range cases {
		gold := random.IntN(3)
		cases[i] = labelled(threeLabels.Labels[gold], threeLabels.Labels[(gold+max(0, random.IntN(5)-2))%3])
		for rank := range depth {
			cases[i].Prediction.Ranking = append(cases[i].Prediction.Ranking, answers.Hit{ID: strconv.Itoa(1000 + rank), Score: float64(-rank / 2)})
		}
		if depth > 0 && i%50 > 0 {
			cases[i].Gold.Relevance = map[string]int{strconv.Itoa(1000 + random.IntN(2*depth)): 1}
		}
	}
	return cases
}

func TestSameEstimateInAnyCompanyAndOrder(t *testing.T) {
	cases := randomCases(rand.New(rand.NewPCG(1, 1)), 301, 10)
	parsed := mustParse(t, threeLabels, "accuracy", "MAP", "macro-F1", "R@5", "F1:b", "nDCG@10")
	sheet := metrics.NewSheet(parsed, len(cases))
	var group sync.WaitGroup
	for i, c := range cases {
		group.Go(func() { sheet.Score(i, c) })
	}
	group.Wait()
	together := sheet.Summarize(7, 200)
	for i, m := range parsed {
		alone := fill(parsed[i:i+1], cases)
		want := together.Estimates[m.Name]
		if got := alone.Summarize(7, 200).Estimates[m.Name]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: alone %+v, with others %+v", m.Name, got, want)
		}
		if other := alone.Summarize(8, 200).Estimates[m.Name]; other.CI95 == want.CI95 && m.Name == "MAP" {
			t.Errorf("%s: the seed makes no difference", m.Name)
		}
	}
}

func TestItemScoresAreThoseOfMeans(t *testing.T) {
	sheet := metrics.NewSheet(mustParse(t, threeLabels, "accuracy", "macro-F1", "MAP"), 2)
	if got := sheet.Score(0, labelled("a", "a")); !reflect.DeepEqual(got, map[string]float64{"accuracy": 1}) {
		t.Errorf("got %v", got)
	}
	if got := sheet.Score(1, metrics.Case{}); got == nil || len(got) != 0 {
		t.Errorf("an item without gold got %#v", got)
	}
}

// With 60% of labels right and the errors spread evenly, both metrics are 0.6 in the population.
func TestIntervalsCover(t *testing.T) {
	const trials = 400
	parsed := mustParse(t, threeLabels, "accuracy", "macro-F1")
	random := rand.New(rand.NewPCG(2, 2))
	covered := map[string]float64{}
	for trial := range trials {
		for name, e := range fill(parsed, randomCases(random, 201, 0)).Summarize(trial, 400).Estimates {
			if e.CI95[0] <= 0.6 && 0.6 <= e.CI95[1] {
				covered[name] += 1.0 / trials
			}
		}
	}
	for _, m := range parsed {
		if !near(covered[m.Name], 0.95, 0.035) {
			t.Errorf("%s: the interval covers %.3f", m.Name, covered[m.Name])
		}
	}
}

func TestIntervalOfEqualItemsHoldsTheValue(t *testing.T) {
	tenth := metrics.Metric{Name: "x", Score: func(metrics.Case) float64 { return 0.1 }}
	for n := 1; n < 40; n++ {
		e := fill([]metrics.Metric{tenth}, make([]metrics.Case, n)).Summarize(1, 10).Estimates["x"]
		if e.Value < e.CI95[0] || e.Value > e.CI95[1] || !near(e.CI95[0], e.CI95[1], 1e-15) {
			t.Errorf("%d items: %+v", n, e)
		}
	}
}

func TestScoreThatIsNotANumber(t *testing.T) {
	broken := metrics.Metric{Name: "x", Score: func(metrics.Case) float64 { return math.NaN() }}
	summary := fill([]metrics.Metric{broken}, make([]metrics.Case, 2)).Summarize(1, 10)
	if got := summary.Estimates["x"]; got.N != 2 || got.Value != 0 || got.CI95 != [2]float64{} {
		t.Errorf("got %+v", got)
	}
	wantWarning(t, summary, "x: in 2 of 2 items the score is not a finite number")
}

func BenchmarkRetrievalCell(b *testing.B) {
	cases := randomCases(rand.New(rand.NewPCG(1, 1)), 1197, 1000)
	parsed := mustParse(b, metrics.Options{}, "R@5", "MAP", "MRR", "nDCG@10")
	b.Run("score", func(b *testing.B) {
		for b.Loop() {
			fill(parsed, cases)
		}
	})
	sheet := fill(parsed, cases)
	b.Run("summarize", func(b *testing.B) {
		for b.Loop() {
			sheet.Summarize(1, 1000)
		}
	})
}
