package endpoint

// A Graph is the part of a knowledge graph that a classifier reads with a pair of texts.
type Graph struct {
	Nodes []Node `json:"nodes,omitempty"`
	Edges []Edge `json:"edges,omitempty"`
}

// A Node is an entity, which the model knows by its name alone.
type Node struct {
	Name   string `json:"name"`
	First  bool   `json:"first"` // the pair's first text mentions it
	Second bool   `json:"second"`
}

// An Edge is a triple, whose ends are places in Graph.Nodes.
type Edge struct {
	Head     int    `json:"head"`
	Relation string `json:"relation"` // its name
	Tail     int    `json:"tail"`
}

const (
	// PassageSlot marks the place in an example's prompt that takes the chosen
	// candidates: one a line, with each run of white space as one space.
	PassageSlot = "\ufffc"

	// RetrieverFolder is where a jointly trained retriever lies in its chat model's folder.
	RetrieverFolder = "retriever"
)

// A Joint says how a retriever is trained with a chat model. At each step it
// ranks an example's candidates, and the chat model reads the first K.
type Joint struct {
	K              int     `json:"k"`
	Rate           float64 `json:"rate"`        // the retriever's learning rate
	Temperature    float64 `json:"temperature"` // divides cosines before their softmax
	DocumentPrefix string  `json:"document_prefix"`

	// The weights of the retriever's losses. Zero turns one off.
	Generator float64 `json:"generator"`
	Article   float64 `json:"article"`
	Attack    float64 `json:"attack"`

	CauchyScale float64 `json:"cauchy_scale"` // of the attack loss
}

// A Retrieval is what the retriever of a joint training chooses from for one example.
type Retrieval struct {
	Query         string      `json:"query"` // with its prefix
	Candidates    []Candidate `json:"candidates"`
	HasArticle    bool        `json:"has_article"`   // without one, no similarity counts
	Attackability float64     `json:"attackability"` // of the example's reply
}

// A Candidate is a passage with the traits that the losses weigh.
type Candidate struct {
	Text          string  `json:"text"`
	Similarity    float64 `json:"similarity"` // to the article
	Attackability float64 `json:"attackability"`
}
