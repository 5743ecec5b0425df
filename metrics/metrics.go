// Package metrics turns predictions and gold into numbers with intervals.
// It reads and writes no files.
//
// The denominator is the gold set: a failed item scores zero and stays in it.
package metrics

import "github.com/claimgrid/claimgrid/answers"

// A Case is one item to score.
type Case struct {
	Gold       answers.Gold
	Prediction answers.Prediction
	Failed     bool // the system gave no usable prediction
}

// A Kind is the part of a prediction that a metric reads.
type Kind string

// The kinds of metric.
const (
	Ranking Kind = "ranking"
	Text    Kind = "text"
	Label   Kind = "label"
)

// An Estimate is a metric's value over a set of items, on a scale of 0 to 1.
type Estimate struct {
	Value     float64    `json:"value"`
	N         int        `json:"n"`    // the denominator
	CI95      [2]float64 `json:"ci95"` // percentile bootstrap over items
	Signature string     `json:"signature"`

	// Ties is the lowest and the highest value that another order of equally
	// scored documents would give. It is nil when the order makes no difference.
	Ties *[2]float64 `json:"ties,omitempty"`
}
