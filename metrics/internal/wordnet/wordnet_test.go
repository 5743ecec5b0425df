package wordnet

import (
	"slices"
	"testing"
)

func TestSynonyms(t *testing.T) {
	for _, tc := range []struct {
		word, lemma string
		want        bool
	}{
		{"car", "auto", true},
		{"cars", "auto", true},
		{"geese", "goose", true},
		{"goose", "geese", false},
		{"bigger", "large", true},
		{"car", "cable_car", false},
		{"cable_car", "car", true},
		{"", "car", false},
	} {
		if got := slices.Contains(Synonyms(nil, tc.word), tc.lemma); got != tc.want {
			t.Errorf("%q is a synonym of %q: got %v", tc.lemma, tc.word, got)
		}
	}
}
