package grid

import "testing"

func TestAStemHasNoMarksOrEndings(t *testing.T) {
	for written, want := range map[string]string{
		"runs/mine-{split}-{language}.csv": "mine",
		"runs/hero-70b-{split}.json.gz":    "hero-70b",
		"BM25_{split}_TOP10.tsv":           "BM25_TOP10",
		"runs/large/{split}.csv":           "large",
	} {
		if got := namesOf(written)[0]; got != want {
			t.Errorf("%s is called %q, want %q", written, got, want)
		}
	}
}
