package endpoint

// A Ranker is a kind of model that learns from Contrast examples.
type Ranker string

// The kinds of Ranker.
const (
	BiEncoder    Ranker = "bi-encoder"    // embeds a query and a document apart
	CrossEncoder Ranker = "cross-encoder" // scores them as a pair
)

// A Contrast is a query with a document that is to be ranked above some others.
// Its texts are as the model is given them in a search, with any prefixes.
type Contrast struct {
	Query     string     `json:"query"`
	Positive  Document   `json:"positive"`
	Negatives []Document `json:"negatives,omitempty"`
}

// A Document is a text of a Contrast.
type Document struct {
	Text string `json:"text"`

	// Group is shared by the copies of a text. No document may serve as a negative
	// of a query if it is in the group of a positive that any example has for that query.
	Group string `json:"group"`
}
