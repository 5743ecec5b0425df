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

	// Premises are the statements that a verdict or a justification rests on.
	Premises []Premise `json:"premises,omitempty"`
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
}
