package evidence

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
)

// Quoted returns the id of the first passage that holds a sentence word for
// word. Letter case, punctuation and spacing may differ, and an ellipsis in the
// sentence stands for any words.
func Quoted(sentence string, passages []datasets.Document) (source string, ok bool) {
	var parts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(sentence, "…", "..."), "...") {
		if words := words(part); len(words) > 0 {
			parts = append(parts, " "+strings.Join(words, " ")+" ")
		}
	}
	if len(parts) == 0 {
		return "", false
	}
	for _, passage := range passages {
		if holdsInOrder(" "+strings.Join(words(passage.Text), " ")+" ", parts) {
			return passage.ID, true
		}
	}
	return "", false
}

// Origin returns the part of a passage that a statement comes from: the fewest sentences in a row
// that hold it word for word, or else the one most like it, or else, if none shares a word, them all.
func Origin(statement, passage string) string {
	sentences := Sentences(passage)
	holds := func(from, to int) bool {
		_, quoted := Quoted(statement, []datasets.Document{{Text: strings.Join(sentences[from:to], " ")}})
		return quoted
	}
	if holds(0, len(sentences)) {
		end := sort.Search(len(sentences), func(to int) bool { return holds(0, to) })
		start := sort.Search(end, func(from int) bool { return !holds(from+1, end) })
		return strings.Join(sentences[start:end], " ")
	}
	likeness := Likeness(statement, sentences)
	if len(sentences) == 0 || slices.Max(likeness) == 0 {
		return passage
	}
	return sentences[slices.Index(likeness, slices.Max(likeness))]
}

func holdsInOrder(text string, parts []string) bool {
	for _, part := range parts {
		at := strings.Index(text, part)
		if at < 0 {
			return false
		}
		text = text[at+len(part)-1:] // the space between two parts serves both
	}
	return true
}

// window is how many sentences in a row one statement may draw on.
const window = 3

// Closest returns the id of the passage that is most like a statement in other
// words, and the share of the statement's words that stand in three of its
// sentences in a row. Sentences that lack one of the statement's numbers have a
// share of 0. Of equally close passages it takes the first.
func Closest(statement string, passages []datasets.Document) (source string, share float64) {
	return closest(words(statement), passages)
}

// ClosestToAnswer is Closest by the distinct words that an answer adds to its question, since any passage that was found has the others.
func ClosestToAnswer(question, answer string, passages []datasets.Document) (source string, share float64) {
	asked := words(question)
	added := slices.DeleteFunc(words(answer), func(word string) bool { return slices.Contains(asked, word) })
	return closest(wording.Set(added), passages)
}

func closest(wanted []string, passages []datasets.Document) (source string, share float64) {
	for _, passage := range passages {
		var all []string
		starts := []int{0} // of each sentence among all the words, and then their end
		for _, sentence := range Sentences(passage.Text) {
			all = append(all, words(sentence)...)
			starts = append(starts, len(all))
		}
		last := len(starts) - 1
		for i := range last {
			if s := shareIn(wanted, all[starts[i]:starts[min(i+window, last)]]); s > share {
				source, share = passage.ID, s
			}
		}
	}
	return source, share
}

func shareIn(wanted, text []string) float64 {
	found := 0
	for _, word := range wanted {
		if slices.Contains(text, word) {
			found++
		} else if strings.ContainsFunc(word, unicode.IsDigit) {
			return 0
		}
	}
	return float64(found) / float64(max(len(wanted), 1))
}
