// Package labels reads a label from a model's reply, and counts votes.
package labels

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/models"
)

// Read returns the label that a reply gives. The reply must open with a whole
// label, alone in its sentence or line but for a lead-in such as "Verdict:", or
// hold JSON with a "label" or "verdict". What follows may not name another label.
// So "Not True" and "True or False" are unreadable, not guesses.
func Read(reply models.Reply, set []string) (string, error) {
	opening, rest := splitOpening(reply.Text)
	var object struct{ Label, Verdict any }
	if reply.JSON(&object) == nil {
		// The object may explain itself freely, but may not contradict itself or the words around it.
		label, verdict := scalar(object.Label), scalar(object.Verdict)
		before, _, _ := strings.Cut(reply.Text, "{")
		after := reply.Text[strings.LastIndex(reply.Text, "}")+1:]
		opening, rest = cmp.Or(label, verdict), verdict+" "+before+" "+after
	}
	label, ok := Find(opening, set)
	if !ok {
		return "", models.Failf(models.Unreadable, "the reply is not one of the labels %s", strings.Join(set, ", "))
	}
	for _, named := range namedIn(rest, set) {
		if named != label {
			return "", models.Failf(models.Unreadable, "the reply names both %s and %s", label, named)
		}
	}
	return label, nil
}

// Find returns the label that a text spells, whatever its case and punctuation.
func Find(text string, set []string) (label string, ok bool) {
	i := slices.Index(set, text)
	if i < 0 && words(text) != "" {
		i = slices.IndexFunc(set, func(label string) bool { return words(label) == words(text) })
	}
	if i < 0 {
		return "", false
	}
	return set[i], true
}

func scalar(value any) string {
	switch value {
	case true:
		return "true"
	case false:
		return "false"
	}
	text, _ := value.(string)
	return text
}

// splitOpening returns the words of the first sentence that is more than a
// lead-in, without the lead-in, and the text after that sentence.
func splitOpening(text string) (opening, rest string) {
	leadIns := []string{"the claim is", "the verdict is", "the label is", "the answer is", "final verdict", "final answer", "verdict", "label", "answer"}
	for rest = text; opening == "" && rest != ""; {
		sentence := rest
		if end := strings.IndexAny(rest, ".!\n"); end >= 0 {
			sentence, rest = rest[:end], rest[end+1:]
		} else {
			rest = ""
		}
		if strings.Contains(sentence, "?") {
			return "?", rest
		}
		opening = words(sentence)
		for _, leadIn := range leadIns {
			if after, ok := strings.CutPrefix(opening+" ", leadIn+" "); ok {
				opening = strings.TrimSpace(after)
				break
			}
		}
	}
	return opening, rest
}

// namedIn returns the labels that stand in text as whole words. Longer labels
// are taken first, so "mostly true" does not also name "true".
func namedIn(text string, set []string) []string {
	text = " " + words(text) + " "
	var named []string
	for _, label := range slices.SortedStableFunc(slices.Values(set), func(a, b string) int { return len(b) - len(a) }) {
		phrase := " " + words(label) + " "
		if strings.Contains(text, phrase) {
			named = append(named, label)
		}
		for strings.Contains(text, phrase) {
			text = strings.ReplaceAll(text, phrase, " | ")
		}
	}
	return named
}

// words lower-cases text and leaves one space between its words.
func words(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}), " ")
}

// Majority returns the most frequent of votes; of several, the one that came first.
func Majority(votes []string) string {
	counts := map[string]int{}
	for _, vote := range votes {
		counts[vote]++
	}
	winner := ""
	for _, vote := range votes {
		if counts[vote] > counts[winner] {
			winner = vote
		}
	}
	return winner
}
