package checks

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/models"
)

func TestLongSourcesAreReadInWindows(t *testing.T) {
	quotes := inference{threshold: 0.5, window: 60, entail: func(_ context.Context, _ string, pairs []models.Pair) ([]models.Entailment, error) {
		found := make([]models.Entailment, len(pairs))
		for i, pair := range pairs {
			if utf8.RuneCountInString(pair.First) > 60 || utf8.RuneCountInString(pair.Second) > 30 && !strings.HasSuffix(pair.Second, "and more") {
				t.Errorf("too long: %q", pair)
			}
			if strings.Contains(pair.First, pair.Second) {
				found[i].Entails = 1
			}
		}
		return found, nil
	}}
	source := ""
	for i := range 60 {
		source += fmt.Sprintf("wörd%d ", i)
	}
	want := map[string]float64{source: 1, source + "and more": 0, "wörd3 wörd5": 0}
	for i := range 59 {
		want[fmt.Sprintf("wörd%d wörd%d", i, i+1)] = 1
	}
	for text, score := range want {
		if got, err := quotes.check(t.Context(), source, text); got != score || err != nil {
			t.Errorf("%q scores %v, want %v (%v)", text, got, score, err)
		}
	}
	counting := quotes
	counting.entail = func(_ context.Context, _ string, pairs []models.Pair) ([]models.Entailment, error) {
		if len(pairs) > 1 {
			t.Errorf("%d calls for a source of one part", len(pairs))
		}
		return make([]models.Entailment, len(pairs)), nil
	}
	_, _ = counting.check(t.Context(), "a short post", source)
	if got, _ := quotes.check(t.Context(), "", "a claim"); got != 0 {
		t.Error("an empty source supports a claim")
	}
}
