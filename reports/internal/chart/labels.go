package chart

import (
	"fmt"
	"slices"
	"sort"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// fit shortens labels to a width. Those that then read the same are numbered.
func fit(labels []string, size, width float64) []string {
	short := make([]string, len(labels))
	for i, label := range labels {
		short[i] = shorten(label, size, width)
	}
	fitted := slices.Clone(short)
	for i, label := range short {
		if slices.Contains(short[:i], label) || slices.Contains(short[i+1:], label) {
			number := fmt.Sprintf(" (%d)", i+1)
			fitted[i] = shorten(labels[i], size, width-drawing.Width(number, size)) + number
		}
	}
	return fitted
}

// shorten takes out the middle of a text that is too wide, since the labels of a
// grid differ mostly at their ends.
func shorten(text string, size, width float64) string {
	if drawing.Width(text, size) <= width {
		return text
	}
	chars := []rune(text)
	keeping := func(n int) string { return string(chars[:n/2]) + "…" + string(chars[len(chars)-(n+1)/2:]) }
	tooMany := sort.Search(len(chars), func(n int) bool { return drawing.Width(keeping(n), size) > width })
	return keeping(max(0, tooMany-1))
}

func widest(labels []string, size float64) float64 {
	most := 0.0
	for _, label := range labels {
		most = max(most, drawing.Width(label, size))
	}
	return most
}
