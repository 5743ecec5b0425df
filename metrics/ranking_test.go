package metrics_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

// ranked makes a case whose hits have the given ids and falling scores.
func ranked(ids string, relevance map[string]int) metrics.Case {
	c := metrics.Case{Gold: answers.Gold{Relevance: relevance}}
	for i, id := range strings.Fields(ids) {
		c.Prediction.Ranking = append(c.Prediction.Ranking, answers.Hit{ID: id, Score: float64(-i)})
	}
	return c
}

func TestRankingMeasures(t *testing.T) {
	c := ranked("no a x minus b", map[string]int{"a": 1, "b": 3, "missed": 2, "no": 0, "minus": -1})
	ideal := 3 + 2/math.Log2(3) + 1/math.Log2(4)
	for name, want := range map[string]float64{
		"R@2": 1.0 / 3, "R@100": 2.0 / 3, "P@10": 0.2, "Success@1": 0, "Success@2": 1, "Rprec": 1.0 / 3,
		"MAP": (1.0/2 + 2.0/5) / 3, "MAP@2": 0.5 / 3, "MRR": 0.5, "MRR@1": 0, "bpref": 0,
		"nDCG": (1/math.Log2(3) + 3/math.Log2(6)) / ideal, "nDCG@2": 1 / math.Log2(3) / (ideal - 0.5),
		"MAP:rel=2": 0.2 / 2, "MRR:rel=3": 0.2, "R@5:rel=4": 0,
	} {
		rows, summary := score(t, name, metrics.Options{}, c)
		if direct := mustParse(t, metrics.Options{}, name)[0].Score(c); !near(rows[0], want, 1e-15) || direct != rows[0] {
			t.Errorf("%s = %v on a sheet and %v alone, want %v", name, rows[0], direct, want)
		}
		if summary.Estimates[name].Ties != nil {
			t.Errorf("%s has a tie range without ties", name)
		}
	}
}

func TestRankingDenominator(t *testing.T) {
	failed := ranked("", map[string]int{"a": 1})
	failed.Failed = true
	_, summary := score(t, "MAP", metrics.Options{},
		ranked("a", map[string]int{"a": 1}), failed,
		ranked("", map[string]int{"a": 1}),  // missing from the run
		ranked("a", map[string]int{"a": 0}), // judged, with nothing relevant
		ranked("a", nil))                    // not judged
	if got := summary.Estimates["MAP"]; got.Value != 0.25 || got.N != 4 || summary.N != 4 {
		t.Errorf("got %+v", summary)
	}
	wantWarning(t, summary, "")
}

func TestRunThatMissesTheJudgments(t *testing.T) {
	gold := map[string]int{"1590400068208988160": 1}
	_, summary := score(t, "MAP", metrics.Options{}, ranked("1.59040006820899e+18", gold))
	wantWarning(t, summary, "share no document id")
	_, summary = score(t, "MAP", metrics.Options{}, ranked("", gold))
	wantWarning(t, summary, "no document for any judged query")
	failed := ranked("", gold)
	failed.Failed = true
	_, summary = score(t, "MAP", metrics.Options{}, failed)
	wantWarning(t, summary, "")
	_, summary = score(t, "MAP", metrics.Options{}, ranked("a", nil))
	wantWarning(t, summary, "MAP: left out")
	if len(summary.Estimates) != 0 || summary.N != 0 {
		t.Errorf("got %+v", summary)
	}
}

// The tie range must be that of trying every order that the scores allow.
func TestTiesAgainstAllOrders(t *testing.T) {
	parsed := mustParse(t, metrics.Options{}, "R@2", "P@3:rel=2", "Success@1", "MAP", "MAP@3", "MRR", "Rprec", "bpref", "nDCG@3", "nDCG")
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c := metrics.Case{Gold: answers.Gold{Relevance: map[string]int{"missed": random.IntN(2)}}}
		for i := range 6 {
			c.Prediction.Ranking = append(c.Prediction.Ranking, answers.Hit{ID: strconv.Itoa(i), Score: float64(random.IntN(3))})
			if random.IntN(3) > 0 {
				c.Gold.Relevance[strconv.Itoa(i)] = random.IntN(4) - 1
			}
		}
		slices.SortFunc(c.Prediction.Ranking, answers.Compare)
		summary := fill(parsed, []metrics.Case{c}).Summarize(1, 0)
		for _, m := range parsed {
			want := [2]float64{1, 0}
			eachOrder(c.Prediction.Ranking, 0, func() {
				want = [2]float64{min(want[0], m.Score(c)), max(want[1], m.Score(c))}
			})
			if got := summary.Estimates[m.Name].Ties; (got == nil) != (want[0] == want[1]) || got != nil && *got != want {
				t.Fatalf("%s of %+v: ties %v, want %v", m.Name, c, got, want)
			}
		}
	}
}

func eachOrder(hits []answers.Hit, from int, visit func()) {
	if from == len(hits) {
		visit()
	}
	for i := from; i < len(hits) && hits[i].Score == hits[from].Score; i++ {
		hits[from], hits[i] = hits[i], hits[from]
		eachOrder(hits, from+1, visit)
		hits[from], hits[i] = hits[i], hits[from]
	}
}
