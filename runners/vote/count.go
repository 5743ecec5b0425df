package vote

import (
	"cmp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
)

// count returns the most typical ballot of those with the winning label, with
// the rankings of all fused. A label's probability is its share of the votes.
func count(ballots []answers.Prediction, depth int) answers.Prediction {
	return elect(ballots, labels.Majority(votesOf(ballots)), depth)
}

func votesOf(ballots []answers.Prediction) (votes []string) {
	for _, ballot := range ballots {
		if ballot.Label != "" { // a justification may come without a verdict
			votes = append(votes, ballot.Label)
		}
	}
	return votes
}

// elect is count for a label that is decided already, and that perhaps no ballot has.
func elect(ballots []answers.Prediction, label string, depth int) answers.Prediction {
	winner := answers.Prediction{Label: label}
	agreeing := slices.DeleteFunc(slices.Clone(ballots), func(ballot answers.Prediction) bool { return ballot.Label != label })
	if len(agreeing) > 0 {
		winner = mostTypical(agreeing)
	}
	winner.Ranking = fuse(ballots, depth)
	winner.Threshold = nil // that was one voter's
	winner.Probabilities = labels.Shares(votesOf(ballots))
	return winner
}

// fuse merges the ballots' rankings by reciprocal rank. The result is as long as
// the longest of them, or as limit if that is less and not 0.
func fuse(ballots []answers.Prediction, limit int) []answers.Hit {
	rankings, depth := make([][]answers.Hit, len(ballots)), 0
	for i, ballot := range ballots {
		rankings[i] = slices.SortedFunc(slices.Values(ballot.Ranking), answers.Compare)
		depth = max(depth, len(ballot.Ranking))
	}
	if depth == 0 {
		return nil
	}
	hits := retrievers.FuseByReciprocalRank(rankings)
	return hits[:min(depth, len(hits), cmp.Or(limit, depth))]
}

// mostTypical returns the ballot whose text agrees most with the others', by
// the Dice coefficient of their character trigrams, which needs no tokenizer.
// A ballot also agrees with itself, so one with a text beats one without.
func mostTypical(ballots []answers.Prediction) answers.Prediction {
	const rounding = 1e-12
	grams := make([][]int64, len(ballots))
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

// trigrams returns a text's set of them, each with its three characters in one number.
func trigrams(text string) []int64 {
	const bits = 21 // of a character
	runes := []rune(" " + strings.ToLower(text) + " ")
	grams := make([]int64, len(runes)-2)
	for i := range grams {
		grams[i] = int64(runes[i])<<(2*bits) | int64(runes[i+1])<<bits | int64(runes[i+2])
	}
	return wording.Set(grams)
}
