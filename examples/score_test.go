package examples_test

import (
	"context"
	"fmt"
	"log"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments/scoring"
	"github.com/claimgrid/claimgrid/metrics"
)

// A TREC run is scored against its qrels, as "claimgrid score" does it.
func Example_scoreFiles() {
	summary, err := scoring.Score(context.Background(), components.Builtins(), scoring.Options{
		Format: "trec", Gold: "testdata/qrels.txt", Predictions: []string{"testdata/run.txt"},
		Metrics: []string{"MAP", "R@1"}, Seed: 1, Resamples: 1000,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range summary.Metrics {
		score := summary.Cells[0].Metrics[name]
		fmt.Printf("%s %.2f over %d queries\n", name, score.Value, score.N)
	}
	// Output:
	// MAP 0.75 over 2 queries
	// R@1 0.50 over 2 queries
}

// Predictions in memory need only package metrics.
func Example_scoreValues() {
	list, err := metrics.Parse(metrics.Builtins(), []string{"macro-F1"}, metrics.Options{Labels: []string{"True", "False"}})
	if err != nil {
		log.Fatal(err)
	}
	gold, predicted := []string{"True", "False", "False", "True"}, []string{"True", "False", "True", "True"}
	sheet := metrics.NewSheet(list, len(gold))
	for i := range gold {
		sheet.Score(i, metrics.Case{Gold: answers.Gold{Label: gold[i]}, Prediction: answers.Prediction{Label: predicted[i]}})
	}
	fmt.Printf("%.3f\n", sheet.Summarize(1, 1000).Estimates["macro-F1"].Value)
	// Output: 0.733
}
