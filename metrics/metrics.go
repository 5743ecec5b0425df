// Package metrics turns predictions and gold into numbers with intervals.
// It reads and writes no files.
//
// The denominator is the gold set: a failed item stays in it, and scores zero
// on the part of its answer that failed.
//
// [Parse] turns names into metrics, a [Sheet] scores the items, and its
// Summarize method gives the values. [Mean] defines a metric of your own.
// A [Test] compares two systems on the same items, [Holm] corrects for many
// tests, and [Choose] estimates how optimistic the score of the best system is.
package metrics

import "github.com/claimgrid/claimgrid/answers"

// A Case is one item to score.
type Case struct {
	Gold       answers.Gold
	Prediction answers.Prediction

	// Failed says that the answer failed, in whole or in part. Prediction then
	// holds the parts that are usable, and only the others score zero.
	Failed bool

	// Checks holds, by name, the scores that models gave the prediction.
	Checks map[string]float64
}

// Lost reports whether a failure took the part of the prediction that a metric reads.
func (c Case) Lost(part Kind) bool {
	switch {
	case !c.Failed:
		return false
	case part == Ranking:
		return len(c.Prediction.Ranking) == 0
	case part == Text:
		return c.Prediction.Text == ""
	case part == Label:
		return c.Prediction.Label == ""
	}
	return true
}

// A Kind is the part of a prediction that a metric reads.
type Kind string

// The kinds of metric.
const (
	Ranking Kind = "ranking"
	Text    Kind = "text"
	Label   Kind = "label"
)

// A Metric is ready to score items. It has either Score or Pool, and its
// functions are called concurrently.
type Metric struct {
	Name      string // the canonical spelling, variants included; set by Parse
	Kind      Kind   // set by Parse
	Signature string // all that decides the value, as in "METEOR|tok:nltk-3.9.1|…"

	// Score gives an item's score, for a metric that is a mean over items.
	// It is not called if the part that it reads failed, which scores zero.
	Score func(Case) float64

	// Pool defines a metric that is not a mean over items.
	Pool *Pool

	// Covers, if set, says whether an item is in the denominator. It sees
	// only the gold, so that all systems are scored on the same items.
	// Ranking metrics never cover an item without judgments.
	Covers func(answers.Gold) bool

	// Caveat, if set, returns a reason to distrust an item's score, or "".
	// Items with the same reason are counted into one warning.
	Caveat func(Case) string

	// ReadsProbabilities marks a metric that scores a prediction's probabilities, and not its label.
	// It is left out for a system that gives no item any.
	ReadsProbabilities bool

	// ReadsEvidence marks a metric of labels that also scores their evidence.
	ReadsEvidence bool

	// blindSpot, if set, recognises the references whose words the metric cannot see.
	blindSpot *blindSpot

	// A sheet calls ranked in place of Score, so that it looks up a ranking's
	// judgments once for all metrics.
	ranked func(judgedRanking) float64

	// ignoresLabel is set for a measure of a verdict's evidence, which is scored even if the label failed.
	ignoresLabel bool

	shortDepth int         // Options.Ranked, if that is less than the metric's cutoff
	idsAgree   func() bool // Options.IDsAgree
}

// Includes reports whether an item with this gold is in the metric's denominator.
func (m *Metric) Includes(gold answers.Gold) bool {
	switch {
	case m.Kind == Ranking && len(gold.Relevance) == 0, m.Kind == Label && gold.Label == "":
		return false
	case m.Covers != nil:
		return m.Covers(gold)
	}
	return true
}

// A Pool is a metric computed from counts summed over items, such as macro-F1.
// The bootstrap recomputes it as a whole from the counts of each resample.
type Pool struct {
	Width int // the number of counts

	// Count fills in an item's counts, which start at zero. A part of the
	// prediction that failed is empty.
	Count func(c Case, counts []float64)

	// Value gives the metric from the sums of the items' counts.
	Value func(sums []float64) float64

	// Caveat, if set, returns a reason to distrust the value, or "".
	Caveat func(sums []float64) string

	// ItemScore, if set, says from one item's counts how well that item went; higher is better. It decides
	// the wins, ties and losses of a comparison. Without it a label metric goes by whether the item has the
	// right label, and any other metric has no such counts, since Value may mean nothing on one item.
	ItemScore func(counts []float64) float64

	// These three, if set, are shortcuts that take no longer when the pool is wider. The first two are called in
	// place of Count and ItemScore. The third gives the value of all items minus the value without one of them.
	row          func(Case) row
	rowScore     func(row) float64
	contribution func(sums []float64, item row) float64

	// contributions, if set, stands for contribution: it gives that of one item in each count. They must add up.
	contributions func(sums []float64) []float64

	// rank, if set, is for a metric whose counts depend on the other items. It turns what row
	// gave for the items of a sample into their counts, and gives the Width.
	rank func(rows []row) (counts []row, width int)

	// merge, if set, shortens the randomization test. Given the sums of two systems, it says how to make
	// fewer counts from which Value gives the same bits, however the systems swap their answers.
	merge func(a, b []float64) merger

	// caution, if set, says which count is too low for a bootstrap, or returns "".
	caution func(sums []float64) string
}

// ratio is a/b, or zero when there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// An Estimate is a metric's value over a set of items, on a scale of 0 to 1.
type Estimate struct {
	Value     float64    `json:"value"`
	N         int        `json:"n"`    // the denominator
	CI95      [2]float64 `json:"ci95"` // percentile bootstrap over items
	Signature string     `json:"signature"`

	// Caution, if set, says why the interval is likely to be too narrow, as in
	// "there are fewer than 50 items".
	Caution string `json:"caution,omitempty"`

	// Blind, if set, says why the value itself says little of these items, as
	// when the metric cannot see their script.
	Blind string `json:"blind,omitempty"`

	// Depth, if set, is the most documents that the system ranked, which is less than the metric's cutoff.
	Depth int `json:"depth,omitempty"`

	// Ties is the lowest and the highest value that another order of equally
	// scored documents would give. It is nil when the order makes no difference.
	Ties *[2]float64 `json:"ties,omitempty"`

	// Under cross-validation Value pools the items of all folds. Folds holds
	// each fold's own value, and SD their sample standard deviation.
	Folds []float64 `json:"folds,omitempty"`
	SD    *float64  `json:"sd,omitempty"`
}
