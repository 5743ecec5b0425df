package folders

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
)

func TestFirstHitsAreThoseThatTheDecoderGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rankings := []string{
		`null`, `[]`, `[{"id":"a"},{"score":1,"id":"b"}]`, `[{"id":"a","score":1,"more":{}}]`, `[{"id":"a","score":1} ]`,
		`[{"id":"a\",\"score\":1}","score":2}]`, `[{"id":"a\u0062","score":2e3}]`, `[{"id":"a","score":null}]`,
	}
	for range 500 {
		var hits []answers.Hit
		for range random.IntN(12) {
			odd := []string{`"`, `\`, "é", "}", "]", " "}
			hits = append(hits, answers.Hit{ID: fmt.Sprint(random.IntN(1000)), Score: random.NormFloat64()})
			if random.IntN(10) == 0 {
				hits[len(hits)-1].ID += odd[random.IntN(len(odd))]
			}
		}
		text, _ := json.Marshal(hits)
		rankings = append(rankings, string(text))
	}
	for _, ranking := range rankings {
		var want []answers.Hit
		if err := json.Unmarshal([]byte(ranking), &want); err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{1, 3, AllHits} {
			if got, err := firstHits([]byte(ranking), n); err != nil || !slices.Equal(got, want[:min(n, len(want))]) {
				t.Fatalf("%d of %s: got %v, %v", n, ranking, got, err)
			}
		}
	}
}
