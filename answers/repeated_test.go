package answers

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestFirstRepeatedAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 600 {
		ranking, seen, want := make([]Hit, n), map[string]bool{}, -1
		for i := range ranking {
			id := strconv.Itoa(random.IntN(n * n))
			if seen[id] && want < 0 {
				want = i
			}
			ranking[i].ID, seen[id] = id, true
		}
		if got := FirstRepeated(ranking); got != want {
			t.Fatalf("%d hits: got %d, want %d", n, got, want)
		}
	}
}
