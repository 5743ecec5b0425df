package numerals

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"no digits":                          "",
		"45,000 or 45.000, 45 000 or 45'000": "45000",
		"४५,००० ๔๕๐๐๐ ٤٥٬٠٠٠ ４５０００ 𝟜𝟝𝟘𝟘𝟘": "45000",
		"1,234,567.50 and 1.234.567,5": "1234567.5",
		"12,34,567":                    "1234567",
		"1.5, 1,5 and ١٫٥ and 1.50":    "1.5",
		"0.500 and .5":                 "0.5",
		"٣٫١٤١":                        "3.141",
		"1234.567":                     "1234.567",
		"007 and 7.0":                  "7",
		"It fell in 2020. 100 saw it.": "100 2020",
		"in 2020 100 people":           "100 2020",
		"1 2 3":                        "1 2 3",
		"1,2,3":                        "1 2 3",
		"12.03.2020":                   "12 2020 3",
		"192.168.1.1":                  "1 168 192",
		"COVID-19, 10-15%, 9:30":       "10 15 19 30 9",
		"end.5":                        "5",
	} {
		if got := strings.Join(Find(text), " "); got != want {
			t.Errorf("Find(%q) = %q, want %q", text, got, want)
		}
	}
}
