package metrics

import (
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
)

// A Sheet holds one system's statistics for each item and metric. Summaries
// are computed from it in item order, whatever the order of scoring.
type Sheet struct {
	columns  []column
	ranks    bool               // some metric reads rankings
	outcomes []retrievalOutcome // by item

	hasProbabilities []bool // by item

	counted []int // the items that count, in order; nil for all
}

// A retrievalOutcome says whether an item's ranking holds any judged document.
type retrievalOutcome uint8

const (
	unjudged retrievalOutcome = iota
	nothingRetrieved
	nothingJudgedRetrieved
	judgedRetrieved
)

// A column is one metric's part of a sheet. Its slices are indexed by item.
type column struct {
	Metric
	itemScores []float64 // for a mean
	itemRows   []row     // for a pool
	right      []bool    // for a pool of labels: the item has the gold label
	covered    []bool
	hidden     []bool // in the metric's blind spot
	caveats    []string
	ties       [][2]float64 // for built-in ranking metrics
}

// NewSheet returns an empty sheet for items numbered from 0.
func NewSheet(metrics []Metric, items int) *Sheet {
	s := &Sheet{outcomes: make([]retrievalOutcome, items), hasProbabilities: make([]bool, items)}
	for _, m := range metrics {
		c := column{Metric: m, covered: make([]bool, items), caveats: make([]string, items)}
		if m.Pool != nil {
			c.itemRows, c.right = make([]row, items), make([]bool, items)
		} else {
			c.itemScores = make([]float64, items)
		}
		if m.blindSpot != nil {
			c.hidden = make([]bool, items)
		}
		if m.ranked != nil {
			c.ties = make([][2]float64, items)
		}
		s.columns = append(s.columns, c)
		s.ranks = s.ranks || m.Kind == Ranking
	}
	return s
}

// Score enters item i, and returns its scores on those metrics that are means
// over items and that cover it. Calls for distinct items may be concurrent.
func (s *Sheet) Score(i int, c Case) map[string]float64 {
	var actual, worst, best judgedRanking
	var tied bool
	if s.ranks && len(c.Gold.Relevance) > 0 {
		actual = judge(c.Prediction.Ranking, c.Gold.Relevance)
		worst, best, tied = actual.extremes(c.Prediction.Ranking)
		if !c.Lost(Ranking) { // a failure says nothing about ids
			s.outcomes[i] = outcomeOf(c.Prediction.Ranking, actual)
		}
	}
	s.hasProbabilities[i] = len(c.Prediction.Probabilities) > 0
	scores := make(map[string]float64, len(s.columns))
	for k := range s.columns {
		col := &s.columns[k]
		col.covered[i] = col.Includes(c.Gold)
		if !col.covered[i] {
			continue
		}
		var score float64
		var counts row
		switch {
		case col.Pool != nil:
			counts = col.Pool.rowOf(c)
		case col.ranked != nil:
			score = col.ranked(actual)
			col.ties[i] = [2]float64{score, score}
			if tied {
				col.ties[i] = [2]float64{col.ranked(worst), col.ranked(best)}
			}
		case col.ignoresLabel || !c.Lost(col.Kind):
			score = col.Score(c)
		}
		col.enter(i, c, score, counts)
		if col.Pool == nil {
			scores[col.Name] = col.itemScores[i]
		}
	}
	return scores
}

// Subset returns a view of the sheet in which only some items count. They must be in order.
// Its summary takes time by their number, and views may be summarized at the same time.
func (s *Sheet) Subset(items []int) *Sheet {
	subset := *s
	subset.counted = append([]int{}, items...)
	return &subset
}

// items returns those that count.
func (s *Sheet) items() []int {
	if s.counted != nil {
		return s.counted
	}
	all := make([]int, len(s.outcomes))
	for i := range all {
		all[i] = i
	}
	return all
}

func outcomeOf(ranking []answers.Hit, j judgedRanking) retrievalOutcome {
	switch {
	case len(j.found) > 0:
		return judgedRetrieved
	case len(ranking) > 0:
		return nothingJudgedRetrieved
	}
	return nothingRetrieved
}

// enter keeps item i's score or counts with its caveat. What is not a number stays out of the sums.
func (c *column) enter(i int, item Case, score float64, counts row) {
	if c.Caveat != nil {
		c.caveats[i] = c.Caveat(item)
	}
	if c.blindSpot != nil {
		c.hidden[i] = c.blindSpot.hidesGold(item.Gold)
	}
	if notFinite(score) || slices.ContainsFunc(counts, func(n count) bool { return notFinite(n.value) }) {
		score, counts, c.caveats[i] = 0, nil, "the score is not a finite number, and counts as 0"
	}
	if c.Pool != nil {
		c.itemRows[i], c.right[i] = counts, item.Prediction.Label == item.Gold.Label
	} else {
		c.itemScores[i] = score
	}
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
