package retrievers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

func TestTuningScoresAFusionAsARunDoes(t *testing.T) {
	all, err := metrics.Parse(metrics.Builtins(), []string{"MAP", "MAP@5", "nDCG@10", "MRR", "P@5", "R@20", "bpref"}, metrics.Options{})
	if err != nil {
		t.Fatal(err)
	}
	lot := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rankings, relevance := make([][]answers.Hit, 3), map[string]int{}
		for i := range rankings {
			for _, d := range lot.Perm(40)[:1+lot.IntN(25)] {
				rankings[i] = append(rankings[i], answers.Hit{ID: fmt.Sprint("d", d), Score: float64(lot.IntN(5) - 1)})
			}
			slices.SortFunc(rankings[i], answers.Compare)
		}
		for range 6 {
			relevance[fmt.Sprint("d", lot.IntN(40))] = lot.IntN(3)
		}
		relevance[rankings[0][0].ID] = 1
		rule := []string{fuseReciprocalRank, fuseSum, fuseNormalized}[lot.IntN(3)]
		f, depth := fusion{rule, 60, withShare([]float64{0.2, 0.3, 0.5}, lot.IntN(3), float64(lot.IntN(3))/2)}, 1+lot.IntN(45)
		whole := f.merge(rankings)
		short := newFusedQuery(f, rankings, relevance).ranking(f.weights, depth)
		for _, metric := range all {
			score := func(ranking []answers.Hit) float64 {
				return metric.Score(metrics.Case{Gold: answers.Gold{Relevance: relevance}, Prediction: answers.Prediction{Ranking: ranking}})
			}
			if got, want := score(short), score(whole[:min(depth, len(whole))]); got != want {
				t.Fatalf("%s of %v at depth %d: got %v, want %v", metric.Name, f, depth, got, want)
			}
		}
	}
}

func TestAscendFindsAPeakAndKeepsEqualWeightsOnAPlain(t *testing.T) {
	peak := []float64{0.6, 0, 0.4}
	got := ascend(3, func(w []float64) float64 { return -math.Hypot(math.Hypot(w[0]-peak[0], w[1]-peak[1]), w[2]-peak[2]) })
	for i := range peak {
		if math.Abs(got[i]-peak[i]) > 0.03 {
			t.Fatalf("got %v, want %v", got, peak)
		}
	}
	if got := ascend(2, func([]float64) float64 { return 1 }); !slices.Equal(got, []float64{0.5, 0.5}) {
		t.Errorf("got %v", got)
	}
}
