package metrics

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/answers"
)

// These are the measures of FEVER (Thorne, Vlachos, Christodoulopoulos and Mittal, 2018), as its
// scorer computes them. The evidence is the ranking, of which only the first five sentences count.
const (
	feverDepth     = 5
	feverSignature = "first:5"
)

// feverScore is the share of claims whose label is right and, unless that
// is NOT ENOUGH INFO, one of whose evidence groups is wholly predicted.
func feverScore() Definition {
	const help = "share of claims with the right label and a whole group of gold evidence in the first 5 sentences"
	score := func(c Case) float64 {
		if needsEvidence(c.Gold.Label) {
			return accuracy(c) * evidenceRecall(c)
		}
		return accuracy(c)
	}
	return Definition{Name: "FEVER", Help: help, Kind: Label, Build: func(Request) (Metric, error) {
		caveat := func(c Case) string { return cmp.Or(lacksEvidence(c), missedByAccents(c)) }
		return Metric{Signature: feverSignature, Score: score, Caveat: caveat, ReadsEvidence: true}, nil
	}}
}

// feverEvidence defines a measure of the evidence alone, over the claims that need some.
func feverEvidence(name, help string, m Metric) Definition {
	m.Signature = feverSignature
	m.Covers = func(gold answers.Gold) bool { return needsEvidence(gold.Label) && len(evidenceGroups(gold)) > 0 }
	return Definition{Name: name, Help: help, Kind: Ranking, Build: func(Request) (Metric, error) { return m, nil }}
}

func feverPrecision() Definition {
	const help = "FEVER's mean share of the first 5 sentences that are gold evidence; 1 for a claim that is given none"
	return feverEvidence("evidence-P", help, Metric{Score: evidencePrecision, Caveat: preciseByDefault})
}

func feverRecall() Definition {
	const help = "FEVER's share of claims with a whole group of gold evidence in the first 5 sentences"
	return feverEvidence("evidence-R", help, Metric{Score: evidenceRecall, Caveat: missedByAccents})
}

func feverF1() Definition {
	const precisions, recalls, claims, width = 0, 1, 2, 3
	f1 := func(sums []float64) float64 {
		p, r := ratio(sums[precisions], sums[claims]), ratio(sums[recalls], sums[claims])
		return ratio(2*p*r, p+r)
	}
	count := func(c Case, counts []float64) {
		counts[precisions], counts[recalls], counts[claims] = evidencePrecision(c), evidenceRecall(c), 1
	}
	caution := func(sums []float64) string {
		if sums[recalls] < fewOutcomes {
			return fmt.Sprintf("fewer than %d claims have their evidence", fewOutcomes)
		}
		return ""
	}
	pool := &Pool{Width: width, Count: count, Value: f1, ItemScore: f1, caution: caution}
	return feverEvidence("evidence-F1", "harmonic mean of evidence-P and evidence-R", Metric{Pool: pool})
}

// evidenceGroups returns the gold's groups. In a dataset without any, each relevant document is a group.
func evidenceGroups(gold answers.Gold) [][]string {
	groups := gold.EvidenceGroups
	if len(groups) == 0 {
		for id, grade := range gold.Relevance {
			if grade > 0 {
				groups = append(groups, []string{id})
			}
		}
	}
	return groups
}

func predictedSentences(c Case) (ids []string) {
	for _, hit := range Submitted(c.Prediction.Ranking, feverDepth) {
		ids = append(ids, hit.ID)
	}
	return ids
}

// evidencePrecision is 1 for a system that chose to give no evidence, but 0 for one that failed to.
func evidencePrecision(c Case) float64 {
	predicted := predictedSentences(c)
	if len(predicted) == 0 && !c.Failed {
		return 1
	}
	gold, right := slices.Concat(evidenceGroups(c.Gold)...), 0.0
	for _, id := range predicted {
		if slices.Contains(gold, id) {
			right++
		}
	}
	return ratio(right, float64(len(predicted)))
}

func preciseByDefault(c Case) string {
	if len(c.Prediction.Ranking) == 0 && !c.Failed {
		return "no evidence is given, which FEVER's scorer counts as a precision of 1"
	}
	return ""
}

func missedByAccents(c Case) string {
	for _, id := range predictedSentences(c) {
		if c.Gold.Relevance[id] == 0 && c.Gold.Relevance[norm.NFD.String(id)] > 0 {
			return "a gold page is named in Unicode's form NFC, which FEVER's scorer counts as wrong: write titles in NFD"
		}
	}
	return ""
}

func evidenceRecall(c Case) float64 {
	if holdsAnyWhole(predictedSentences(c), evidenceGroups(c.Gold)) {
		return 1
	}
	return 0
}

// holdsAnyWhole reports whether all the members of some group were predicted.
func holdsAnyWhole[T comparable](predicted []T, groups [][]T) bool {
	return slices.ContainsFunc(groups, func(group []T) bool { return holdsWhole(predicted, group) })
}

func holdsWhole[T comparable](predicted, group []T) bool {
	return !slices.ContainsFunc(group, func(member T) bool { return !slices.Contains(predicted, member) })
}
