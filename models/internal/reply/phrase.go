package reply

import (
	"slices"
	"strings"
)

// The English that the reader knows. Any other word around a label leaves it merely named.
var (
	subjects     = []string{"claim", "statement", "text"}
	copulas      = setOf("is be")
	consequences = setOf("so therefore thus hence")
	reasons      = setOf("because since based")
	denials      = setOf("not t cannot never neither nor none nothing hardly nicht pas não non") // "t" is the end of "isn't"
	connectives  = setOf("and but because since which making meaning")
	determiners  = setOf("the a an no any some its their")
	doubts       = setOf("if whether unless suppose assuming maybe perhaps initially glance sorry")
	qualifiers   = setOf("partly partially mostly somewhat part")
	contrasts    = setOf("but however although though yet")

	// A label that one of these follows describes no other thing.
	notThings = setOf(`claim statement label verdict answer one it this that the i wait actually
		because since as and or but is was would in on for given based`)
)

// A sentence holds what bears on every label in it.
type sentence struct {
	first, last bool // of the reply
	doubts      bool // it asks or supposes
	contrast    int  // how many words of the reply precede its last "but", or 0
}

// sentencesOf returns the sentence of each word.
func sentencesOf(words []word) []*sentence {
	sentences := make([]*sentence, len(words))
	s := &sentence{first: true}
	for i, w := range words {
		sentences[i] = s
		s.doubts = s.doubts || w.in(doubts) || strings.ContainsAny(w.gap, "?？؟")
		if w.in(contrasts) {
			s.contrast = i
		}
		s.last = i == len(words)-1
		if w.endsSentence() {
			s = &sentence{}
		}
	}
	return sentences
}

// A phrase is the words of a label, between the other words of a reply.
type phrase struct {
	before, own, after []word
	sentence           *sentence
}

func (p phrase) last() word { return p.own[len(p.own)-1] }

// lastClause returns the words of the clause that the last of words is in, as far back as a lead-in may reach.
func lastClause(words []word) []word {
	const longest = 12
	start := max(0, len(words)-1)
	for start > 0 && len(words)-start < longest && !words[start-1].endsClause() && !words[start-1].in(consequences) {
		start--
	}
	return words[start:]
}

// lead returns the words before the label in its own clause.
func (p phrase) lead() []word {
	if len(p.before) == 0 || p.before[len(p.before)-1].endsClause() {
		return nil
	}
	return lastClause(p.before)
}

// isDenied reports a denial earlier in the label's clause, as in "not true" and
// "no tweet supports it". That of "no it is false" is an exclamation, and denies nothing.
func (p phrase) isDenied() bool {
	next := p.own[0]
	for _, w := range slices.Backward(p.lead()) {
		if w.in(connectives) {
			return false
		}
		if w.in(denials) || w.text == "no" && !next.in(notThings) {
			return true
		}
		next = w
	}
	return false
}

// isEverydayWord reports whether the label only describes another thing, as in
// "the true cost", "no doubt" and "4 million".
func (p phrase) isEverydayWord() bool {
	if len(p.own) > 1 || p.last().endsClause() || p.after[0].in(notThings) || p.after[0].isNumber() {
		return false
	}
	lead := p.lead()
	if p.last().capital && len(lead) > 0 {
		return false
	}
	return p.last().in(determiners) || p.last().isNumber() || len(lead) > 0 && lead[len(lead)-1].in(determiners)
}

// role says what the reply does with the label. The names are what it may call its answer.
func (p phrase) role(names []string) role {
	if p.sentence.doubts || p.isQualified() || !p.last().endsClause() && !p.after[0].in(reasons) {
		return named
	}
	lead := slices.DeleteFunc(slices.Clone(p.lead()), func(w word) bool { return w.in(denials) })
	afterMark := len(lead) == 0 && len(p.before) > 0 && strings.ContainsAny(p.before[len(p.before)-1].gap, ":：\n—–-")
	if afterMark {
		lead = lastClause(p.before)
	}
	afterCopula := len(lead) > 0 && lead[len(lead)-1].in(copulas)
	switch {
	case leadsIn(lead, names...) && (afterMark || afterCopula || len(lead) == 1):
		return marked
	case p.sentence.contrast >= len(p.before)+len(p.own): // "True, but the figure is wrong."
		return named
	case len(p.before) == 0, len(p.after) == 0 && p.opensLine():
		return stated
	case afterCopula && leadsIn(lead, subjects...) && !p.isQuoted(lead) && (p.sentence.first || p.sentence.last):
		return stated
	}
	return named
}

// isQualified reports whether the next words make the label less than an answer,
// as in "True, in part", "True - 10%", "True: no" and "No, I can't say".
func (p phrase) isQualified() bool {
	if p.last().endsSentence() {
		return false
	}
	next := p.after[0]
	return next.text == "i" || next.isNumber() || strings.Contains(p.last().gap, ":") && next.endsClause() ||
		slices.ContainsFunc(p.after[:min(2, len(p.after))], func(w word) bool { return w.in(qualifiers) })
}

// isQuoted reports whether the lead-in opens a quotation, whose words are another's.
func (p phrase) isQuoted(lead []word) bool {
	earlier := p.before[:len(p.before)-len(lead)]
	if len(earlier) == 0 {
		return false
	}
	gap := earlier[len(earlier)-1].gap
	return strings.HasSuffix(gap, `"`) || strings.HasSuffix(gap, "“")
}

// opensLine is false after a line that ends with a colon, which calls the label something else.
func (p phrase) opensLine() bool {
	gap := p.before[len(p.before)-1].gap
	return strings.Contains(gap, "\n") && !strings.Contains(gap, ":")
}
