package analyzer

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/pl"
	porterstemmer "github.com/blevesearch/go-porterstemmer"
	"github.com/blevesearch/snowballstem"
)

func newStemmer(name string, lang language) (func(string) string, error) {
	switch {
	case name == Porter:
		return porter, nil
	case name == Language && lang.stemmer != nil:
		stem, err := lang.stemmer()
		return sparingNumbers(stem), err
	case name != None && lang.snowball != nil:
		return sparingNumbers(func(word string) string {
			env := snowballstem.NewEnv(word)
			lang.snowball(env)
			return env.Current()
		}), nil
	case name == Snowball:
		return nil, fmt.Errorf(`stemmer %q needs a dataset whose language is one of %s: for another, set stemmer = "language" or "none"`,
			name, snowballLanguages())
	}
	return unchanged, nil
}

func snowballLanguages() string {
	var codes []string
	for _, lang := range languages() {
		if lang.snowball != nil {
			codes = append(codes, lang.code())
		}
	}
	return strings.Join(codes, ", ")
}

// sparingNumbers keeps a stemmer from words that end in a digit. Some would
// take the zeros of 45000 for a doubled letter, or a year for an inflection.
func sparingNumbers(stem func(string) string) func(string) string {
	return func(word string) string {
		if word == "" || unicode.IsDigit(rune(word[len(word)-1])) {
			return word
		}
		return stem(word)
	}
}

func stemmer(chain ...analysis.TokenFilter) func() (func(string) string, error) {
	return func() (func(string) string, error) { return filters(chain...), nil }
}

// stempel loads the 2 MB table of the Polish stemmer.
func stempel() (func(string) string, error) {
	filter, err := pl.NewPolishStemmerFilter()
	if err != nil {
		return nil, fmt.Errorf("loading the Polish stemmer: %w", err)
	}
	return filters(filter), nil
}

// porter is Porter's own revision of his 1980 stemmer, which Terrier uses.
func porter(word string) string {
	return string(porterstemmer.StemWithoutLowerCasing([]rune(word)))
}
