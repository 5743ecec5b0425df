// Package analyzer turns a text into the terms that are indexed and searched.
//
// A text is split into lower-case words, stop words are dropped, and the rest
// are stemmed and, if asked, cut into character n-grams. No step looks across
// white space, so the terms of a text are those of its fields in turn. The
// indexer relies on this to analyse each distinct field once.
package analyzer

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/retrievers/internal/terrier"
)

// Version changes whenever a text's terms do, which retires stored indexes.
const Version = 1

// The analysers.
const (
	Language   = "language"
	Whitespace = "whitespace"
	Terrier    = "terrier"
	Lucene     = "lucene"
	BM25S      = "bm25s"
)

// Choices of stemmer and of stop list. Language is one too, and English, Terrier and Lucene are stop lists.
const (
	Default  = "default" // whichever the analyser has
	None     = "none"
	Porter   = "porter"
	Snowball = "snowball"
)

// luceneStopList is that of Lucene's EnglishAnalyzer, which Anserini and Elasticsearch use.
const luceneStopList = "a an and are as at be but by for if in into is it no not of on or such " +
	"that the their then there these they this to was will with"

// Terrier's tokenisers.
const (
	English = "english"
	UTF     = "utf"
)

// Options say how texts are analysed.
type Options struct {
	Name      string
	Tokenizer string // for Terrier
	Stemmer   string
	StopList  string
	StopWords []string // added to the stop list
	NGrams    int      // 0 for whole words
	Language  string   // a code or an English name
}

// Resolve replaces each default by what it stands for, and the language by
// its three-letter code. The language is cleared if it is unknown or plays no
// part, so that options that analyse alike are mostly equal.
func (o Options) Resolve() Options {
	stemmer, stopList := Language, Language
	switch o.Name {
	case Whitespace:
		stemmer, stopList = None, None
	case Terrier:
		stemmer, stopList = Porter, Terrier
	case Lucene:
		stemmer, stopList = Porter, Lucene
	case BM25S:
		stemmer, stopList = Snowball, Lucene
	}
	if o.Stemmer == Default {
		o.Stemmer = stemmer
	}
	if o.StopList == Default {
		o.StopList = stopList
	}
	o.Language = findLanguage(o.Language).code()
	if o.Name != Language && !o.NeedsLanguage() {
		o.Language = ""
	}
	return o
}

// NeedsLanguage reports whether resolved options take their stemmer or stop
// list from the language.
func (o Options) NeedsLanguage() bool {
	return o.Stemmer == Language || o.Stemmer == Snowball || o.StopList == Language
}

// A longer run of letters is no word, and some stemmers take quadratic time.
const maxStemmedBytes = 256

// An Analyzer is safe for concurrent use.
type Analyzer struct {
	split   func(text string, yield func(word string))
	stop    map[string]bool
	clitics func(word string) string // takes off l' or 's
	stem    func(word string) string
	ngrams  int
	segment bool // whether words of scripts without spaces become bigrams
}

// New returns the analyser that the options describe.
func New(options Options) (*Analyzer, error) {
	options = options.Resolve()
	lang := findLanguage(options.Language)
	a := &Analyzer{ngrams: options.NGrams, clitics: unchanged}
	spell := lower
	switch options.Name {
	case Whitespace:
		a.split = splitFields
	case Terrier:
		a.split = terrierSplitter(options.Tokenizer)
	case Lucene:
		a.split = splitAsLucene
	case BM25S:
		a.split = splitAsBM25S
	default:
		words := newWordSplitter(lang)
		a.split, spell, a.segment = words.split, words.spell, true
		if lang.clitics != nil {
			a.clitics = lang.clitics()
		}
	}
	a.stop = stopSet(options, lang, spell)
	var err error
	a.stem, err = newStemmer(options.Stemmer, lang)
	return a, err
}

// Each calls yield with each term of the text in order, and with the word
// before stemming. An n-gram is its own word.
func (a *Analyzer) Each(text string, yield func(word, term string)) { a.Bind(yield)(text) }

// Bind returns Each for one yield and any text, which spares an allocation for each text.
func (a *Analyzer) Bind(yield func(word, term string)) (each func(text string)) {
	analyse := func(word string) {
		if a.stop[word] {
			return
		}
		if bare := a.clitics(word); bare != word {
			word = bare
			if a.stop[word] {
				return
			}
		}
		term, n := word, a.ngrams
		if a.segment && isUnspaced(firstRune(word)) {
			if n == 0 {
				n = 2
			}
		} else if len(word) <= maxStemmedBytes {
			term = cmp.Or(a.stem(word), word)
		}
		if n == 0 {
			yield(word, term)
			return
		}
		eachGram(term, n, func(gram string) { yield(gram, gram) })
	}
	return func(text string) { a.split(text, analyse) }
}

// Terms returns the terms of a text in order.
func (a *Analyzer) Terms(text string) []string {
	var terms []string
	a.Each(text, func(_, term string) { terms = append(terms, term) })
	return terms
}

// eachGram yields each run of n characters, or the whole of a shorter word.
// A combining mark counts as part of the character before it.
func eachGram(word string, n int, yield func(string)) {
	starts := make([]int, 0, 32)
	for i, r := range word {
		if i == 0 || !unicode.IsMark(r) {
			starts = append(starts, i)
		}
	}
	if len(starts) <= n {
		yield(word)
		return
	}
	starts = append(starts, len(word))
	for i, end := range starts[n:] {
		yield(word[starts[i]:end])
	}
}

func stopSet(options Options, lang language, spell func(string) string) map[string]bool {
	var listed []string
	switch options.StopList {
	case Language:
		listed = ParseStopList(string(lang.stopList))
	case English:
		listed = ParseStopList(string(findLanguage(English).stopList))
	case Terrier:
		listed = ParseStopList(terrier.StopList)
	case Lucene:
		listed = ParseStopList(luceneStopList)
	}
	stop := map[string]bool{}
	for _, word := range append(listed, options.StopWords...) {
		stop[spell(word)] = true
	}
	return stop
}

// ParseStopList returns the words of a stop list. They are separated by white
// space, and # or | starts a comment, as in Lucene's and Snowball's lists.
func ParseStopList(text string) []string {
	var words []string
	for line := range strings.Lines(text) {
		if i := strings.IndexAny(line, "#|"); i >= 0 {
			line = line[:i]
		}
		words = append(words, strings.Fields(line)...)
	}
	return words
}

func unchanged(word string) string { return word }

func firstRune(word string) rune {
	for _, r := range word {
		return r
	}
	return 0
}
