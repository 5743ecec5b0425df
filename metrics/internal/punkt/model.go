package punkt

import (
	_ "embed" // for the parameters
	"strconv"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/metrics/internal/packed"
	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
)

// The parameters are written by ../generate; their notice is in LICENSE.
//
//go:embed english.tsv.gz
var englishTable string

// A model is what Punkt learned from its training text.
type model struct {
	abbreviations map[string]bool
	starters      map[string]bool // words that often start a sentence
	collocations  map[[2]string]bool
	cases         map[string]cases
}

// cases is a set of the ways in which a word was seen written.
type cases int

const (
	upperAtStart cases = 2 << iota
	upperInside
	upperElsewhere
	lowerAtStart
	lowerInside
	lowerElsewhere

	anyUpper = upperAtStart | upperInside | upperElsewhere
	anyLower = lowerAtStart | lowerInside | lowerElsewhere
)

var english = sync.OnceValue(func() *model {
	table := packed.Text(englishTable)
	m := &model{map[string]bool{}, map[string]bool{}, map[[2]string]bool{}, make(map[string]cases, strings.Count(table, "\n"))}
	for line := range strings.SplitSeq(table, "\n") {
		section, entry, _ := strings.Cut(line, "\t")
		word, value, _ := strings.Cut(entry, "\t")
		switch section {
		case "abbreviation":
			m.abbreviations[word] = true
		case "starter":
			m.starters[word] = true
		case "collocation":
			m.collocations[[2]string{word, value}] = true
		case "cases":
			bits, _ := strconv.Atoi(value)
			m.cases[word] = cases(bits)
		}
	}
	return m
})

// looksFinal reports whether a token would end a sentence, judged on its own.
func (m *model) looksFinal(t token) bool {
	if t == "?" || t == "!" {
		return true
	}
	word, period := strings.CutSuffix(string(t), ".")
	if !period || strings.HasSuffix(word, ".") {
		return false
	}
	word = pystr.Lower(word)
	return !m.abbreviations[word] && !m.abbreviations[word[strings.LastIndexByte(word, '-')+1:]]
}

// endsSentence reports whether t ends a sentence, given the token after it.
func (m *model) endsSentence(t, next token) bool {
	final := m.looksFinal(t)
	if !strings.HasSuffix(string(t), ".") {
		return final
	}
	kind, nextKind := t.kind(true), next.kind(m.looksFinal(next))
	seen := m.cases[nextKind]
	upper := pystr.IsUpper(next.first())
	// A word's case is evidence only if the word was seen written otherwise elsewhere.
	starts := upper && (seen&anyLower != 0 && seen&upperInside == 0 || m.starters[nextKind])
	continues := len(next) == 1 && strings.Contains(";:,.!?", string(next)) ||
		pystr.IsLower(next.first()) && (seen&anyUpper != 0 || seen&lowerAtStart == 0)
	switch {
	case m.collocations[[2]string{kind, nextKind}]:
		return false
	case t.isInitial(): // a word that is always capitalized is taken for the surname
		return final && !continues && (!upper || seen&anyLower != 0)
	case !final: // an abbreviation or an ellipsis may also end its sentence
		return starts && (t.isEllipsis() || !strings.HasSuffix(string(t), ".."))
	case kind == number: // it may be an ordinal
		return !continues
	}
	return true
}
