package reply

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A word is a run of letters, or a number with its sign and its decimals.
type word struct {
	text    string // in lower case
	capital bool   // it has a capital letter in the reply
	gap     string // what stands between it and the next word
	rest    string // all that follows it
}

var (
	anyWord      = regexp.MustCompile(`[-−–]?(?:\d+(?:[.,]\d+)*|\.\d+)%?|[\pL\pN\pM]+`)
	zeroDecimals = regexp.MustCompile(`(\d)\.00?$`)
	minusSigns   = strings.NewReplacer("−", "-", "–", "-")
)

func splitWords(text string) []word {
	var words []word
	end := 0
	for _, at := range anyWord.FindAllStringIndex(text, -1) {
		spelt := text[at[0]:at[1]]
		if len(words) > 0 {
			if at[0] == end { // as in "class-1" and "1-2", where the mark is no sign
				spelt = strings.TrimLeft(spelt, "-−–.")
			}
			words[len(words)-1].gap = text[end : at[1]-len(spelt)]
		}
		end = at[1]
		lower := strings.ToLower(spelt)
		w := word{text: lower, capital: lower != spelt, gap: text[end:], rest: text[end:]}
		if w.isNumber() {
			w.text = zeroDecimals.ReplaceAllString(minusSigns.Replace(lower), "$1")
		}
		words = append(words, w)
	}
	return words
}

func (w word) isNumber() bool { return !strings.ContainsFunc(w.text, unicode.IsLetter) }

func (w word) endsSentence() bool {
	return w.gap == w.rest || strings.ContainsAny(w.gap, ".!?\n。！？।؟")
}

func (w word) endsClause() bool {
	return w.endsSentence() || strings.ContainsAny(w.gap, ",;:()—–，；：、،") || strings.Contains(w.gap, " - ")
}

func (w word) in(set map[string]bool) bool { return set[w.text] }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// spelling returns what stays of words whatever their case, spacing and
// punctuation. Two numbers are kept apart.
func spelling(words []word) string {
	var out strings.Builder
	for i, w := range words {
		if i > 0 && w.isNumber() && words[i-1].isNumber() {
			out.WriteByte(' ')
		}
		out.WriteString(w.text)
	}
	return out.String()
}

// fillers are the words that a lead-in may have beside its name for the answer.
var fillers = setOf(`sure certainly okay of course here is are s would be the this a an my your
	final correct best most appropriate main central core short brief concise normalized normalised extracted revised corrected
	in from for based on post text one two sentence overall evidence shows indicates i conclude that`)

// leadsIn reports whether words say no more than that what follows is one of
// the named things, as "Here is the claim" and "Final verdict" do.
func leadsIn(words []word, names ...string) bool {
	named := func(w word) bool { return slices.Contains(names, w.text) }
	return slices.ContainsFunc(words, named) && !slices.ContainsFunc(words, func(w word) bool { return !named(w) && !w.in(fillers) })
}

// presents reports whether words name one of the things, and give it no subject of its own as "a summary of jobs added" does.
func presents(words []word, names []string) bool {
	i := slices.IndexFunc(words, func(w word) bool { return slices.Contains(names, w.text) })
	return i >= 0 && (len(words) < i+3 || words[i+1].text != "of" || words[i+2].in(fillers))
}
