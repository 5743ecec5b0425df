package wording_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/wording"
)

func TestOneLineJoinsTheFields(t *testing.T) {
	pieces := []string{"a", "é", " ", " ", "\n", "\t", "\u00a0", "\u0085", "\u3000", "\x1f", "\xff"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := ""
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, want := wording.OneLine(text), strings.Join(strings.Fields(text), " "); got != want {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDiceCountsTheDistinctMembersInCommon(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{{"", "", 0}, {"a", "", 0}, {"b a b", "a b", 1}, {"d a c a", "c e b d f", 0.5}} {
		if got := wording.Dice(wording.Set(strings.Fields(c.a)), wording.Set(strings.Fields(c.b))); got != c.want {
			t.Errorf("%q and %q: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}
