package metrics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics/internal/words"
)

// These are the measures of AVeriTeC (Schlichtkrull, Guo and Vlachos, 2023), as the scorer of the 2024 shared task computes them.

// MostQuestions is how many of a prediction's questions count.
const MostQuestions = 10

const averitecSignature = "first:10|tok:nltk-3.9.1|case:lower|stem:porter-nltk|syn:wordnet-3.0"

// averitecScore is the share of claims whose label is right and whose AVeriTeC-QA is above a threshold.
func averitecScore() Definition {
	return Definition{
		Name: "AVeriTeC", Kind: Label, Help: "share of claims with the right label and an AVeriTeC-QA above 0.25",
		Variants: []Variant{{Name: "threshold", Help: "another threshold, in hundredths", Default: 25}},
		Build: func(r Request) (Metric, error) {
			threshold := float64(r.Variants["threshold"]) / 100
			if threshold >= 1 {
				return Metric{}, errors.New("the threshold is in hundredths, and must be below 100")
			}
			score := func(c Case) float64 {
				if c.Prediction.Label == c.Gold.Label && matchAnswers(c) > threshold {
					return 1
				}
				return 0
			}
			signature := fmt.Sprintf("above:%g|%s", threshold, averitecSignature)
			return Metric{Signature: signature, Score: score, Caveat: lacksQuestions, ReadsEvidence: true}, nil
		},
	}
}

// averitecEvidence defines a measure of the questions alone, which a failed label does not touch.
func averitecEvidence(name, help string, score func(Case) float64) Definition {
	return Definition{Name: name, Help: help, Kind: Label, Build: func(Request) (Metric, error) {
		return Metric{Signature: averitecSignature, Score: score, Caveat: lacksQuestions, ReadsEvidence: true, ignoresLabel: true}, nil
	}}
}

func lacksQuestions(c Case) string {
	switch {
	case len(c.Gold.Questions) == 0:
		return "the gold has no questions, so no evidence can count as right"
	case !c.Failed && len(c.Prediction.Questions) == 0:
		return "the verdict comes with no evidence"
	}
	return ""
}

func countedQuestions(c Case) []answers.Question {
	return c.Prediction.Questions[:min(len(c.Prediction.Questions), MostQuestions)]
}

// matchQuestions is AVeriTeC-Q.
func matchQuestions(c Case) float64 {
	var predicted, gold []string
	for _, q := range countedQuestions(c) {
		predicted = append(predicted, q.Question)
	}
	for _, q := range c.Gold.Questions {
		gold = append(gold, q.Question)
	}
	return matchedMETEOR(predicted, gold)
}

// matchAnswers is AVeriTeC-QA. A gold question counts once for each of its answers.
func matchAnswers(c Case) float64 {
	var predicted, gold []string
	for _, q := range countedQuestions(c) {
		predicted = append(predicted, q.Question+" "+q.Answer)
	}
	for _, q := range c.Gold.Questions {
		for _, pair := range q.Pairs() {
			gold = append(gold, pair.Question+" "+pair.Answer)
		}
	}
	return matchedMETEOR(predicted, gold)
}

// matchedMETEOR pairs the texts one to one so that the sum of their METEOR is highest, and divides by the number of gold texts.
func matchedMETEOR(predicted, gold []string) float64 {
	tokens := make([][]string, len(predicted))
	for j, text := range predicted {
		tokens[j] = words.NLTK39(text)
	}
	scores := make([][]float64, len(gold))
	for i, text := range gold {
		reference := words.NLTK39(text)
		for _, prediction := range tokens {
			scores[i] = append(scores[i], meteorScore(slices.Clone(prediction), slices.Clone(reference))) // which stems in place
		}
	}
	return ratio(bestMatching(scores, len(predicted)), float64(len(gold)))
}

// bestMatching returns the highest sum of scores that takes each row and each column at most once.
// There are at most MostQuestions columns, so it can keep the best sum for every set of them.
func bestMatching(scores [][]float64, columns int) float64 {
	best := make([]float64, 1<<columns)
	for _, row := range scores {
		for set := len(best) - 1; set > 0; set-- { // downwards, so that the smaller sets are still without this row
			for j, score := range row {
				if set&(1<<j) != 0 {
					best[set] = max(best[set], best[set&^(1<<j)]+score)
				}
			}
		}
	}
	return best[len(best)-1]
}
