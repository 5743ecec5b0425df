package metrics

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// randomUnits returns up to most units, from the first few of an alphabet.
func randomUnits(random *rand.Rand, most int) []string {
	alphabet := []string{"a", "b", "é", "\xff", "\xfe", "\uFFFD", "語", "c", "d", "e"}
	units, few := make([]string, random.IntN(most+1)), 1+random.IntN(len(alphabet))
	for i := range units {
		units[i] = alphabet[random.IntN(few)]
	}
	return units
}

func TestSubsequenceIsThatOfTheWholeTable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		prediction, reference := randomUnits(random, trial), randomUnits(random, trial)
		above := make([]int, len(reference)+1)
		for _, token := range prediction {
			longest := []int{0}
			for j, other := range reference {
				if token == other {
					longest = append(longest, above[j]+1)
				} else {
					longest = append(longest, max(above[j+1], longest[j]))
				}
			}
			above = longest
		}
		if got, want := subsequenceOverlap(prediction, reference).common, above[len(reference)]; got != want {
			t.Fatalf("%q and %q: got %d, want %d", prediction, reference, got, want)
		}
	}
}

func TestCommonGramsAreThoseOfTheTexts(t *testing.T) {
	grams := func(units []string, n int) (all []string) {
		for i := 0; i+n <= len(units); i++ {
			all = append(all, strings.Join(units[i:i+n], ""))
		}
		return all
	}
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 500 {
		prediction, reference := randomUnits(random, trial/5), randomUnits(random, trial/5)
		for n, got := range commonGrams(charactersOf(strings.Join(prediction, " ")), charactersOf(strings.Join(reference, ""))) {
			if want := overlapOf(grams(prediction, n+1), grams(reference, n+1)).common; got != want {
				t.Fatalf("%d-grams of %q and %q: got %d, want %d", n+1, prediction, reference, got, want)
			}
		}
	}
}
