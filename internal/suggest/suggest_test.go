package suggest

import "testing"

func TestUnknown(t *testing.T) {
	valid := []string{"pl2", "bm25", "bm25-l", "dph"}
	for name, want := range map[string]string{
		"bm52":   `unknown method "bm52" (did you mean "bm25"?)`,
		"BM25_L": `unknown method "BM25_L" (did you mean "bm25-l"?)`,
		"splade": `unknown method "splade" (choose from bm25, bm25-l, dph, pl2)`,
	} {
		if got := Unknown("method", name, valid).Error(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
