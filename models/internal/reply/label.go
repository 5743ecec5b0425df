package reply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// LabelNames are what a reply may call its label.
var LabelNames = []string{"label", "verdict", "answer"}

// Label returns the label of the set that a text gives, under one of the names or of LabelNames.
func Label(text string, set, names []string) (string, error) {
	names = slices.Concat(names, LabelNames)
	bare := text
	if strings.ContainsAny(text, `<\`) {
		text, bare = answerTag.ReplaceAllString(text, "\nAnswer: $1$2$3\n"), answerTag.ReplaceAllString(text, "$1$2$3")
	}
	if slices.Contains(set, bare) { // it may be all punctuation, or differ from another only in that
		return bare, nil
	}
	o, err := findObject(text)
	switch {
	case errors.Is(err, errNoObject), errors.Is(err, errBroken) && strings.Count(text, "{") == 1:
		return newLabelReader(set, names).inWords(text)
	case err != nil:
		return "", err
	}
	value := o.value(slices.Concat(names, finalNames(names)), "")
	if slices.Contains(set, value) && len(o.fields) == 1 && o.before+o.after == "" {
		return value, nil
	}
	return newLabelReader(set, names).inObject(o, value)
}

// FindLabel returns the one label of the set that a text spells.
func FindLabel(text string, set []string) (label string, ok bool) {
	if slices.Contains(set, text) {
		return text, true
	}
	label = newLabelReader(set, nil).bySpelling[spelling(splitWords(text))]
	return label, label != ""
}

type labelReader struct {
	set, names []string
	bySpelling map[string]string // the label is empty where several are spelt alike
	mostWords  int               // that a label may be written in
}

func newLabelReader(set, names []string) labelReader {
	r := labelReader{set: set, names: names, bySpelling: map[string]string{}, mostWords: 4} // NOTENOUGHINFO may be written apart
	for _, label := range set {
		words := splitWords(label)
		key := spelling(words)
		if _, taken := r.bySpelling[key]; taken || key == "" {
			label = ""
		}
		r.bySpelling[key], r.mostWords = label, max(r.mostWords, len(words))
	}
	return r
}

func (r labelReader) inWords(text string) (string, error) { return r.agreedLabel(r.mentions(text)) }

// inObject reads an object whose answer is value. The object may explain itself
// freely, but its other fields for an answer count as words that follow it.
func (r labelReader) inObject(o object, value string) (string, error) {
	label, err := value, error(nil)
	if !slices.Contains(r.set, value) {
		label, err = r.inWords(value)
	}
	if err != nil {
		return "", err
	}
	lines := []string{o.after}
	for _, name := range r.names {
		lines = append(lines, o.value([]string{name}, value))
	}
	if final := o.value(finalNames(r.names), value); final != "" {
		lines = append(lines, "Final answer: "+final)
	}
	after := strings.Join(lines, "\n")
	given := mention{label: label, role: marked, rest: after}
	return r.agreedLabel(slices.Concat(r.mentions(o.before), []mention{given}, r.mentions(after)))
}

// A role is what a reply does with a label where it writes it.
type role int

const (
	named  role = iota // it only names or weighs it: "if that were true"
	stated             // it says so at its start or its end: "False, the figure is wrong."
	marked             // it calls it the answer: "Verdict: False"
)

// A mention is one place at which a reply writes a label.
type mention struct {
	label  string
	role   role
	denied bool   // as in "not true"
	rest   string // the reply from there on
}

// agreedLabel returns the label that the mentions agree on.
func (r labelReader) agreedLabel(mentions []mention) (string, error) {
	last := -1
	for i, m := range mentions {
		if !m.denied && m.role >= stated && (last < 0 || m.role >= mentions[last].role) {
			last = i
		}
	}
	if last < 0 {
		return "", fmt.Errorf("the reply is not one of the labels %s", r.listed())
	}
	answer := mentions[last]
	for i, m := range mentions {
		switch {
		case i < last && answer.role == marked && m.role == named:
		case m.denied && m.label == answer.label:
			return "", fmt.Errorf("the reply both gives and denies %s", m.label)
		case !m.denied && m.label != answer.label:
			return "", fmt.Errorf("the reply names both %s and %s", answer.label, m.label)
		}
	}
	if amendment.MatchString(answer.rest) {
		return "", errAmended
	}
	return answer.label, nil
}

// listed names the labels, or the ends of a long scale.
func (r labelReader) listed() string {
	if len(r.set) > 12 {
		return strings.Join(r.set[:10], ", ") + ", …, " + r.set[len(r.set)-1]
	}
	return strings.Join(r.set, ", ")
}

var (
	// listNumber matches the number of a step, which is no label even if the list ends there.
	listNumber = regexp.MustCompile(`(?m)^[ \t]*\d+[.)][ \t]+`)

	// retoldClaim matches the start of a sentence that repeats the claim before it judges it.
	retoldClaim = regexp.MustCompile(`(?i)\b(?:the|this) (?:claim|statement),? (?:that [^.,;:!?\n]*?|["“][^"”\n]*["”],?) is `)
)

// mentions returns where a text writes labels. The longest is taken, so that "mostly true" does not also name "true".
func (r labelReader) mentions(text string) []mention {
	text = listNumber.ReplaceAllString(text, "")
	words := splitWords(retoldClaim.ReplaceAllString(text, "the claim is "))
	sentences := sentencesOf(words)
	var mentions []mention
	for start := 0; start < len(words); {
		label, n := r.labelAt(words[start:])
		if n == 0 {
			start++
			continue
		}
		p := phrase{words[:start], words[start : start+n], words[start+n:], sentences[start]}
		if !p.isEverydayWord() {
			mentions = append(mentions, mention{label, p.role(r.names), p.isDenied(), p.last().rest})
		}
		start += n
	}
	return mentions
}

// labelAt returns the longest label that words begin with, and how many it takes, which is 0 if there is none.
func (r labelReader) labelAt(words []word) (label string, n int) {
	for i := range min(r.mostWords, len(words)) {
		if found := r.bySpelling[spelling(words[:i+1])]; found != "" {
			label, n = found, i+1
		}
		if strings.Contains(words[i].gap, "\n") {
			break
		}
	}
	return label, n
}
