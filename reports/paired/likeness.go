package paired

import (
	"slices"

	"github.com/claimgrid/claimgrid/results"
)

// Likeness counts what two cells share of their system, output and axes. Where
// several cells are named as the baseline, each other is tested against the likest.
func Likeness(a, b *results.Cell) int {
	shared := 0
	for _, same := range []bool{a.System == b.System, a.Output == b.Output} {
		if same {
			shared++
		}
	}
	for _, axis := range a.Axes {
		if slices.ContainsFunc(b.Axes, func(other results.Axis) bool { return other.Key == axis.Key && other.Text() == axis.Text() }) {
			shared++
		}
	}
	return shared
}
