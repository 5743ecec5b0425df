package metrics_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

var ofProbabilities = []string{"AP:a", "macro-AP", "1-ECE"}

// probable returns a case with a probability for a, b and so on.
func probable(gold string, probabilities ...float64) metrics.Case {
	byLabel := map[string]float64{}
	for k, p := range probabilities {
		byLabel[string(rune('a'+k))] = p
	}
	return metrics.Case{Gold: answers.Gold{Label: gold}, Prediction: answers.Prediction{Label: metrics.Likeliest(byLabel), Probabilities: byLabel}}
}

// tyingCases have few distinct probabilities, and about one in eight has failed.
func tyingCases(random *rand.Rand, golds string) []metrics.Case {
	var cases []metrics.Case
	for _, gold := range golds {
		p := float64(random.IntN(7)) / 6
		c := probable(string(gold), p, 1-p)
		if len(cases) > 1 && random.IntN(8) == 0 {
			c = metrics.Case{Gold: c.Gold, Failed: true}
		}
		cases = append(cases, c)
	}
	return cases
}

func sampleOfCases(t *testing.T, name string, cases []metrics.Case) metrics.Sample {
	sample, _ := fill(mustParse(t, twoLabels, name), cases).Sample(name)
	return sample
}

// The stored scores are printed by testdata/probability_scores.py.
func TestProbabilitiesScoreAsInScikitLearn(t *testing.T) {
	var stored struct {
		Cases []struct {
			Labels, Gold  string
			Probabilities [][]float64
			Scores        map[string]float64
		}
	}
	data, err := os.ReadFile("testdata/probability_scores.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &stored); err != nil || len(stored.Cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for n, c := range stored.Cases {
		var cases []metrics.Case
		for i, probabilities := range c.Probabilities {
			cases = append(cases, probable(c.Gold[i:i+1], probabilities...))
		}
		for name, want := range c.Scores {
			_, summary := score(t, name, metrics.Options{Labels: strings.Split(c.Labels, "")}, cases...)
			if got := summary.Estimates[name].Value; !near(got, want, 1e-12) {
				t.Errorf("case %d: %s = %v, want %v", n, name, got, want)
			}
		}
	}
}

func TestLostProbabilitiesRaiseNoScore(t *testing.T) {
	random, parsed := rand.New(rand.NewPCG(1, 2)), mustParse(t, twoLabels, ofProbabilities...)
	for range 200 {
		cases := tyingCases(random, "abbababbba")
		before := fill(parsed, cases).Summarize(1, 0).Estimates
		i := 1 + random.IntN(len(cases)-1)
		cases[i] = metrics.Case{Gold: cases[i].Gold, Failed: true}
		for name, after := range fill(parsed, cases).Summarize(1, 0).Estimates {
			if after.Value > before[name].Value+1e-12 || after.N != len(cases) {
				t.Fatalf("%s went from %v to %v over %d items when item %d failed: %+v", name, before[name].Value, after.Value, after.N, i, cases)
			}
		}
	}
	// The failed b comes first, and the failed a is never found.
	cases := []metrics.Case{probable("a", 1, 0), labelled("a", "a"), labelled("b", "b")}
	summary := fill(parsed, cases).Summarize(1, 0)
	if ap, ece := summary.Estimates["AP:a"].Value, summary.Estimates["1-ECE"].Value; ap != 0.25 || !near(ece, 1.0/3, 1e-12) {
		t.Errorf("AP %v and 1-ECE %v", ap, ece)
	}
	wantWarning(t, summary, "in 2 of 3 items the answer has no probabilities")
}

func TestASystemWithoutProbabilitiesGetsNoScoreOfThem(t *testing.T) {
	summary := fill(mustParse(t, twoLabels, append(ofProbabilities, "accuracy")...), []metrics.Case{labelled("a", "a")}).Summarize(1, 10)
	if len(summary.Estimates) != 1 {
		t.Errorf("got %v", summary.Estimates)
	}
	wantWarning(t, summary, "AP:a, macro-AP, 1-ECE: left out, because no answer has probabilities")
}

