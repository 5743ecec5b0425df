package tweet

import (
	"strings"
	"testing"
)

func TestClean(t *testing.T) {
	for post, want := range map[string]string{
		"The dam broke https://t.co/Ab1 — Ada Lane (@alane) May 4, 2019": "The dam broke — Ada Lane May 2019",
		"Save it #PrayForTheDampic.twitter.com/Hx1":                      "Save it Pray For The Dam",
		"RT @CityOfOakton: #COVID19#NASAMoon_base":                       "City Of Oakton: COVID 19 NASA Moon base",
		"𝓉𝓎𝓁𝑒𝓇 says 40° 🔥👍🏽 &amp; more":                                  "tyler says 40° & more",
		"#سد_النهضة #Überschwemmung":                                     "سد النهضة Überschwemmung",
		"See https://t.co/x—it is free":                                  "See —it is free",
		"A # sign, an @ and C# stay":                                     "A # sign, an @ and C# stay",
	} {
		if got := strings.Join(strings.Fields(Clean(post)), " "); got != want {
			t.Errorf("%q gave %q, want %q", post, got, want)
		}
	}
}
