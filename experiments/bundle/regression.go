package bundle

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/results"
)

// A logistic regression is fitted again, and not read from replies. Its settings decide the optimum,
// but not the point near it at which an optimiser stops, which may differ between versions of claimgrid.
const regressionTolerance = 1e-3

var (
	// fromProbabilities are the fields that change with the last digits of a cell's probabilities.
	fromProbabilities = patterns("cell/metrics", "cell/slices", "cell/tuned", "item/prediction/threshold/value", "item/notes/*/text")
	answersDigest     = patterns("cell/answers")
)

// A refit excuses the last digits of a cell that has a logistic regression. Labels must still be the same.
type refit struct {
	possible bool // the cell has a regression
	seen     bool // some probability has differed, without which all else must agree as usual
}

func refitOf(cell results.Cell) refit {
	for key := range cell.Params {
		if system, found := strings.CutSuffix(key, "class_weight"); found && cell.Params[system+"c"] != nil {
			return refit{possible: true}
		}
	}
	return refit{}
}

func (r *refit) excuses(d difference) bool {
	switch {
	case !r.possible:
		return false
	case probabilities.has(d.field) && isNear(d.stored, d.replayed):
		r.seen = r.seen || d.stored != d.replayed
		return true
	case d.field[0] == cellRecord && !r.seen:
		return false
	}
	return answersDigest.has(d.field) || fromProbabilities.has(d.field) && isNear(d.stored, d.replayed)
}

// isNear compares two numbers, or two texts word by word.
func isNear(stored, replayed any) bool {
	switch stored := stored.(type) {
	case float64:
		number, ok := replayed.(float64)
		return ok && math.Abs(stored-number) <= regressionTolerance
	case string:
		text, ok := replayed.(string)
		return ok && slices.EqualFunc(strings.Fields(stored), strings.Fields(text), func(a, b string) bool {
			x, errA := strconv.ParseFloat(a, 64)
			y, errB := strconv.ParseFloat(b, 64)
			return a == b || errA == nil && errB == nil && isNear(x, y)
		})
	}
	return false
}
