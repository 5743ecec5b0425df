package tokens

import (
	"strings"
	"testing"
)

func TestAtLeastAndAtMost(t *testing.T) {
	for text, want := range map[string][2]int{
		"":                           {0, 0},
		"The bridge, 2 km, is shut.": {6, 26},
		strings.Repeat("- ", 40):     {0, 80},
		strings.Repeat("=", 80):      {0, 80},
		strings.Repeat("橋", 40):      {10, 120},
		strings.Repeat("สะพาน", 16):  {5, 240},
		"\ufdfa":                     {1, 33},
	} {
		if got := [2]int{AtLeast(text), AtMost(text)}; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
