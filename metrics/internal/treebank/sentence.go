package treebank

import "github.com/claimgrid/claimgrid/metrics/internal/pystr"

// These stand in the text for what is not a character.
const (
	outside      rune = -1
	openingQuote rune = -2
)

// A sentence is a text with the cuts made so far.
type sentence struct {
	text []rune
	cut  []bool // cut[i] lies before text[i]
}

func newSentence(text string) *sentence {
	runes := []rune(text)
	return &sentence{text: runes, cut: make([]bool, len(runes)+1)}
}

func (s *sentence) at(i int) rune {
	if i < 0 || i >= len(s.text) {
		return outside
	}
	return s.text[i]
}

func (s *sentence) isWord(i int) bool { return pystr.IsWord(s.at(i)) }

// breakAt reports whether no token can span the place before text[i].
func (s *sentence) breakAt(i int) bool {
	return i == 0 || i == len(s.text) || s.cut[i] || pystr.IsSpace(s.text[i-1]) || pystr.IsSpace(s.text[i])
}

// has reports whether the ASCII string stands uncut at i.
func (s *sentence) has(i int, ascii string) bool {
	for k := range len(ascii) {
		if s.at(i+k) != rune(ascii[k]) || k > 0 && s.cut[i+k] {
			return false
		}
	}
	return true
}

// spells is has in any letter case.
func (s *sentence) spells(i int, ascii string) bool {
	for k := range len(ascii) {
		if pystr.Fold(s.at(i+k)) != rune(ascii[k]) || k > 0 && s.cut[i+k] {
			return false
		}
	}
	return true
}

// folded returns the low byte of each character's folded form. It holds every string that the text spells.
func (s *sentence) folded() []byte {
	folded := make([]byte, len(s.text))
	for i, r := range s.text {
		folded[i] = byte(pystr.Fold(r))
	}
	return folded
}

func (s *sentence) isolate(from, to int) { s.cut[from], s.cut[to] = true, true }

// isolateEach makes a token of each punctuation mark that is chosen.
func (s *sentence) isolateEach(chosen func(rune) bool) {
	for i, r := range s.text {
		if plain := r == ' ' || 'a' <= r && r <= 'z'; !plain && chosen(r) {
			s.isolate(i, i+1)
		}
	}
}

// isolatePairs makes tokens of a run of r two at a time, from the left.
func (s *sentence) isolatePairs(r rune) {
	for i := 0; i+1 < len(s.text); i++ {
		if s.text[i] == r && s.text[i+1] == r && !s.cut[i+1] {
			s.isolate(i, i+2)
			i++
		}
	}
}

// isolateRuns makes a token of each run of r that is long enough.
func (s *sentence) isolateRuns(r rune, shortest int) {
	for i := 0; i < len(s.text); i++ {
		from := i
		for s.at(i) == r {
			i++
		}
		if i-from >= shortest {
			s.isolate(from, i)
		}
	}
}

// tokens appends the pieces between cuts and spaces. Straight double quotes
// take the Treebank's spelling.
func (s *sentence) tokens(words []string) []string {
	from := 0
	for to := 1; to <= len(s.text); to++ {
		if !s.breakAt(to) {
			continue
		}
		switch first := s.text[from]; {
		case first == openingQuote:
			words = append(words, "``")
		case first == '"':
			words = append(words, "''")
		case !pystr.IsSpace(first):
			words = append(words, string(s.text[from:to]))
		}
		from = to
	}
	return words
}
