package metrics

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// A Test is a two-sided paired test of whether two systems differ. The zero
// value is the randomization test with 10,000 resamples.
type Test struct {
	// Student chooses the paired t-test. For a pooled metric, which has no
	// scores to subtract, the standard error is the jackknife's.
	Student bool

	Seed, Resamples int // of the randomization test
}

const defaultSwaps = 10_000

// A Difference is by how much one system is better than another on the same items.
type Difference struct {
	Value float64    `json:"value"`
	CI95  [2]float64 `json:"ci95"` // Student's interval, whatever the test
	N     int        `json:"n"`
	P     float64    `json:"p"` // not corrected for the number of comparisons

	*Tally // nil for a pooled metric that cannot tell how well one item went
}

// A Tally counts the items on which the first system did better, as well and worse.
type Tally struct {
	Wins   int `json:"wins"`
	Ties   int `json:"ties"`
	Losses int `json:"losses"`
}

var errUnpaired = errors.New("the samples are empty, or are not of the same items and metric")

// rounding is how far apart two values may be and still count as equal: sums of
// the same numbers in another order differ by less.
const rounding = 1e-12

// Compare returns a minus b. The result depends on nothing but the two samples and the test.
func (t Test) Compare(a, b Sample) (Difference, error) {
	if !a.pairs(b) {
		return Difference{}, errUnpaired
	}
	d := Difference{Value: a.Value() - b.Value(), N: a.Len(), Tally: tally(a, b)}
	d.CI95, d.P = student(d.Value, a, b)
	if !t.Student {
		d.P = randomize(d.Value, a, b, t.Seed, cmp.Or(max(t.Resamples, 0), defaultSwaps))
	}
	return d, nil
}

func tally(a, b Sample) *Tally {
	t := new(Tally)
	for k := range a.strata {
		first, second := a.strata[k].itemScores(), b.strata[k].itemScores()
		if first == nil || second == nil {
			return nil
		}
		for i := range first {
			switch gain := first[i] - second[i]; {
			case gain > rounding:
				t.Wins++
			case gain < -rounding:
				t.Losses++
			default:
				t.Ties++
			}
		}
	}
	return t
}

// student returns the 95% interval of a difference and its p-value by Student's
// t. Strata combine as in Welch's test.
func student(difference float64, a, b Sample) (interval [2]float64, p float64) {
	var variance, spread float64
	for k, first := range a.strata {
		if first.len() < 2 {
			return [2]float64{-1, 1}, 1
		}
		v := jackknife(first, b.strata[k])
		variance += v
		spread += float64(v*v) / float64(first.len()-1)
	}
	standardError := math.Sqrt(variance) / float64(len(a.strata))
	if standardError < rounding {
		if math.Abs(difference) < rounding {
			p = 1
		}
		return [2]float64{difference, difference}, p
	}
	freedom, t := variance*variance/spread, difference/standardError
	x := mathext.InvRegIncBeta(freedom/2, 0.5, 0.05)
	margin := float64(standardError * math.Sqrt(freedom*(1-x)/x))
	return [2]float64{difference - margin, difference + margin}, mathext.RegIncBeta(freedom/2, 0.5, freedom/(freedom+float64(t*t)))
}

// jackknife estimates the variance of a's value minus b's by leaving out one
// item at a time. For a mean it is the variance of the items' differences over n.
func jackknife(a, b stratum) float64 {
	n := a.len()
	values, mean := a.withoutEach(), 0.0
	for i, other := range b.withoutEach() {
		values[i] -= other
		mean += values[i]
	}
	mean /= float64(n)
	squares := 0.0
	for _, v := range values {
		squares += float64((v - mean) * (v - mean))
	}
	return squares * float64(n-1) / float64(n)
}

// Holm corrects p-values for their number (Holm, 1979). If those below a level
// are called significant, the chance of any false call is at most that level.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	corrected, floor := make([]float64, len(p)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, p[i]*float64(len(p)-rank)))
		corrected[i] = floor
	}
	return corrected
}
