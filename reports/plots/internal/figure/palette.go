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
	counts := map[color.RGBA]int{}
	for r := range inkedRuns(pixels) {
		counts[r.ink] += r.end - r.start
	}
	commonestFirst := func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.R, b.R), cmp.Compare(a.G, b.G), cmp.Compare(a.B, b.B))
	}
	palette, entries := []color.RGBA{{255, 255, 255, 255}}, map[color.RGBA]uint8{}
	for _, ink := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
		entry, distance := nearest(palette, ink)
		if distance >= unnoticed && len(palette) < 256 {
			entry, palette = len(palette), append(palette, ink)
		}
		entries[ink] = uint8(entry)
	}

	out := image.NewPaletted(pixels.Rect, nil)
	for _, ink := range palette {
		out.Palette = append(out.Palette, ink)
	}
	for r := range inkedRuns(pixels) {
		entry := entries[r.ink]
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
