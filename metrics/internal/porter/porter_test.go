package porter

import "testing"

func TestStem(t *testing.T) {
	for word, want := range map[string]string{
		"": "", "is": "is", "caresses": "caress", "ponies": "poni", "ties": "tie", "died": "die", "dying": "die",
		"used": "use", "day": "day", "happy": "happi", "feed": "feed", "hopping": "hop", "hoping": "hope", "falling": "fall",
		"relational": "relat", "additionally": "addit", "hopefully": "hope", "geology": "geolog", "adoption": "adopt",
		"opinion": "opinion", "controlling": "control", "großes": "große", "café": "café",
	} {
		if got := Stem(word); got != want {
			t.Errorf("Stem(%q) = %q, want %q", word, got, want)
		}
	}
}
