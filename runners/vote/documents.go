package vote

import (
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
)

// countDocuments is count for verdicts on documents. Each document is voted on, and the
// claim's label follows from those that win a side, as it does in a submitted file.
func countDocuments(ballots []answers.Prediction, depth int) answers.Prediction {
	var ids []string
	for _, ballot := range ballots {
		for _, document := range ballot.Documents {
			ids = lists.AppendNew(ids, document.ID)
		}
	}
	var documents []answers.DocumentVerdict
	for _, id := range ids {
		if verdict := verdictOn(id, ballots); verdict.Label != datasets.NoSide {
			documents = append(documents, verdict)
		}
	}
	label := ""
	if votesOf(ballots) != nil {
		label = datasets.ClaimLabel(documents)
	}
	winner := elect(ballots, label, depth)
	winner.Documents = documents
	return winner
}

// verdictOn returns a document's most frequent label, with the sentences of the ballots that give it, the commonest
// first. To leave the document out is a vote for neither side, unless the ballot has failed and so lacks a label.
func verdictOn(id string, ballots []answers.Prediction) answers.DocumentVerdict {
	var votes []string
	sentences := map[string][]int{} // by label
	for _, ballot := range ballots {
		i := slices.IndexFunc(ballot.Documents, func(d answers.DocumentVerdict) bool { return d.ID == id })
		if i >= 0 {
			own := ballot.Documents[i]
			votes, sentences[own.Label] = append(votes, own.Label), append(sentences[own.Label], own.Sentences...)
		} else if ballot.Label != "" {
			votes = append(votes, datasets.NoSide)
		}
	}
	verdict, counts := answers.DocumentVerdict{ID: id, Label: labels.Majority(votes)}, map[int]int{}
	for _, n := range sentences[verdict.Label] {
		verdict.Sentences = lists.AppendNew(verdict.Sentences, n)
		counts[n]++
	}
	slices.SortStableFunc(verdict.Sentences, func(a, b int) int { return counts[b] - counts[a] })
	return verdict
}
