package figure

import (
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// builtIn is the font of all type. It comes with gonum, has the Latin, Greek and
// Cyrillic alphabets, and is as wide as Arial and Helvetica.
var builtIn = font.Font{Typeface: "Liberation", Variant: "Sans"}

// missingGlyph takes the place, in PNG and PDF, of a character that the font cannot set.
const missingGlyph = '□'

func face(size vg.Length) font.Face { return font.DefaultCache.Lookup(builtIn, size) }

// emExtents are the font's extents at size 1.
var emExtents = sync.OnceValue(func() font.Extents { return new(face(1)).Extents() })

// A glyph is how the font sets a character.
type glyph struct {
	ems     vg.Length // its width
	missing bool
}

// glyphs holds the glyph of each rune that was asked for, since gonum measures every label many times.
var glyphs sync.Map

func glyphOf(r rune) glyph {
	known, _ := glyphs.Load(r)
	if g, ok := known.(glyph); ok {
		return g
	}
	// An SVG viewer may set an ideograph, one em wide, where the font has nothing.
	g, f := glyph{ems: 1, missing: true}, face(1)
	index, err := f.Face.GlyphIndex(nil, r)
	// The font has Hebrew letters, but they would come out from left to right.
	if err == nil && index != 0 && !unicode.Is(unicode.Hebrew, r) {
		g = glyph{ems: f.Width(string(r))}
	}
	glyphs.Store(r, g)
	return g
}

func hasGlyphs(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return glyphOf(r).missing })
}

// withBoxes is a canvas that writes missingGlyph for each character that the font cannot set.
type withBoxes struct{ vg.Canvas }

func (c withBoxes) FillString(face font.Face, start vg.Point, text string) {
	boxed := strings.Map(func(r rune) rune {
		if glyphOf(r).missing {
			return missingGlyph
		}
		return r
	}, text)
	if boxed != text {
		start.X *= Width(boxed, 1) / Width(text, 1)
	}
	c.Canvas.FillString(face, start, boxed)
}