func TestTheIntervalOfADifferenceIsTheJackknifes(t *testing.T) {
	const golds = "abbababbbaabbbab"
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		name, a, b := ofProbabilities[trial%3], tyingCases(random, golds), tyingCases(random, golds)
		var values []float64
		for i := range a {
			without := func(cases []metrics.Case) float64 {
				return sampleOfCases(t, name, slices.Delete(slices.Clone(cases), i, i+1)).Value()
			}
			values = append(values, without(a)-without(b))
		}
		freedom := float64(len(a) - 1)
		want := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) * math.Sqrt(freedom*stat.PopVariance(values, nil))
		d, err := metrics.Test{Student: true}.Compare(sampleOfCases(t, name, a), sampleOfCases(t, name, b))
		if err != nil || !near(d.CI95[1]-d.Value, want, 1e-9) || d.Tally != nil {
			t.Fatalf("%s: got %+v and %v, want a margin of %v", name, d, err, want)
		}
	}
}

// noisyCases gives each item a probability of a from its gold and some noise. The power changes the scale, and not the order.
func noisyCases(random *rand.Rand, items int, signal, power float64) []metrics.Case {
	cases := make([]metrics.Case, items)
	for i := range cases {
		gold, logit := "b", random.NormFloat64()
		if i%3 == 0 {
			gold, logit = "a", logit+signal
		}
		p := math.Pow(1/(1+math.Exp(-logit)), power)
		cases[i] = probable(gold, p, 1-p)
	}
	return cases
}

func TestTheTestOfAveragePrecisionKeepsItsLevelWhateverTheScales(t *testing.T) {
	const trials = 400
	random := rand.New(rand.NewPCG(5, 6))
	rejected := func(signal float64) (share float64) {
		for range trials {
			a, b := noisyCases(random, 90, 1, 1), noisyCases(random, 90, signal, 8)
			d, _ := metrics.Test{Resamples: 199}.Compare(sampleOfCases(t, "AP:a", a), sampleOfCases(t, "AP:a", b))
			if d.P <= 0.05 {
				share += 1.0 / trials
			}
		}
		return share
	}
	// Three standard errors on either side of the level.
	if alike, unlike := rejected(1), rejected(3); math.Abs(alike-0.05) > 0.033 || unlike < 0.8 {
		t.Errorf("it rejects %.3f of equally good systems, and %.3f of unequal ones", alike, unlike)
	}
}

func TestTheIntervalOfAveragePrecisionCoversItsValue(t *testing.T) {
	const trials = 200
	random, parsed := rand.New(rand.NewPCG(7, 8)), mustParse(t, twoLabels, "AP:a")
	truth, covered := sampleOfCases(t, "AP:a", noisyCases(random, 90_000, 1, 1)).Value(), 0
	for trial := range trials {
		interval := fill(parsed, noisyCases(random, 300, 1, 1)).Summarize(trial, 300).Estimates["AP:a"].CI95
		if interval[0] <= truth && truth <= interval[1] {
			covered++
		}
	}
	if covered < trials*9/10 || covered == trials {
		t.Errorf("%d of %d intervals cover it", covered, trials)
	}
}

func TestACalibrationErrorWithinChanceHasACaution(t *testing.T) {
	for p, want := range map[float64]bool{0.75: true, 0.99: false} {
		cases := slices.Repeat([]metrics.Case{probable("a", p, 1-p), probable("a", p, 1-p), probable("a", p, 1-p), probable("b", p, 1-p)}, 25)
		if _, summary := score(t, "1-ECE", twoLabels, cases...); (summary.Estimates["1-ECE"].Caution != "") != want {
			t.Errorf("at %v: %+v", p, summary.Estimates)
		}
	}
}

func TestASweepGivesEachValueOnItsWay(t *testing.T) {
	before := []metrics.Case{labelled("a", "b"), labelled("", "b"), labelled("b", "b"), labelled("a", "b"), labelled("b", "a")}
	after := []metrics.Case{labelled("a", "a"), labelled("", "a"), labelled("b", "a"), labelled("a", "a"), labelled("b", "b")}
	for _, m := range mustParse(t, twoLabels, "accuracy", "macro-F1", "P:a") {
		var want []float64
		for n := range len(before) + 1 {
			want = append(want, sampleOfCases(t, m.Name, slices.Concat(after[:n], before[n:])).Value())
		}
		if got := m.Sweep(before, after); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", m.Name, got, want)
		}
	}
}
