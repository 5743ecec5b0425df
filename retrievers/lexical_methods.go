package retrievers

import (
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
	"github.com/claimgrid/claimgrid/settings"
)

// lexicalMethods has a row for each weighting model, one for Bleve and one for
// query expansion. The ranges keep every score finite.
func lexicalMethods() []Definition {
	number := func(name string, value float64, allowed *settings.Range, help string) settings.Key {
		return settings.Key{Name: name, Kind: settings.Float, Default: value, Range: allowed, Help: help}
	}
	k1 := func(value float64) settings.Key {
		return number("k1", value, settings.Between(0, 1000), "how slowly repeats of a term stop counting")
	}
	delta := func(value float64) settings.Key {
		return number("delta", value, settings.Between(0, 1000), "what is added to a term's normalised count")
	}
	b := number("b", 0.75, settings.Between(0, 1), "how far length counts against a document")
	k3 := number("k3", 8, settings.Between(0, 1e6), "how slowly repeats in the query stop counting")
	c := number("c", 1, settings.Between(1e-6, 1e6), "length normalisation; the larger, the less length counts")
	mu := number("mu", 2500, settings.Between(1e-6, 1e9), "weight of the corpus model, in tokens")
	lambda := number("lambda", 0.15, &settings.Range{Max: 1, OpenMin: true, OpenMax: true}, "weight of the document model")
	epsilon := number("idf_floor", 0.25, settings.Between(0, 1000),
		"rank_bm25's epsilon: the share of the mean idf that replaces a negative one")
	variant := settings.Key{
		Name: "variant", Kind: settings.Text, Default: "current", Choices: []string{"current", "0.2.2"},
		Help: "rank_bm25's current source, or its release, which multiplies a term's score by its count",
	}

	idf := settings.Key{
		Name: "idf", Kind: settings.Text, Default: "positive", Choices: []string{"positive", "terrier"},
		Help: "whether a term in half of the documents or more counts a little for those that hold it, or, as in Terrier, against them",
	}

	rounded := settings.Key{
		Name: "round_lengths", Kind: settings.Bool,
		Help: "whether a document's length is rounded down to fit a byte, as in Lucene itself, and so in Anserini and Elasticsearch",
	}

	type spec = *settings.Spec
	cosine := lexicalMethod("tfidf-cosine", "cosine of TF-IDF vectors, weighted as in scikit-learn", fixed(weighting.Cosine))
	cosine.Cosine = true
	return []Definition{
		lexicalMethod("bm25", "Terrier's BM25, with an idf that stays positive",
			func(s spec) weighting.Model {
				return weighting.BM25(idfOf(s), s.Float("k1"), s.Float("b"), s.Float("k3"))
			}, k1(1.2), b, k3, idf),
		lexicalMethod("tf-idf", "Terrier's TF_IDF: Robertson's tf times idf",
			func(s spec) weighting.Model { return weighting.TFIDF(s.Float("k1"), s.Float("b")) }, k1(1.2), b),
		lexicalMethod("lemur", "Terrier's LemurTF_IDF: Robertson's tf times idf squared",
			func(s spec) weighting.Model { return weighting.Lemur(s.Float("k1"), s.Float("b")) }, k1(1.2), b),
		lexicalMethod("hiemstra", "Terrier's Hiemstra_LM: a language model with linear smoothing",
			func(s spec) weighting.Model { return weighting.Hiemstra(s.Float("lambda")) }, lambda),
		lexicalMethod("pl2", "Terrier's PL2: divergence from a Poisson law",
			func(s spec) weighting.Model { return weighting.PL2(s.Float("c")) }, c),
		lexicalMethod("dph", "Terrier's DPH: hypergeometric, with Popper's normalisation", fixed(weighting.DPH)),
		lexicalMethod("dlh", "Terrier's DLH: hypergeometric, with Laplace's normalisation", fixed(weighting.DLH)),
		lexicalMethod("dlh13", "Terrier's DLH13: a simpler DLH", fixed(weighting.DLH13)),
		lexicalMethod("dfiz", "Terrier's DFIZ: divergence from independence, standardised", fixed(weighting.DFIZ)),
		lexicalMethod("dfic", "Terrier's DFIC: divergence from independence, by chi-squared", fixed(weighting.DFIC)),
		lexicalMethod("dfr-bm25", "Terrier's DFR_BM25, with an idf that stays positive",
			func(s spec) weighting.Model { return weighting.DFRBM25(idfOf(s), s.Float("c")) }, c, idf),
		lexicalMethod("inl2", "Terrier's InL2: idf with Laplace's after-effect",
			func(s spec) weighting.Model { return weighting.InL2(s.Float("c")) }, c),
		lexicalMethod("dirichlet", "Terrier's DirichletLM: a language model with a Dirichlet prior",
			func(s spec) weighting.Model { return weighting.Dirichlet(s.Float("mu")) }, mu),
		lexicalMethod("bm25-okapi", "rank_bm25's BM25Okapi",
			func(s spec) weighting.Model {
				return weighting.Okapi(s.Float("k1"), s.Float("b"), s.Float("idf_floor"))
			}, k1(1.5), b, epsilon),
		lexicalMethod("bm25-plus", "rank_bm25's BM25Plus",
			func(s spec) weighting.Model { return weighting.BM25Plus(s.Float("k1"), s.Float("b"), s.Float("delta")) }, k1(1.5), b, delta(1)),
		lexicalMethod("bm25-l", "rank_bm25's BM25L", bm25L, k1(1.5), b, delta(0.5), variant),
		lexicalMethod("bm25-lucene", "Lucene's BM25 as bm25s has it, whose idf is never negative",
			bm25Lucene, k1(1.5), b, rounded),
		cosine,
		bleveMethod(),
		expandDefinition(),
	}
}

// fixed is for a model without parameters.
func fixed(model func() weighting.Model) func(*settings.Spec) weighting.Model {
	return func(*settings.Spec) weighting.Model { return model() }
}

func idfOf(s *settings.Spec) weighting.IDF {
	if s.Text("idf") == "terrier" {
		return weighting.SignedIDF
	}
	return weighting.PositiveIDF
}

func bm25Lucene(s *settings.Spec) weighting.Model {
	model := weighting.Lucene
	if s.Bool("round_lengths") {
		model = weighting.RoundedLucene
	}
	return model(s.Float("k1"), s.Float("b"))
}

func bm25L(s *settings.Spec) weighting.Model {
	model := weighting.BM25L
	if s.Text("variant") == "0.2.2" {
		model = weighting.ReleasedBM25L
	}
	return model(s.Float("k1"), s.Float("b"), s.Float("delta"))
}
