package analyzer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
	"github.com/blevesearch/bleve/v2/analysis/lang/cs"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/el"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/hi"
	"github.com/blevesearch/bleve/v2/analysis/lang/id"
	"github.com/blevesearch/bleve/v2/analysis/lang/in"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/pl"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ro"
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/tamil"
	"golang.org/x/text/unicode/norm"
)

// A language is what the analysers know of one. Any part may be missing, and
// the zero value stands for an unknown language.
type language struct {
	names        string // its three-letter code, then its other names
	decimalComma bool
	normalize    func(string) string // for words that are not ASCII; comes before the stop list
	stopList     []byte
	clitics      func() func(string) string
	stemmer      func() (func(string) string, error) // Bleve's choice, if that is not Snowball
	snowball     func(*snowballstem.Env) bool
}

func languages() []language {
	indic := filters(in.NewIndicNormalizeFilter())
	return []language{
		{
			names: "ara ar arabic", normalize: filters(ar.NewArabicNormalizeFilter()), stopList: ar.ArabicStopWords,
			stemmer: stemmer(ar.NewArabicStemmerFilter()), snowball: arabic.Stem,
		},
		{names: "ben bn bengali bangla", normalize: indic},
		{names: "ces cs cze czech", decimalComma: true, stopList: cs.CzechStopWords},
		{
			names: "deu de ger german", decimalComma: true, stopList: de.GermanStopWords,
			stemmer: stemmer(de.NewGermanNormalizeFilter(), de.NewGermanLightStemmerFilter()), snowball: german.Stem,
		},
		{names: "ell el gre greek", decimalComma: true, normalize: plainGreek, stopList: el.GreekStopWords},
		{
			names: "eng en english", stopList: en.EnglishStopWords, clitics: possessives,
			stemmer: func() (func(string) string, error) { return porter, nil }, snowball: english.Stem,
		},
		{
			names: "fra fr fre french", decimalComma: true, stopList: fr.FrenchStopWords, clitics: elisions,
			stemmer: stemmer(fr.NewFrenchLightStemmerFilter()), snowball: french.Stem,
		},
		{
			names: "hin hi hindi", normalize: filters(in.NewIndicNormalizeFilter(), hi.NewHindiNormalizeFilter()),
			stopList: hi.HindiStopWords, stemmer: stemmer(hi.NewHindiStemmerFilter()),
		},
		// CheckThat! files its Indonesian posts under msa, the code of Malay.
		{names: "ind id indonesian msa ms may malay", decimalComma: true, stopList: id.IndonesianStopWords},
		{names: "kor ko korean"},
		{names: "mar mr marathi", normalize: indic},
		{names: "nld nl dut dutch", decimalComma: true, stopList: nl.DutchStopWords, snowball: dutch.Stem},
		{names: "pan pa punjabi panjabi", normalize: indic},
		{names: "pol pl polish", decimalComma: true, stopList: pl.PolishStopWords, stemmer: stempel},
		{
			names: "por pt portuguese", decimalComma: true, stopList: pt.PortugueseStopWords,
			stemmer: stemmer(pt.NewPortugueseLightStemmerFilter()), snowball: portuguese.Stem,
		},
		{
			names: "ron ro rum romanian", decimalComma: true, normalize: cedillas,
			stopList: ro.RomanianStopWords, snowball: romanian.Stem,
		},
		{
			names: "spa es spanish", decimalComma: true, stopList: es.SpanishStopWords,
			stemmer: stemmer(es.NewSpanishNormalizeFilter(), es.NewSpanishLightStemmerFilter()), snowball: spanish.Stem,
		},
		{names: "tam ta tamil", normalize: indic, snowball: tamil.Stem},
		{names: "tel te telugu", normalize: indic},
		{names: "tha th thai"},
	}
}

// findLanguage ignores letter case and a region, as in pt-BR.
func findLanguage(name string) language {
	name = strings.ToLower(name)
	if i := strings.IndexAny(name, "-_"); i >= 0 {
		name = name[:i]
	}
	for _, lang := range languages() {
		if slices.Contains(strings.Fields(lang.names), name) {
			return lang
		}
	}
	return language{}
}

func (l language) code() string {
	code, _, _ := strings.Cut(l.names, " ")
	return code
}

// filters applies some of Bleve's token filters to a single word.
func filters(chain ...analysis.TokenFilter) func(string) string {
	return func(word string) string {
		token := analysis.Token{Term: []byte(word)}
		stream := analysis.TokenStream{&token}
		for _, filter := range chain {
			stream = filter.Filter(stream)
		}
		return string(token.Term)
	}
}

func possessives() func(string) string {
	return func(word string) string { return strings.TrimSuffix(word, "'s") }
}

func elisions() func(string) string {
	articles := ParseStopList(string(fr.FrenchArticles))
	return func(word string) string {
		if article, rest, found := strings.Cut(word, "'"); found && slices.Contains(articles, article) {
			return rest
		}
		return word
	}
}

// plainGreek drops accents, which capitals do not carry, and the final form of
// sigma. Bleve's stop list is spelt this way.
func plainGreek(word string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsMark(r):
			return -1
		case r == 'ς':
			return 'σ'
		}
		return r
	}, norm.NFD.String(word))
}

// cedillas writes Romanian's ș and ț as its stemmer and stop list do.
func cedillas(word string) string {
	return strings.ReplaceAll(strings.ReplaceAll(word, "ș", "ş"), "ț", "ţ")
}
