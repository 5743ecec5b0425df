package scoring_test

import (
	"math"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments/scoring"
	"github.com/claimgrid/claimgrid/internal/realdata"
)

// The figures are those of the organizers' scorers, and of trectools for 2022.
func TestCheckThatRunsGetTheirOfficialFigures(t *testing.T) {
	const (
		opinions, sources, claims = "ct25-task1-subjectivity/", "ct25-task4b-source-retrieval/", "ct22-task2a-claim-retrieval/"
		dev, test                 = sources + "subtask4b_query_tweets_dev.tsv", sources + "subtask4b_query_tweets_test_gold.tsv"
	)
	for _, c := range []struct {
		format, gold, pred string
		asked              []string // nil for the defaults
		first              string
		want               map[string]float64
	}{
		{"ct25-subjectivity", opinions + "italian/test_it_labeled.tsv", opinions + "runs/test_italian_sentiment_predicted.tsv", nil,
			"macro-F1", map[string]float64{"macro-F1": 0.706311, "F1:SUBJ": 0.637555, "accuracy": 0.722408}},
		{"ct25-sources", dev, sources + "runs/predictions_BM25_dev_TOP10.tsv", nil, "MRR@5", map[string]float64{"MRR@5": 0.552274}},
		{"ct25-sources", test, sources + "runs/predictions_BM25_test_TOP10.tsv", nil, "MRR@5", map[string]float64{"MRR@5": 0.431385}},
		{"ct25-sources", test, sources + "runs/predictions_BM25_Pre_Processed_test_TOP10.tsv", nil, "MRR@5", map[string]float64{"MRR@5": 0.502524}},
		{"ct25-sources", test, sources + "runs/predictions_SciBERT_test_TOP10.tsv", nil, "MRR@5", map[string]float64{"MRR@5": 0.682769}},
		{"trec", claims + "CT2022-Task2A-EN-Test_Qrels_gold.tsv", claims + "runs/simba-subtask2A_english.tsv", []string{"MAP@5", "MAP@1", "P@5"},
			"MAP@5", map[string]float64{"MAP@5": 0.907496, "MAP@1": 0.875598, "P@5": 0.190431}},
	} {
		summary, err := scoring.Score(t.Context(), components.Builtins(), scoring.Options{
			Format: c.format, Gold: realdata.Path(t, c.gold), Predictions: []string{realdata.Path(t, c.pred)}, Metrics: c.asked,
		})
		if err != nil {
			t.Fatal(err)
		}
		if summary.Metrics[0] != c.first {
			t.Errorf("%s: the metrics are %v, and must start with %s", c.pred, summary.Metrics, c.first)
		}
		for name, want := range c.want {
			if got := summary.Cells[0].Metrics[name].Value; math.Abs(got-want) > 1e-6 {
				t.Errorf("%s: %s is %v, want %v", c.pred, name, got, want)
			}
		}
	}
}
