package drawing

import (
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// Missing takes the place, in PNG and PDF, of a character that the built-in
// font cannot set. That font has the Latin, Greek and Cyrillic alphabets.
const Missing = '□'

// builtIn is Liberation Sans, whose widths are those of Arial and Helvetica.
var builtIn = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err) // the font is compiled in
	}
	return f
})

// advance returns the width of a character in ems, if the font can set it.
// It has Hebrew letters too, but they would come out from left to right.
func advance(r rune) (ems float64, ok bool) {
	f := builtIn()
	glyph, err := f.GlyphIndex(nil, r)
	if err != nil || glyph == 0 || unicode.Is(unicode.Hebrew, r) {
		return 0, false
	}
	em := fixed.Int26_6(f.UnitsPerEm())
	width, err := f.GlyphAdvance(nil, glyph, em, font.HintingNone)
	return float64(width) / float64(em), err == nil
}

// Width returns the room that a text needs in any of the formats. An SVG viewer
// with neither Arial nor its likes falls back on DejaVu Sans, which is wider.
func Width(text string, size float64) float64 { return 1.15 * length(text, size) }

func length(text string, size float64) float64 {
	total := 0.0
	for _, r := range norm.NFC.String(printable.Line(text)) {
		ems, ok := advance(r)
		if !ok {
			ems = 1 // as wide as an ideograph, which an SVG viewer may set there
		}
		total += ems
	}
	return total * size
}

// spell returns the text as the built-in font sets it.
func spell(text string) string {
	return strings.Map(func(r rune) rune {
		if _, ok := advance(r); !ok {
			return Missing
		}
		return r
	}, norm.NFC.String(text))
}

// HasMissing reports whether PNG and PDF will show Missing for some character.
func (d *Drawing) HasMissing() bool {
	for _, t := range d.Texts {
		if spell(t.Text) != norm.NFC.String(t.Text) {
			return true
		}
	}
	return false
}
