package metrics_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

func wantValues(t *testing.T, want map[string]float64, cases ...metrics.Case) {
	t.Helper()
	for name, value := range want {
		got := fill(mustParse(t, metrics.Options{}, name), cases).Summarize(1, 0).Estimates[name].Value
		if !near(got, value, 1e-12) {
			t.Errorf("%s = %v, want %v", name, got, value)
		}
	}
}

// feverCase takes its groups and its predicted sentences as ids between spaces.
func feverCase(gold, predicted, sentences string, groups ...string) metrics.Case {
	c := ranked(sentences, map[string]int{})
	c.Gold.Label, c.Prediction.Label = gold, predicted
	for _, group := range groups {
		c.Gold.EvidenceGroups = append(c.Gold.EvidenceGroups, strings.Fields(group))
		for id := range strings.FieldsSeq(group) {
			c.Gold.Relevance[id] = 1
		}
	}
	return c
}

func TestFEVER(t *testing.T) {
	const yes, no, neither = "SUPPORTS", "REFUTES", "NOT ENOUGH INFO"
	cases := []metrics.Case{
		feverCase(yes, yes, "a x b y", "c", "a b"), // right; precision 1/2
		feverCase(yes, yes, "a v w x y b", "a b"),  // the sixth sentence does not count; 1/5
		feverCase(no, yes, "a", "a"),               // the evidence is recalled whatever the label; 1
		feverCase(no, no, "", "a"),                 // no evidence; 1
		feverCase(neither, neither, "x"),           // right, and outside the measures of evidence
	}
	p, r := (0.5+0.2+1+1)/4, 0.5
	wantValues(t, map[string]float64{"FEVER": 0.4, "evidence-P": p, "evidence-R": r, "evidence-F1": 2 * p * r / (p + r)}, cases...)
	_, summary := score(t, "evidence-P", metrics.Options{}, cases...)
	wantWarning(t, summary, "in 1 of 4 items no evidence is given")

	cases[3] = withFailed(cases[3], metrics.Label) // a failure does not earn the precision of 1
	p = (0.5 + 0.2 + 1) / 4
	wantValues(t, map[string]float64{"evidence-P": p, "evidence-F1": 2 * p * r / (p + r)}, cases...)
}

func TestEvidenceF1IsDoubtedWhenHardlyAnyClaimIsRecalled(t *testing.T) {
	for recalled, want := range map[int]string{4: "fewer than 5 claims have their evidence", 5: ""} {
		cases := slices.Repeat([]metrics.Case{feverCase("SUPPORTS", "SUPPORTS", "x", "a")}, 60)
		cases = append(cases, slices.Repeat([]metrics.Case{feverCase("SUPPORTS", "SUPPORTS", "a", "a")}, recalled)...)
		got := fill(mustParse(t, metrics.Options{}, "evidence-F1"), cases).Summarize(1, 100).Estimates["evidence-F1"].Caution
		if got != want {
			t.Errorf("with %d recalled, the caution is %q, want %q", recalled, got, want)
		}
	}
}

func TestSciFact(t *testing.T) {
	const yes, no = "SUPPORT", "CONTRADICT"
	claim := func(label string, sentences []int, rationales ...[]int) metrics.Case {
		return metrics.Case{
			Gold:       answers.Gold{Label: yes, Documents: []answers.GoldDocument{{ID: "d", Label: yes, Rationales: rationales}}},
			Prediction: answers.Prediction{Label: label, Documents: []answers.DocumentVerdict{{ID: "d", Label: label, Sentences: sentences}}},
		}
	}
	stray := claim(yes, []int{0}, []int{0})
	stray.Prediction.Documents[0].ID = "other"
	cases := []metrics.Case{
		claim(yes, []int{7, 2}, []int{2, 5}, []int{7}), // sentence 2 lacks the rest of its rationale
		claim(yes, []int{0, 1, 2, 9}, []int{9}),        // too late for the abstract, but right as a sentence
		claim(yes, []int{0, 1, 2, 3}, []int{0, 1, 2, 3}),
		claim(no, []int{4}, []int{4}),
		stray,
		labelled("NOT_ENOUGH_INFO", "NOT_ENOUGH_INFO"),
	}
	wantValues(t, map[string]float64{
		"SciFact:abstract-label": 3.0 / 5, "SciFact:abstract-rationale": 2.0 / 5,
		"SciFact:sentence:P": 7.0 / 12, "SciFact:sentence:R": 7.0 / 10, "SciFact:sentence": 14.0 / 22,
		"SciFact:sentence-label:P": 6.0 / 12, "SciFact:sentence-label:R": 6.0 / 10,
	}, cases...)

	cases[5] = withFailed(cases[5], metrics.Label) // it does not pass for the right answer, which is no abstract
	wantValues(t, map[string]float64{"SciFact:abstract-label:P": 3.0 / 6, "SciFact:abstract-label:R": 3.0 / 5}, cases...)
}

func TestAVeriTeC(t *testing.T) {
	same := func(words float64) float64 { return 1 - 0.5/(words*words*words) } // the METEOR of a text with itself
	c := labelled("Refuted", "Refuted")
	c.Gold.Questions = []answers.GoldQuestion{{Question: "aa bb", Answers: []string{"cc", "dd"}}, {Question: "ee"}}
	c.Prediction.Questions = []answers.Question{{Question: "aa bb", Answer: "dd"}, {Answer: "ee No answer could be found."}}
	qa := (same(3) + same(7)) / 3
	wantValues(t, map[string]float64{
		"AVeriTeC-Q": same(2) / 2, "AVeriTeC-QA": qa, "AVeriTeC": 1, "AVeriTeC:threshold=66": 1, "AVeriTeC:threshold=67": 0,
	}, c)
	wantValues(t, map[string]float64{"AVeriTeC": 0, "AVeriTeC-QA": qa}, withFailed(c, metrics.Label))

	c.Prediction.Questions = append(slices.Repeat([]answers.Question{{Question: "zz"}}, 9), c.Prediction.Questions...)
	wantValues(t, map[string]float64{"AVeriTeC-QA": same(3) / 3}, c)

	// The best pair, of the two equal questions, is not part of the best matching.
	c.Gold.Questions = []answers.GoldQuestion{{Question: "aa bb cc"}, {Question: "bb cc"}}
	c.Prediction.Questions = []answers.Question{{Question: "aa bb cc"}, {Question: "aa bb"}}
	wantValues(t, map[string]float64{"AVeriTeC-Q": same(2) * (2/2.9 + 2/2.1) / 2}, c)

	// A score that equals the threshold is not above it.
	c.Gold.Questions = []answers.GoldQuestion{{Question: "aa", Answers: []string{"", ""}}}
	c.Prediction.Questions = []answers.Question{{Question: "aa"}}
	wantValues(t, map[string]float64{"AVeriTeC-QA": 0.25, "AVeriTeC": 0, "AVeriTeC:threshold=24": 1}, c)
}

func TestVerdictMetricsRefuseUnclearNames(t *testing.T) {
	for _, name := range []string{"SciFact", "SciFact:P", "SciFact:sentence:abstract-label", "SciFact:sentence:P:R", "AVeriTeC:threshold=100"} {
		if _, err := metrics.Parse(metrics.Builtins(), []string{name}, metrics.Options{}); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
