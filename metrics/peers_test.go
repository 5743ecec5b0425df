package metrics_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

// The stored scores are those of trec_eval, scikit-learn, NLTK, rouge-score and sacreBLEU,
// as testdata/peer_scores.py prints them.
func TestAgreesWithTheOriginals(t *testing.T) {
	type scores = map[string]float64
	var stored struct {
		Rankings []struct {
			Run, Scores scores
			Qrels       map[string]int
		}
		Labels []struct {
			Labels, Gold, Said string // a letter for each
			Scores             scores
		}
		Texts []struct {
			Texts  []string
			Scores scores
		}
	}
	data, err := os.ReadFile("testdata/peer_scores.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &stored); err != nil || min(len(stored.Rankings), len(stored.Labels), len(stored.Texts)) == 0 {
		t.Fatal("no cases: ", err)
	}
	check := func(want scores, options metrics.Options, cases ...metrics.Case) {
		t.Helper()
		for name, value := range want {
			_, summary := score(t, name, options, cases...)
			if got, found := summary.Estimates[name]; !found || !near(got.Value, value, 1e-12) {
				t.Errorf("%s = %v, want %v for %+v", name, got.Value, value, cases)
			}
		}
	}
	for _, c := range stored.Rankings {
		var hits []answers.Hit
		for id, score := range c.Run {
			hits = append(hits, answers.Hit{ID: id, Score: score})
		}
		slices.SortFunc(hits, answers.Compare)
		check(c.Scores, metrics.Options{}, metrics.Case{Gold: answers.Gold{Relevance: c.Qrels}, Prediction: answers.Prediction{Ranking: hits}})
	}
	for _, c := range stored.Labels {
		var cases []metrics.Case
		for i := range len(c.Gold) {
			cases = append(cases, labelled(c.Gold[i:i+1], c.Said[i:i+1]))
		}
		check(c.Scores, metrics.Options{Labels: strings.Split(c.Labels, "")}, cases...)
	}
	for _, c := range stored.Texts {
		gold := answers.Gold{Text: c.Texts[1], OtherTexts: c.Texts[2:]}
		check(c.Scores, metrics.Options{}, metrics.Case{Gold: gold, Prediction: answers.Prediction{Text: c.Texts[0]}})
	}
}
