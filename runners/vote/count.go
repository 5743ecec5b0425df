package vote

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
)

// count returns the most typical ballot of those with the winning label, with
// the rankings of all fused.
func count(ballots []answers.Prediction, depth int) answers.Prediction {
	ranking := fuse(ballots, depth)
	var votes []string
	for _, ballot := range ballots {
		if ballot.Label != "" { // a justification may come without a verdict
			votes = append(votes, ballot.Label)
		}
	}
	label := labels.Majority(votes)
	winner := mostTypical(slices.DeleteFunc(ballots, func(ballot answers.Prediction) bool { return ballot.Label != label }))
	winner.Ranking = ranking
	return winner
}

// fuse scores a document by the sum of 1/(60+rank) (Cormack, Clarke and
// Büttcher, 2009), to the depth of the longest ranking, or to limit if that is less and not 0.
func fuse(ballots []answers.Prediction, limit int) []answers.Hit {
	scores, depth := map[string]float64{}, 0
	for _, ballot := range ballots {
		depth = max(depth, len(ballot.Ranking))
		for i, hit := range slices.SortedFunc(slices.Values(ballot.Ranking), answers.Compare) {
			scores[hit.ID] += 1 / float64(61+i)
		}
	}
	var hits []answers.Hit
	for id, score := range scores {
		hits = append(hits, answers.Hit{ID: id, Score: score})
	}
	slices.SortFunc(hits, answers.Compare)
	if limit > 0 {
		depth = min(depth, limit)
	}
	return hits[:depth]
}

// mostTypical returns the ballot whose text agrees most with the others', by
// the Dice coefficient of their character trigrams, which needs no tokenizer.
func mostTypical(ballots []answers.Prediction) answers.Prediction {
	const rounding = 1e-12
	grams := make([]map[string]bool, len(ballots))
	for i, ballot := range ballots {
		grams[i] = trigrams(ballot.Text)
	}
	best, most := 0, 0.0
	for i := range ballots {
		agreement := 0.0
		for j := range ballots {
			agreement += wording.Dice(grams[i], grams[j])
		}
		if agreement > most+rounding {
			best, most = i, agreement
		}
	}
	return ballots[best]
}

func trigrams(text string) map[string]bool {
	grams, runes := map[string]bool{}, []rune(" "+strings.ToLower(text)+" ")
	for i := range len(runes) - 2 {
		grams[string(runes[i:i+3])] = true
	}
	return grams
}
