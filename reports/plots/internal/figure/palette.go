package figure

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"iter"
	"maps"
	"slices"
)

// withPalette returns an image on white in at most 256 colours, of which the commonest
// are exact. A PNG with a palette is smaller, and is written several times as fast.
func withPalette(pixels *image.RGBA) *image.Paletted {
	// The eye takes two colours for one if the square of their distance is less than this.
	const unnoticed = 12 * 12
	type shade struct {
		ink   color.RGBA
		count int
		entry uint8
	}
	shades := map[color.RGBA]*shade{}
	for r := range inkedRuns(pixels) {
		s := shades[r.ink]
		if s == nil {
			s = &shade{ink: r.ink}
			shades[r.ink] = s
		}
		s.count += r.end - r.start
	}
	commonestFirst := func(a, b *shade) int {
		return cmp.Or(b.count-a.count, cmp.Compare(a.ink.R, b.ink.R), cmp.Compare(a.ink.G, b.ink.G), cmp.Compare(a.ink.B, b.ink.B))
	}
	palette := []color.RGBA{{255, 255, 255, 255}}
	for _, s := range slices.SortedFunc(maps.Values(shades), commonestFirst) {
		entry, distance := nearest(palette, s.ink)
		if distance >= unnoticed && len(palette) < 256 {
			entry, palette = len(palette), append(palette, s.ink)
		}
		s.entry = uint8(entry)
	}

	out := image.NewPaletted(pixels.Rect, nil)
	for _, ink := range palette {
		out.Palette = append(out.Palette, ink)
	}
	for r := range inkedRuns(pixels) {
		entry := shades[r.ink].entry
		for i := r.start; i < r.end; i++ {
			out.Pix[i] = entry
		}
	}
	return out
}

// nearest returns the entry that is most like an ink, and the square of their distance.
func nearest(palette []color.RGBA, ink color.RGBA) (entry, distance int) {
	for i, c := range palette {
		r, g, b := int(c.R)-int(ink.R), int(c.G)-int(ink.G), int(c.B)-int(ink.B)
		d := r*r + g*g + b*b
		if i == 0 || d < distance {
			entry, distance = i, d
		}
	}
	return entry, distance
}

// A run is the pixels of one colour from start up to end, counted row by row.
type run struct {
	ink        color.RGBA
	start, end int
}

// inkedRuns yields the runs that are not white.
func inkedRuns(pixels *image.RGBA) iter.Seq[run] {
	const twoWhite = 1<<64 - 1
	return func(yield func(run) bool) {
		pix := pixels.Pix
		for i := 0; i < len(pix); {
			if i+8 <= len(pix) && binary.LittleEndian.Uint64(pix[i:]) == twoWhite {
				i += 8
				continue
			}
			start, first := i, [4]byte(pix[i:])
			for i < len(pix) && [4]byte(pix[i:]) == first {
				i += 4
			}
			if first != [4]byte{255, 255, 255, 255} && !yield(run{color.RGBA{first[0], first[1], first[2], 255}, start / 4, i / 4}) {
				return
			}
		}
	}
}
