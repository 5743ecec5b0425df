//go:build !race

package metrics_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
)

// These tests draw many test sets from real results, whose true values are
// therefore known, and count how often an interval or a test is wrong. They
// share no memory, so the race detector would only slow them.

const trials = 10_000

var drawn = flag.Int("items", 200, "the size of each test set that the coverage tests draw; at another size they only report")

// A population is the results of one system, from which test sets are drawn.
type population struct {
	metric metrics.Metric
	cases  []metrics.Case
}

func (p population) value() float64 { return sampleOf(p.metric, p.cases).Value() }

func (p population) pick(items []int) []metrics.Case {
	cases := make([]metrics.Case, len(items))
	for k, i := range items {
		cases[k] = p.cases[i]
	}
	return cases
}

// meteorRows has a run's published scores on English dev, each raised by shift.
func meteorRows(t *testing.T, name string, shift float64) population {
	p := population{metric: metrics.Metric{Name: "METEOR", Score: func(c metrics.Case) float64 { return c.Checks["METEOR"] }}}
	for _, row := range claimRows(t, "runs/"+name) {
		value, err := strconv.ParseFloat(row[2], 64)
		if err != nil {
			t.Fatal(err)
		}
		p.cases = append(p.cases, metrics.Case{Checks: map[string]float64{"METEOR": value + shift}})
	}
	return p
}

func spanishRun(t *testing.T) population {
	var gold []struct{ Label string }
	if err := json.Unmarshal(readData(t, "ct25-task3-numerical/Spanish/val_spanish_claims.json"), &gold); err != nil {
		t.Fatal(err)
	}
	run := readData(t, "ct25-task3-numerical/runs/val_spanish_claims_verdict_clasificador_claim_doc_zero_shot.csv")
	rows, err := csv.NewReader(bytes.NewReader(run)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	p := population{metric: mustParse(t, metrics.Options{Labels: []string{"True", "False", "Conflicting"}}, "macro-F1")[0]}
	for i, row := range rows[1:] {
		p.cases = append(p.cases, labelled(gold[i].Label, row[1]))
	}
	if !near(p.value(), 0.575062, 1e-6) {
		t.Fatalf("the run scores %v", p.value())
	}
	return p
}

// twins returns two systems with the population's confusion matrix, which err
// independently: the second's answers are the first's, shuffled within each gold label.
func (p population) twins() (a, b population) {
	a.metric, b.metric = p.metric, p.metric
	byGold := map[string][]metrics.Case{}
	for _, c := range p.cases {
		byGold[c.Gold.Label] = append(byGold[c.Gold.Label], c)
	}
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		for _, gold := range slices.Sorted(maps.Keys(byGold)) {
			cases := byGold[gold]
			for i, k := range random.Perm(len(cases)) {
				a.cases, b.cases = append(a.cases, cases[i]), append(b.cases, cases[k])
			}
		}
	}
	return a, b
}

// rates runs the trials, and returns the share of them in which each event came about.
func rates(size int, trial func(seed int, items []int) []bool) (shares []float64) {
	random, items := rand.New(rand.NewPCG(1, 1)), make([]int, *drawn)
	for seed := range trials {
		for k := range items {
			items[k] = random.IntN(size)
		}
		events := trial(seed, items)
		shares = append(shares, make([]float64, len(events)-len(shares))...)
		for k, happened := range events {
			if happened {
				shares[k] += 1.0 / trials
			}
		}
	}
	return shares
}

// wantRate checks that a simulated rate differs from the one that is promised by no more than sampling error.
func wantRate(t *testing.T, what string, got, promised float64) {
	t.Helper()
	margin := samplingErrors * math.Sqrt(promised*(1-promised)/trials)
	t.Logf("%s: %.1f%%", what, 100*got)
	if *drawn == 200 && !near(got, promised, margin) {
		t.Errorf("%s: %.2f%%, want %v%% ± %.2f", what, 100*got, 100*promised, 100*margin)
	}
}

func within(interval [2]float64, value float64) bool {
	return interval[0] <= value && value <= interval[1]
}

func TestCoverageOfScores(t *testing.T) {
	for name, c := range map[string]struct {
		population
		promised float64
	}{
		"METEOR": {meteorRows(t, "finetuned2-output.csv", 0), 0.95},
		// This interval is known to fall short of 95%, since one class has few items. The manual
		// says so and gives this rate, which is a measurement. Most such intervals carry a caution.
		"macro-F1": {spanishRun(t), 0.928},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			truth := c.value()
			shares := rates(len(c.cases), func(seed int, items []int) []bool {
				e := fill([]metrics.Metric{c.metric}, c.pick(items)).Summarize(seed, 1000).Estimates[name]
				return []bool{within(e.CI95, truth), e.Caution != ""}
			})
			wantRate(t, "the interval covers", shares[0], c.promised)
			t.Logf("with a caution: %.1f%%", 100*shares[1])
		})
	}
}

func TestCoverageOfDifferences(t *testing.T) {
	weaker := meteorRows(t, "finetuned2-output.csv", 0)
	// Two real systems, with their difference taken off. It is skewed, so this null is not the randomization test's own.
	levelled := meteorRows(t, "finetunedflant5-output.csv", weaker.value()-meteorRows(t, "finetunedflant5-output.csv", 0).value())
	spanish, twin := spanishRun(t).twins()
	for name, pair := range map[string][2]population{"METEOR": {levelled, weaker}, "macro-F1": {spanish, twin}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := pair[0], pair[1]
			if !near(a.value(), b.value(), 1e-9) {
				t.Fatalf("the systems score %v and %v, so the null is not true", a.value(), b.value())
			}
			shares := rates(len(a.cases), func(seed int, items []int) []bool {
				first, second := sampleOf(a.metric, a.pick(items)), sampleOf(b.metric, b.pick(items))
				d := mustCompare(t, metrics.Test{Seed: seed, Resamples: 999}, first, second)
				return []bool{within(d.CI95, 0), d.P <= 0.05, mustCompare(t, metrics.Test{Student: true}, first, second).P <= 0.05}
			})
			wantRate(t, "the interval of the difference covers", shares[0], 0.95)
			wantRate(t, "randomization rejects", shares[1], 0.05)
			wantRate(t, "the t-test rejects", shares[2], 0.05)
		})
	}
}
