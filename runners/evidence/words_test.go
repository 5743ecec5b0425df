package evidence

import (
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "",
		"It rose by 3.5%, to $7":  "it|rose|by|3.5|%|to|$|7",
		"1,000. 2, a.1 1.a .5 6.": "1,000|2|a|1|1|a|5|6",
		"٣.٥ ＡＢ e\u0301té":        "٣.٥|ab|été",
		"x橋はy":                    "x|橋|は|y",
		"a\xffb\xe2\x82":          "a|b",
	} {
		if got := strings.Join(words(text), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
