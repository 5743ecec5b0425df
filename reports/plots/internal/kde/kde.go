// Package kde estimates the density of scores that lie between 0 and 1.
package kde

import (
	"math"
	"slices"
)

// Steps is the number of equal steps from 0 to 1 at which a density is given.
const Steps = 100

// The bounds on the bandwidth. The lower one keeps a pile of equal scores, such
// as the zeros of failed items, a narrow peak and not an infinite one. The upper one
// keeps piles at 0 and 1 from spilling into a middle that is empty.
const (
	narrowest = 0.02
	widest    = 0.1
)

// Density returns the Gaussian kernel density of scores at 0, 1/Steps, …, 1, or
// nil for no scores. Kernels are reflected at both ends (Schuster, 1985), so no
// mass is lost beyond them and the density integrates to 1.
//
// Scores are first shared between their two nearest steps (linear binning, Wand,
// 1994), which makes the cost of smoothing independent of their number.
func Density(scores []float64) []float64 {
	if len(scores) == 0 {
		return nil
	}
	var bins [Steps + 1]float64
	for _, score := range scores {
		place := min(max(score, 0), 1) * Steps
		below := min(int(place), Steps-1)
		bins[below] += float64(below+1) - place
		bins[below+1] += place - float64(below)
	}
	h := Bandwidth(scores)
	var kernel [2*Steps + 1]float64
	for distance := range kernel {
		z := float64(distance) / Steps / h
		kernel[distance] = math.Exp(-z*z/2) / (h * math.Sqrt(2*math.Pi) * float64(len(scores)))
	}
	density := make([]float64, Steps+1)
	for i := range density {
		for j, weight := range bins {
			density[i] += weight * (kernel[max(i-j, j-i)] + kernel[i+j] + kernel[2*Steps-i-j])
		}
	}
	return density
}

// Bandwidth is Silverman's rule, 0.9 min(sd, IQR/1.34) n^(-1/5), within fixed
// bounds. When the middle half of the scores is equal, it goes by sd alone.
func Bandwidth(scores []float64) float64 {
	n := len(scores)
	if n < 2 {
		return narrowest
	}
	var sum, squares float64
	for _, score := range scores {
		sum, squares = sum+score, squares+score*score
	}
	spread := math.Sqrt(max(0, squares-sum*sum/float64(n)) / float64(n-1))
	sorted := slices.Sorted(slices.Values(scores))
	if iqr := sorted[3*n/4] - sorted[n/4]; iqr > 0 {
		spread = min(spread, iqr/1.34)
	}
	return min(max(0.9*spread*math.Pow(float64(n), -0.2), narrowest), widest)
}
