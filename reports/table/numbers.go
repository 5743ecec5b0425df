package table

import (
	"fmt"
	"strconv"
	"strings"
)

// Numbers says how scores are written for people.
type Numbers struct {
	Scale       float64 // what a score is multiplied by
	Digits      int     // the decimals of a score
	BoundDigits int     // the decimals of the ends of an interval or a range
}

// Score writes a score.
func (n Numbers) Score(x float64) string { return strconv.FormatFloat(x*n.Scale, 'f', n.Digits, 64) }

// Bound writes one end of an interval or a range.
func (n Numbers) Bound(x float64) string {
	return strconv.FormatFloat(x*n.Scale, 'f', n.BoundDigits, 64)
}

// Signed writes a difference between scores. It has a sign unless it rounds to zero.
func (n Numbers) Signed(x float64) string {
	text := fmt.Sprintf("%+.*f", n.Digits, x*n.Scale)
	if strings.Trim(text, "+-0.") == "" {
		return text[1:]
	}
	return text
}

// Name returns a metric's name with the scale, for a title or the axis of a plot.
func (n Numbers) Name(metric string) string {
	if n.Scale == 1 {
		return metric
	}
	return fmt.Sprintf("%s × %g", metric, n.Scale)
}
