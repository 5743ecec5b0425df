// Package answers holds what a system can say about an item and what it should
// have said. Readers, methods and metrics all speak in these types.
package answers

import (
	"cmp"
	"strings"
)

// A Hit is one retrieved document.
type Hit struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
}

// Compare is the one order of hits, which is also trec_eval's: score
// descending, then id descending by bytes.
func Compare(a, b Hit) int {
	if c := cmp.Compare(b.Score, a.Score); c != 0 {
		return c
	}
	return strings.Compare(b.ID, a.ID)
}

// A Prediction is a system's answer for one item. A task fills the fields it
// has use for: a verdict with its evidence has both Label and Ranking.
type Prediction struct {
	Text    string `json:"text,omitempty"`
	Label   string `json:"label,omitempty"`
	Ranking []Hit  `json:"ranking,omitempty"` // sorted by Compare, without repeated ids

	// Probabilities holds a classifier's probability of each label. They sum to 1, and a label that is left out has none.
	Probabilities map[string]float64 `json:"probabilities,omitempty"`

	// Threshold is set if Label was decided by one, and so need not be the likeliest.
	Threshold *Threshold `json:"threshold,omitempty"`

	// Premises are the statements that a verdict or a justification rests on.
	Premises []Premise `json:"premises,omitempty"`

	// Documents are verdicts on single documents, as SciFact asks for them. One that is left out takes neither side.
	Documents []DocumentVerdict `json:"documents,omitempty"`

	// Questions are a verdict's evidence as AVeriTeC asks for it, the best first.
	Questions []Question `json:"questions,omitempty"`
}

// A Threshold gives its label to an item that has at least this probability of it.
type Threshold struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
}

// A DocumentVerdict is the side that one document takes on a claim.
type DocumentVerdict struct {
	ID        string `json:"id"`
	Label     string `json:"label"`
	Sentences []int  `json:"sentences,omitempty"` // those that show it, counted from 0, the best first
}

// A Question is a question about a claim, with its answer. A plain passage is an answer without a question.
type Question struct {
	Question string `json:"question,omitempty"`
	Answer   string `json:"answer,omitempty"`
	URL      string `json:"url,omitempty"` // of the answer's source
}

// A Premise is one statement taken from an item's evidence.
type Premise struct {
	Text     string `json:"text"`
	Relation string `json:"relation"`         // to the claim: a label of the dataset, or a relation such as "attacks"
	Source   string `json:"source,omitempty"` // the id of the passage that it comes from

	// Ungrounded flags a statement that the evidence does not hold.
	Ungrounded bool `json:"ungrounded,omitempty"`
}

// Gold is the right answer for one item.
type Gold struct {
	Text  string `json:"text,omitempty"`
	Label string `json:"label,omitempty"`

	// OtherTexts are further references beside Text. A text scores against the one that suits it best.
	OtherTexts []string `json:"other_texts,omitempty"`

	// Relevance maps a document id to its grade. An item without judgments
	// has an empty map and takes no part in retrieval means.
	Relevance map[string]int `json:"relevance,omitempty"`

	// EvidenceGroups are sets of document ids, each of which settles the claim when it is whole, as in FEVER.
	EvidenceGroups [][]string `json:"evidence_groups,omitempty"`

	// Documents are those that take a side on the claim, as in SciFact.
	Documents []GoldDocument `json:"documents,omitempty"`

	// Questions are those by which the claim was checked, as in AVeriTeC.
	Questions []GoldQuestion `json:"questions,omitempty"`
}

// A GoldDocument is a document that supports or contradicts a claim.
type GoldDocument struct {
	ID    string `json:"id"`
	Label string `json:"label"`

	// Rationales are sets of its sentences, counted from 0, each of which shows the label when it is whole.
	Rationales [][]int `json:"rationales"`
}

// A GoldQuestion is a question with all the answers that were found for it, which may be none.
type GoldQuestion struct {
	Question string   `json:"question"`
	Answers  []string `json:"answers,omitempty"`
}

// Pairs returns the question once with each of its answers, or else once with the words by which AVeriTeC says that it has none.
func (q GoldQuestion) Pairs() []Question {
	if len(q.Answers) == 0 {
		return []Question{{Question: q.Question, Answer: "No answer could be found."}}
	}
	pairs := make([]Question, len(q.Answers))
	for i, answer := range q.Answers {
		pairs[i] = Question{Question: q.Question, Answer: answer}
	}
	return pairs
}
