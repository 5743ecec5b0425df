package figure

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"io"
	"maps"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const dotsPerInch = 200

// PNG writes the picture at 200 pixels an inch.
func (p *Picture) PNG(w io.Writer) error {
	pixels := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(p.Width.Dots(dotsPerInch))), int(math.Ceil(p.Height.Dots(dotsPerInch)))))
	// The context is vgimg's usual one, except that it doesn't resample each letter, which is slow and blurs it.
	context := gg.NewContextForRGBA(pixels)
	context.SetLineCapButt()
	context.InvertY()
	context.SetInterpolator(draw.NearestNeighbor)
	p.DrawOn(vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(dotsPerInch)), withBoxes)
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, withPalette(pixels))
}

// withPalette returns an opaque image in its 256 commonest colours. A plot has few
// more, and a PNG with a palette is smaller and is written several times as fast.
func withPalette(pixels *image.RGBA) *image.Paletted {
	// Colours that differ only in these bits look the same.
	const unseen = 0x03030300
	type run struct {
		rgba   uint32
		length int
	}
	var runs []run
	counts := map[uint32]int{}
	for rest := pixels.Pix; len(rest) > 0; {
		r := run{rgba: binary.BigEndian.Uint32(rest) | unseen}
		for len(rest) >= 4 && binary.BigEndian.Uint32(rest)|unseen == r.rgba {
			rest = rest[4:]
			r.length++
		}
		runs = append(runs, r)
		counts[r.rgba] += r.length
	}

	out := image.NewPaletted(pixels.Rect, nil)
	entries := map[uint32]uint8{}
	commonestFirst := func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for i, rgba := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
		c := color.RGBA{uint8(rgba >> 24), uint8(rgba >> 16), uint8(rgba >> 8), 255}
		if i < 256 {
			out.Palette, entries[rgba] = append(out.Palette, c), uint8(i)
		} else {
			entries[rgba] = uint8(out.Palette.Index(c))
		}
	}
	rest := out.Pix
	for _, r := range runs {
		if entry := entries[r.rgba]; entry != 0 { // a new image is all of entry 0
			for i := range r.length {
				rest[i] = entry
			}
		}
		rest = rest[r.length:]
	}
	return out
}
