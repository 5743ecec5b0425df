package weighting

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/claimgrid/claimgrid/internal/portable/portabletest"
)

// The expected scores are Terrier's own; see generate.py beside them.
func TestTerrierScores(t *testing.T) {
	var terrier struct {
		Postings []struct {
			Case                                     string
			Count, Length, Documents, Tokens, Weight float64
			TermDocuments                            float64 `json:"term_documents"`
			TermOccurrences                          float64 `json:"term_occurrences"`
			Scores                                   map[string]float64
		}
	}
	data, err := os.ReadFile("../../testdata/terrier/scores.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &terrier); err != nil || len(terrier.Postings) == 0 {
		t.Fatal("no cases: ", err)
	}
	for name, model := range map[string]Model{
		"BM25": BM25(SignedIDF, 1.2, 0.75, 8), "TF_IDF": TFIDF(1.2, 0.75), "LemurTF_IDF": Lemur(1.2, 0.75),
		"PL2": PL2(1), "DPH": DPH(), "DLH": DLH(), "DLH13": DLH13(), "Hiemstra_LM": Hiemstra(0.15),
		"DFIZ": DFIZ(), "DFIC": DFIC(), "DFR_BM25": DFRBM25(SignedIDF, 1), "InL2": InL2(1), "DirichletLM": Dirichlet(2500),
	} {
		for _, c := range terrier.Postings {
			term, corpus := Term{c.TermDocuments, c.TermOccurrences, c.Weight}, Corpus{Documents: c.Documents, Tokens: c.Tokens}
			got := model.Scorer(term, corpus)(c.Count, c.Length)
			if want, found := c.Scores[name]; !found || !(math.Abs(got-want) <= 1e-12) {
				t.Errorf("%s, %s: got %v, want %v", name, c.Case, got, want)
			}
		}
	}
}

// TestFormulas works each formula out for x = 3, ℓ = 10, n = 4, F = 25, w = ½,
// N = 100 and T = 2000, with parameters that are not the defaults. At b = ½
// that makes B = ¾, and at c = 1½ it makes y = 6.
func TestFormulas(t *testing.T) {
	term, corpus := Term{4, 25, 0.5}, Corpus{Documents: 100, Tokens: 2000}
	log, log2 := math.Log, math.Log2
	odds, saturation := 96.5/4.5, 3/(3+2*0.75)
	gain, expected := 3*log2(24)+log2(2*math.Pi*3*0.7)/2, 0.125
	for name, c := range map[string]struct {
		model Model
		want  float64
	}{
		"BM25":          {BM25(SignedIDF, 2, 0.5, 3), log2(odds) * 3 * saturation * 2 / 3.5},
		"TFIDF":         {TFIDF(2, 0.5), saturation * log2(26)},
		"Lemur":         {Lemur(2, 0.5), saturation * log2(25) * log2(25)},
		"PL2":           {PL2(1.5), 0.5 / 7 * (6*log2(24) - 5.75*math.Log2E + log2(12*math.Pi)/2)},
		"InL2":          {InL2(1.5), 0.5 * 6 / 7 * log2(101/4.5)},
		"DFRBM25":       {DFRBM25(SignedIDF, 1.5), log2(odds) * 6 / 7.2 * 500.5 / 1000.5},
		"DPH":           {DPH(), 0.5 * 0.49 / 4 * gain},
		"DLH":           {DLH(), 0.5 * (gain + 7*log2(0.7)) / 3.5},
		"DLH13":         {DLH13(), 0.5 * gain / 3.5},
		"DFIZ":          {DFIZ(), 0.5 * log2(1+2.875/math.Sqrt(expected))},
		"DFIC":          {DFIC(), 0.5 * log2(1+2.875*2.875/expected)},
		"Hiemstra":      {Hiemstra(0.2), 0.5 * log2(7)},
		"Dirichlet":     {Dirichlet(40), log2(7) + log2(0.8)},
		"Okapi":         {Okapi(2, 0.5, 0.1), 0.5 * log(odds) * 3 * saturation},
		"BM25Plus":      {BM25Plus(2, 0.5, 0.25), 0.5 * log(101./4) * (0.25 + 3*saturation)},
		"BM25L":         {BM25L(2, 0.5, 1), 0.5 * log(101/4.5) * 3 * 5 / 7},
		"ReleasedBM25L": {ReleasedBM25L(2, 0.5, 1), 3 * 0.5 * log(101/4.5) * 3 * 5 / 7},
		"Lucene":        {Lucene(2, 0.5), 0.5 * log(1+odds) * saturation},
		"Cosine":        {Cosine(), 0.5 * 3 * (1 + log(101./5))},
	} {
		if got := c.model.Scorer(term, corpus)(3, 10); !(math.Abs(got-c.want) <= 1e-13) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// The stored lengths are those of Lucene 9.9's SmallFloat.
func TestRoundedLuceneScoresAsAtTheStoredLength(t *testing.T) {
	term, corpus := Term{4, 25, 0.5}, Corpus{Documents: 100, Tokens: 2000}
	rounded, exact := RoundedLucene(2, 0.5).Scorer(term, corpus), Lucene(2, 0.5).Scorer(term, corpus)
	for length, stored := range map[float64]float64{3: 3, 24: 24, 39: 39, 40: 40, 41: 40, 57: 56, 100: 96, 1000: 984, 100_000: 98_328} {
		if got, want := rounded(3, length), exact(3, stored); got != want {
			t.Errorf("at length %v: got %v, want %v", length, got, want)
		}
	}
}

func TestOkapiReplacesNegativeIDF(t *testing.T) {
	corpus := Corpus{Documents: 10, Tokens: 100, MeanLogOdds: 2}
	for documents, want := range map[float64]float64{5: 0, 6: 0.5, 10: 0.5} {
		if got := Okapi(1.5, 0.75, 0.25).IDF(Term{Documents: documents}, corpus); got != want {
			t.Errorf("in %v of 10 documents: idf %v, want %v", documents, got, want)
		}
	}
}

func TestPositiveIDFFallsAndKeepsTerriersPositiveValues(t *testing.T) {
	for _, documents := range []float64{1, 2, 3, 4, 9, 10, 1001, 100_000} {
		corpus, previous := Corpus{Documents: documents}, math.Inf(1)
		for n := 1.0; n <= documents; n++ {
			got, signed := PositiveIDF(Term{Documents: n}, corpus), SignedIDF(Term{Documents: n}, corpus)
			if got <= 0 || got >= previous || signed > 0 && got != signed {
				t.Fatalf("in %v of %v documents: idf %v after %v; Terrier's is %v", n, documents, got, previous, signed)
			}
			previous = got
		}
	}
}

func TestNoFusedMultiplyAdd(t *testing.T) { portabletest.Check(t) }
