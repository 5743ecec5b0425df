package argument

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"

	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/internal/runetable"
)

// wrap breaks a text into lines of at most room ems, at spaces where it can.
func wrap(text string, room float64) []string {
	var lines []string
	var line []rune
	used := 0.0
	for word := range strings.FieldsSeq(printable.Line(text)) {
		if len(line) > 0 && used+ems(' ')+length(word) <= room {
			line, used = append(line, ' '), used+ems(' ')
		} else if len(line) > 0 {
			lines, line, used = append(lines, string(line)), line[:0], 0
		}
		for _, r := range word {
			if ems(r) > 0 && used+ems(r) > room {
				lines, line, used = append(lines, string(line)), line[:0], 0
			}
			line, used = append(line, r), used+ems(r)
		}
	}
	if len(line) > 0 {
		lines = append(lines, string(line))
	}
	return lines
}

func length(word string) float64 {
	total := 0.0
	for _, r := range word {
		total += ems(r)
	}
	return total
}

func ems(r rune) float64 { return widths.At(r) }

var widths = runetable.New(guessWidth)

// guessWidth is a generous guess at a character's width in ems, since the viewer picks the font.
func guessWidth(r rune) float64 {
	switch {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case strings.ContainsRune(" fijlrt.,:;'!()", r):
		return 0.35
	case strings.ContainsRune("mwMW@%—", r), r >= 0x2600:
		return 1.05
	case unicode.In(r, unicode.Tamil, unicode.Telugu, unicode.Malayalam, unicode.Kannada):
		return 0.95
	case unicode.IsUpper(r), r >= 0x0900 && r < 0x1E00:
		return 0.78
	case r >= 0x0370:
		return 0.66
	}
	return 0.6
}

// rightToLeft reports the direction of a text's first letter.
func rightToLeft(text string) bool {
	for _, r := range text {
		properties, _ := bidi.LookupRune(r)
		if unicode.IsLetter(r) {
			return properties.Class() == bidi.R || properties.Class() == bidi.AL
		}
	}
	return false
}
