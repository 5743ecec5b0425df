package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
)

// wellFormed returns a prediction in the form that metrics and files rely on,
// whoever wrote the method. A part that can't be given that form is left out,
// and the error says why.
func wellFormed(p answers.Prediction, labels []string) (answers.Prediction, error) {
	var labelErr, textErr, rankingErr error
	if p.Label != "" && len(labels) > 0 && !slices.Contains(labels, p.Label) {
		labelErr = models.Failf(models.Unreadable, "%q is not one of the labels %s", p.Label, strings.Join(labels, ", "))
		p.Label = ""
	}
	if strings.TrimSpace(p.Text) != "" && records.IsNoValue(p.Text) { // a submitted file could not hold it as an answer
		textErr = models.Failf(models.Unreadable, "the text %q stands for a missing value", p.Text)
		p.Text = ""
	}
	p.Text = strings.ToValidUTF8(p.Text, "\uFFFD")
	p.Ranking, rankingErr = wellFormedRanking(p.Ranking)
	documentsErr := checkVerdicts(p.Documents, labels)
	if documentsErr != nil {
		p.Documents = nil
	}
	probabilitiesErr := checkProbabilities(p.Probabilities, labels)
	if probabilitiesErr != nil {
		p.Probabilities = nil
	}
	return p, cmp.Or(labelErr, textErr, rankingErr, documentsErr, probabilitiesErr)
}

// checkProbabilities allows further labels, since a classifier may have learnt one that the scored split lacks.
func checkProbabilities(probabilities map[string]float64, labels []string) error {
	if len(probabilities) == 0 {
		return nil
	}
	isNamed := func(label string) bool { _, named := probabilities[label]; return named }
	if len(labels) > 0 && !slices.ContainsFunc(labels, isNamed) {
		return models.Failf(models.Unreadable, "the probabilities are of none of the labels %s", strings.Join(labels, ", "))
	}
	if err := metrics.CheckProbabilities(probabilities); err != nil {
		return models.Failf(models.Unreadable, "%v", err)
	}
	return nil
}

func checkVerdicts(verdicts []answers.DocumentVerdict, labels []string) error {
	seen := map[string]bool{}
	for _, d := range verdicts {
		sentences := slices.Compact(slices.Sorted(slices.Values(d.Sentences)))
		switch {
		case d.ID == "":
			return models.Failf(models.Unreadable, "a verdict on a document has no id")
		case seen[d.ID]:
			return models.Failf(models.Unreadable, "the document %q has two verdicts", d.ID)
		case !slices.Contains(labels, d.Label):
			return models.Failf(models.Unreadable, "the document %q has the label %q, which is not one of %s",
				d.ID, d.Label, strings.Join(labels, ", "))
		case len(sentences) < len(d.Sentences) || len(sentences) > 0 && sentences[0] < 0:
			return models.Failf(models.Unreadable, "the sentences of the document %q must be distinct numbers from 0", d.ID)
		}
		seen[d.ID] = true
	}
	return nil
}

func wellFormedRanking(ranking []answers.Hit) ([]answers.Hit, error) {
	if len(ranking) == 0 {
		return ranking, nil
	}
	repeated := answers.FirstRepeated(ranking)
	ordered := true
	for i, hit := range ranking {
		if i == repeated {
			return nil, fmt.Errorf("the ranking has document %q twice", hit.ID)
		}
		if hit.ID == "" || math.IsNaN(hit.Score) || math.IsInf(hit.Score, 0) {
			return nil, errors.New("the ranking has a document without an id or a finite score")
		}
		if i > 0 && hit.Score >= ranking[i-1].Score && answers.Compare(hit, ranking[i-1]) < 0 {
			ordered = false
		}
	}
	if !ordered {
		ranking = slices.SortedFunc(slices.Values(ranking), answers.Compare)
	}
	return ranking, nil
}
