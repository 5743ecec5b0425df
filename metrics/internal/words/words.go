// Package words holds the tokenizers of the text metrics. All give lower case.
package words

import (
	"strings"

	"github.com/claimgrid/claimgrid/metrics/internal/punkt"
	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
	"github.com/claimgrid/claimgrid/metrics/internal/treebank"
)

// NLTK39 is word_tokenize of NLTK 3.9.1: English Punkt sentences, then Treebank words.
func NLTK39(text string) []string { return nltk(text, punkt.Rules{}, treebank.Rules{}) }

// NLTK310 is word_tokenize of NLTK 3.10.3.
func NLTK310(text string) []string {
	return nltk(text, punkt.Rules{NLTK310: true}, treebank.Rules{NLTK310: true})
}

func nltk(text string, sentences punkt.Rules, rules treebank.Rules) []string {
	words := make([]string, 0, len(text)/4)
	for _, sentence := range sentences.Sentences(text) {
		words = rules.Words(words, sentence)
	}
	for i, word := range words {
		words[i] = pystr.Lower(word)
	}
	return words
}

// Whitespace splits at white space and nowhere else.
func Whitespace(text string) []string { return pystr.Fields(pystr.Lower(text)) }

// ASCII keeps the runs of a–z and 0–9, as rouge-score does.
func ASCII(text string) []string {
	return strings.FieldsFunc(pystr.Lower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}
