// Package porter is the stemmer of Porter (1980) with the departures of NLTK's
// default mode, which no Go library has: "dying" gives "die", "day" stays, and
// "used" gives "use".
package porter

import (
	"strings"
	"unicode/utf8"
)

var irregular = map[string]string{
	"skies": "sky", "sky": "sky", "dying": "die", "lying": "lie", "tying": "tie", "news": "news", "howe": "howe",
	"inning": "inning", "innings": "inning", "outing": "outing", "outings": "outing",
	"canning": "canning", "cannings": "canning", "proceed": "proceed", "exceed": "exceed", "succeed": "succeed",
}

// The suffixes of Porter's steps 2, 3 and 4, each with its replacement. A
// suffix comes before any shorter one with which it ends.
var (
	doubleSuffixes = [][2]string{
		{"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"}, {"anci", "ance"}, {"izer", "ize"}, {"bli", "ble"},
		{"entli", "ent"}, {"eli", "e"}, {"ousli", "ous"}, {"fulli", "ful"}, {"ization", "ize"}, {"ation", "ate"},
		{"ator", "ate"}, {"alism", "al"}, {"iveness", "ive"}, {"fulness", "ful"}, {"ousness", "ous"},
		{"aliti", "al"}, {"iviti", "ive"}, {"biliti", "ble"},
	}
	derivations  = [][2]string{{"icate", "ic"}, {"ative"}, {"alize", "al"}, {"iciti", "ic"}, {"ical", "ic"}, {"ful"}, {"ness"}}
	lastSuffixes = [][2]string{
		{"al"}, {"ance"}, {"ence"}, {"er"}, {"ic"}, {"able"}, {"ible"}, {"ant"}, {"ement"}, {"ment"}, {"ent"},
		{"ou"}, {"ism"}, {"ate"}, {"iti"}, {"ous"}, {"ive"}, {"ize"},
	}
)

// Stem returns the stem of a word in lower case. Any letter outside a–z is a consonant.
func Stem(word string) string {
	if stem, ok := irregular[word]; ok {
		return stem
	}
	if length(word) <= 2 || word[len(word)-1] >= utf8.RuneSelf {
		return word
	}
	word = participle(plural(word))
	if stem, ok := strings.CutSuffix(word, "y"); ok && length(stem) > 1 && shapeOf(stem).endsInConsonant() {
		word = stem + "i"
	}
	word = replace(doubleSuffix(word), derivations, 1)
	if strings.HasSuffix(word, "sion") || strings.HasSuffix(word, "tion") {
		word = replace(word, [][2]string{{"ion"}}, 2)
	} else {
		word = replace(word, lastSuffixes, 2)
	}
	return tidy(word)
}

func plural(word string) string {
	switch {
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "ies") && length(word) != 4:
		return word[:len(word)-2]
	case strings.HasSuffix(word, "ss"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func participle(word string) string {
	switch {
	case strings.HasSuffix(word, "ied") && length(word) == 4:
		return word[:len(word)-1]
	case strings.HasSuffix(word, "ied"):
		return word[:len(word)-2]
	case strings.HasSuffix(word, "eed"):
		return replace(word, [][2]string{{"eed", "ee"}}, 1)
	}
	for _, suffix := range []string{"ed", "ing"} {
		if stem, ok := strings.CutSuffix(word, suffix); ok && shapeOf(stem).hasVowel {
			return mend(stem)
		}
	}
	return word
}

// mend undoes the change of spelling that -ed or -ing made.
func mend(stem string) string {
	shape := shapeOf(stem)
	last, size := utf8.DecodeLastRuneInString(stem)
	rest := stem[:len(stem)-size]
	switch {
	case strings.HasSuffix(stem, "at"), strings.HasSuffix(stem, "bl"), strings.HasSuffix(stem, "iz"):
		return stem + "e"
	case shape.endsInConsonant() && strings.HasSuffix(rest, stem[len(rest):]):
		if last == 'l' || last == 's' || last == 'z' {
			return stem
		}
		return rest
	case shape.measure == 1 && shape.endsShort():
		return stem + "e"
	}
	return stem
}

func doubleSuffix(word string) string {
	if strings.HasSuffix(word, "logi") { // the l counts towards the measure, so that "geology" is cut
		return replace(word, [][2]string{{"ogi", "og"}}, 1)
	}
	return replace(replace(word, [][2]string{{"alli", "al"}}, 1), doubleSuffixes, 1)
}

// tidy drops a final e, and one l of two, from a word that is long enough.
func tidy(word string) string {
	if stem, ok := strings.CutSuffix(word, "e"); ok {
		if shape := shapeOf(stem); shape.measure > 1 || shape.measure == 1 && !shape.endsShort() {
			word = stem
		}
	}
	if strings.HasSuffix(word, "ll") && shapeOf(word).measure > 1 {
		return word[:len(word)-1]
	}
	return word
}

// replace applies the first rule whose suffix the word has, if what precedes
// the suffix has at least the given measure.
func replace(word string, rules [][2]string, measure int) string {
	for _, rule := range rules {
		if word == "" || word[len(word)-1] != rule[0][len(rule[0])-1] { // quicker than comparing the endings
			continue
		}
		if stem, ok := strings.CutSuffix(word, rule[0]); ok {
			if shapeOf(stem).measure >= measure {
				return stem + rule[1]
			}
			break
		}
	}
	return word
}

func length(word string) int { return utf8.RuneCountInString(word) }

// A shape is a word's pattern of vowels and consonants.
type shape struct {
	measure  int  // how often a consonant follows a vowel
	vowels   uint // a bit for each letter, the last letter lowest
	hasVowel bool
	length   int
	last     rune
}

func shapeOf(word string) shape {
	var s shape
	for _, r := range word {
		afterVowel := s.vowels&1 == 1
		s.vowels <<= 1
		if r == 'a' || r == 'e' || r == 'i' || r == 'o' || r == 'u' || r == 'y' && s.length > 0 && !afterVowel {
			s.vowels |= 1
			s.hasVowel = true
		} else if afterVowel {
			s.measure++
		}
		s.length++
		s.last = r
	}
	return s
}

func (s shape) endsInConsonant() bool { return s.vowels&1 == 0 }

// endsShort reports a short last syllable, as in "hop" and "us".
func (s shape) endsShort() bool {
	return s.vowels&0b111 == 0b010 && (s.length == 2 || s.last != 'w' && s.last != 'x' && s.last != 'y')
}
