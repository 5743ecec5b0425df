package punkt

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
)

// A token is a word with its period, if it has one, or a piece of punctuation.
type token string

// number is the type that all numbers share.
const number = "##number##"

// tokens splits a text as the parameters were trained: periods stay on their words.
func (rules Rules) tokens(text string) []token {
	var tokens []token
	for line := range strings.SplitSeq(text, "\n") {
		for line = strings.TrimLeftFunc(line, pystr.IsSpace); line != ""; {
			n := rules.tokenLength(line)
			tokens = append(tokens, token(line[:n]))
			line = strings.TrimLeftFunc(line[n:], pystr.IsSpace)
		}
	}
	return tokens
}

func (rules Rules) tokenLength(s string) int {
	if n := dashOrEllipsis(s); n > 0 {
		return n
	}
	r, n := utf8.DecodeRuneInString(s)
	if strings.ContainsRune("()[]{}\"`:;&#*@-,", r) {
		return n
	}
	for !rules.wordOver(s[n:]) && (s[n] != ',' || !rules.wordOver(s[n+1:])) {
		_, size := utf8.DecodeRuneInString(s[n:])
		n += size
	}
	return n
}

// wordOver reports whether a word ends when rest is what remains of its line.
func (rules Rules) wordOver(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || pystr.IsSpace(r) || rules.endsWord(r) || dashOrEllipsis(rest) > 0
}

// dashOrEllipsis returns the length of the "--", ".." or ". . ." with which s
// starts, each as long as it goes on.
func dashOrEllipsis(s string) int {
	if strings.HasPrefix(s, "--") || strings.HasPrefix(s, "..") {
		return len(s) - len(strings.TrimLeft(s, s[:1]))
	}
	length := 0
	for at, dots := 0, 1; strings.HasPrefix(s[at:], "."); dots++ {
		if dots >= 3 {
			length = at + 1
		}
		r, size := utf8.DecodeRuneInString(s[at+1:])
		if !pystr.IsSpace(r) {
			break
		}
		at += 1 + size
	}
	return length
}

// kind returns the type under which the parameters know the token.
func (t token) kind(withoutPeriod bool) string {
	if t.isNumber() {
		return number
	}
	kind := pystr.Lower(string(t))
	if withoutPeriod && kind != "." {
		return strings.TrimSuffix(kind, ".")
	}
	return kind
}

func (t token) isNumber() bool {
	s := strings.TrimPrefix(string(t), "-")
	if s != "" && (s[0] == '.' || s[0] == ',') {
		s = s[1:]
	}
	return unicode.IsDigit(token(s).first()) &&
		!strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) && r != '.' && r != ',' && r != '-' })
}

func (t token) first() rune {
	r, _ := utf8.DecodeRuneInString(string(t))
	return r
}

// isInitial reports whether the token is one letter and a period.
func (t token) isInitial() bool {
	r, size := utf8.DecodeRuneInString(string(t))
	return t[size:] == "." && pystr.IsWord(r) && !unicode.IsDigit(r)
}

func (t token) isEllipsis() bool { return len(t) > 1 && strings.Trim(string(t), ".") == "" }
