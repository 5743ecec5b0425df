package drawing

import (
	"image"
	"image/color"
)

// shades is the number of steps of smoothing between no ink and full ink.
const shades = 16

// A sheet is a white image of one byte a pixel. A chart has few inks, and a PNG
// with a palette is written several times as fast as one in full colour.
type sheet struct {
	*image.Paletted
	blends map[color.RGBA]*blends
}

// blends holds, for one ink, what each palette entry becomes under each shade
// of it: the new entry plus one, or zero until that is first needed.
type blends [256][shades]uint16

func newSheet(width, height int) *sheet {
	white := color.Palette{color.RGBA{255, 255, 255, 255}}
	return &sheet{image.NewPaletted(image.Rect(0, 0, width, height), white), map[color.RGBA]*blends{}}
}

// prepare gives each ink's shades on white an entry, before the rarer blends of
// one ink with another can fill the palette.
func (s *sheet) prepare(ink color.RGBA) {
	if !painted(ink) || s.blends[ink] != nil {
		return
	}
	s.blends[ink] = new(blends)
	for shade := 1; shade < shades; shade++ {
		s.blends[ink][0][shade] = s.blend(0, ink, shade)
	}
}

// paint lays a prepared ink through a mask that is moved by offset.
func (s *sheet) paint(ink color.RGBA, mask *image.Alpha, offset image.Point) {
	known, box := s.blends[ink], mask.Rect.Add(offset).Intersect(s.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := s.Pix[s.PixOffset(box.Min.X, y):][:box.Dx()]
		for x, cover := range mask.Pix[mask.PixOffset(box.Min.X-offset.X, y-offset.Y):][:len(row)] {
			shade := cover / (256 / shades)
			if shade == 0 {
				continue
			}
			entry := &known[row[x]][shade]
			if *entry == 0 {
				*entry = s.blend(row[x], ink, int(shade))
			}
			row[x] = uint8(*entry - 1)
		}
	}
}

// blend returns one more than the entry for a shade of ink over another entry.
// It adds a colour only when the palette has none that the eye would take for it.
func (s *sheet) blend(under uint8, ink color.RGBA, shade int) uint16 {
	const unnoticed = 3 * 3 * 3
	below, _ := s.Palette[under].(color.RGBA)
	mix := func(a, b uint8) uint8 { return uint8((int(a)*(shades-1-shade) + int(b)*shade) / (shades - 1)) }
	want := color.RGBA{mix(below.R, ink.R), mix(below.G, ink.G), mix(below.B, ink.B), 255}
	nearest, least := 0, 1<<30
	for i, entry := range s.Palette {
		c, _ := entry.(color.RGBA)
		r, g, b := int(c.R)-int(want.R), int(c.G)-int(want.G), int(c.B)-int(want.B)
		if distance := r*r + g*g + b*b; distance < least {
			nearest, least = i, distance
		}
	}
	if least > unnoticed && len(s.Palette) < 256 {
		nearest, s.Palette = len(s.Palette), append(s.Palette, want)
	}
	return uint16(nearest + 1)
}
