package audit

import (
	"crypto/sha256"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/wording"
)

type digest [12]byte

func digestOf(text []byte) digest {
	sum := sha256.Sum256(text)
	return digest(sum[:])
}

// A fingerprint stands for a text, so that a corpus need not be held in memory.
// It knows the text both as it is and with case and spacing ignored.
type fingerprint struct{ exact, loose digest }

func fingerprintOf(text string) fingerprint {
	return fingerprint{digestOf([]byte(text)), digestOf([]byte(wording.Loosen(text)))}
}

// then returns the fingerprint of one text followed by another.
func (f fingerprint) then(g fingerprint) fingerprint {
	return fingerprint{digestOf(append(f.exact[:], g.exact[:]...)), digestOf(append(f.loose[:], g.loose[:]...))}
}

type textSet struct{ exact, loose map[digest]bool }

func newTextSet() textSet { return textSet{map[digest]bool{}, map[digest]bool{}} }

func (s textSet) has(f fingerprint) (exact, loose bool) { return s.exact[f.exact], s.loose[f.loose] }

func (s textSet) hasAny(texts []string) (exact, loose bool) {
	for _, text := range texts {
		hasExact, hasLoose := s.has(fingerprintOf(text))
		exact, loose = exact || hasExact, loose || hasLoose
	}
	return exact, loose
}

// add puts a text in the set, and reports whether it was there before.
func (s textSet) add(f fingerprint) (exact, loose bool) {
	exact, loose = s.has(f)
	s.exact[f.exact], s.loose[f.loose] = true, true
	return exact, loose
}

// saysNothing reports whether a text has no letter or digit, or is what a
// scraper, translator or spreadsheet writes in place of one.
func saysNothing(text string) bool {
	const longestPlaceholder = 64
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return true
	}
	if len(strings.TrimSpace(text)) > longestPlaceholder {
		return false
	}
	switch wording.Loosen(text) {
	case "#error!", "undefined", "[deleted]", "[removed]", "issue: couldn't translate":
		return true
	}
	return records.ResemblesNoValue(text)
}

// endsInNone reports whether Python's None was joined to the end of a text.
func endsInNone(text string) bool {
	rest, ok := strings.CutSuffix(strings.TrimSpace(text), "None")
	return ok && strings.TrimRightFunc(rest, unicode.IsSpace) != rest
}
