package metrics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
)

// A sciFactLevel is one of the four measures of SciFact (Wadden et al., 2020).
type sciFactLevel struct {
	Variant
	sentences bool // it counts sentences, and not abstracts
	labelled  bool // the abstract's label must be right

	// right counts what is right in a prediction for one of the gold abstracts.
	right func(predicted []int, rationales [][]int) int
}

func sciFactLevels() []sciFactLevel {
	always := func([]int, [][]int) int { return 1 }
	return []sciFactLevel{
		{Variant{Name: "abstract-label", Help: "abstracts with the gold label"}, false, true, always},
		{Variant{Name: "abstract-rationale", Help: "those whose first 3 sentences also hold a whole rationale"}, false, true, rationalized},
		{Variant{Name: "sentence", Help: "sentences of rationales that are wholly predicted"}, true, false, rationaleSentences},
		{Variant{Name: "sentence-label", Help: "those whose abstract also has the gold label"}, true, true, rationaleSentences},
	}
}

// sciFact is the F1, precision or recall of one level, from counts summed over all claims.
func sciFact() Definition {
	d := Definition{Name: "SciFact", Kind: Label, Help: "F1 of the verdicts on abstracts, at the level that a variant names"}
	for _, level := range sciFactLevels() {
		d.Variants = append(d.Variants, level.Variant)
	}
	d.Variants = append(d.Variants, Variant{Name: "P", Help: "precision in place of F1"}, Variant{Name: "R", Help: "recall in place of F1"})
	d.Build = func(r Request) (Metric, error) {
		named := slices.DeleteFunc(sciFactLevels(), func(level sciFactLevel) bool { return !r.Has(level.Name) })
		name, measure := "F1", confusion.f1
		switch {
		case len(named) != 1:
			return Metric{}, errors.New("name one level: SciFact:abstract-label, :abstract-rationale, :sentence or :sentence-label")
		case r.Has("P") && r.Has("R"):
			return Metric{}, errors.New("choose one of P and R, or neither for F1")
		case r.Has("P"):
			name, measure = "P", confusion.precision
		case r.Has("R"):
			name, measure = "R", confusion.recall
		}
		pool := &Pool{
			Width: confusionWidth, Count: named[0].count, caution: fewRight,
			Value:     func(sums []float64) float64 { return measure(sums) },
			ItemScore: func(counts []float64) float64 { return -counts[falsePositives] - counts[falseNegatives] },
		}
		signature := "level:" + named[0].Name + "|measure:" + name + "|undefined:0|failed:one-false-positive"
		return Metric{Signature: signature, Pool: pool, Caveat: named[0].caveat, ReadsEvidence: true}, nil
	}
	return d
}

// count counts a failure as one wrong prediction. To name no abstract is an
// answer here, and for many claims the right one, so a failure must not pass for it.
func (l sciFactLevel) count(c Case, counts []float64) {
	var gold, predicted, right int
	for _, document := range c.Gold.Documents {
		gold += l.size(slices.Concat(document.Rationales...))
	}
	for _, verdict := range c.Prediction.Documents {
		predicted += l.size(verdict.Sentences)
		i := slices.IndexFunc(c.Gold.Documents, func(d answers.GoldDocument) bool { return d.ID == verdict.ID })
		if i >= 0 && (!l.labelled || verdict.Label == c.Gold.Documents[i].Label) {
			right += l.right(verdict.Sentences, c.Gold.Documents[i].Rationales)
		}
	}
	if c.Failed && len(c.Prediction.Documents) == 0 {
		predicted = 1
	}
	counts[truePositives], counts[falsePositives], counts[falseNegatives] = float64(right), float64(predicted-right), float64(gold-right)
}

// size is how much an abstract with these sentences counts.
func (l sciFactLevel) size(sentences []int) int {
	if l.sentences {
		return len(sentences)
	}
	return 1
}

func (l sciFactLevel) caveat(c Case) string {
	switch {
	case needsEvidence(c.Gold.Label) && len(c.Gold.Documents) == 0:
		return "the gold has no verdicts on abstracts, so nothing can count as right"
	case !c.Failed && needsEvidence(c.Prediction.Label) && len(c.Prediction.Documents) == 0:
		return "the verdict takes a side but names no abstract"
	}
	return ""
}

// rationalized reads the first three sentences, or more if even the shortest rationale is longer.
func rationalized(predicted []int, rationales [][]int) int {
	shortest := len(predicted)
	for _, rationale := range rationales {
		shortest = min(shortest, len(rationale))
	}
	if holdsAnyWhole(predicted[:min(len(predicted), max(3, shortest))], rationales) {
		return 1
	}
	return 0
}

func rationaleSentences(predicted []int, rationales [][]int) int {
	right := map[int]bool{}
	for _, rationale := range rationales {
		if holdsWhole(predicted, rationale) {
			for _, sentence := range rationale {
				right[sentence] = true
			}
		}
	}
	return len(right)
}

// fewRight is rareOutcome in the words of this metric.
func fewRight(sums []float64) string {
	if sums[truePositives] < fewOutcomes {
		return fmt.Sprintf("fewer than %d abstracts or sentences are right", fewOutcomes)
	}
	return rareOutcome(sums)
}
