package drawing

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	pixelsPerPoint = 200.0 / 72
	glyphPhases    = 3 // places within a pixel at which a glyph can start
)

// PNG writes the drawing at 200 pixels an inch.
func (d *Drawing) PNG(w io.Writer) error {
	r := raster{
		sheet:  newSheet(int(math.Ceil(d.Width*pixelsPerPoint)), int(math.Ceil(d.Height*pixelsPerPoint))),
		glyphs: map[glyph]*image.Alpha{},
	}
	r.sheet.prepare(color.RGBA{A: 255})
	for _, p := range d.Paths {
		r.sheet.prepare(p.Fill)
		r.sheet.prepare(p.Stroke)
	}
	for _, p := range d.Paths {
		if painted(p.Fill) {
			r.fill(p.Fill, p.Points)
		}
		if painted(p.Stroke) {
			r.fill(p.Stroke, p.outline()...)
		}
	}
	for _, t := range d.Texts {
		if err := r.write(t); err != nil {
			return err
		}
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, r.sheet.Paletted)
}

// A raster paints polygons and glyphs on a sheet.
type raster struct {
	sheet  *sheet
	pen    vector.Rasterizer
	mask   image.Alpha
	glyphs map[glyph]*image.Alpha
}

// fill paints the union of polygons that all turn the same way.
func (r *raster) fill(ink color.RGBA, polygons ...[]Point) {
	var box image.Rectangle
	for _, polygon := range polygons {
		for _, p := range polygon {
			x, y := int(p.X*pixelsPerPoint), int(p.Y*pixelsPerPoint)
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if box = box.Intersect(r.sheet.Rect); box.Empty() {
		return
	}
	pixel := func(p Point) (x, y float32) {
		return float32(p.X*pixelsPerPoint - float64(box.Min.X)), float32(p.Y*pixelsPerPoint - float64(box.Min.Y))
	}
	r.pen.Reset(box.Dx(), box.Dy())
	for _, polygon := range polygons {
		r.pen.MoveTo(pixel(polygon[0]))
		for _, p := range polygon[1:] {
			r.pen.LineTo(pixel(p))
		}
		r.pen.ClosePath()
	}
	r.lift(&r.mask, box)
	r.sheet.paint(ink, &r.mask, image.Point{})
}

// lift turns what the pen has traced into a mask that covers box.
func (r *raster) lift(mask *image.Alpha, box image.Rectangle) {
	mask.Pix = append(mask.Pix[:0], make([]byte, box.Dx()*box.Dy())...)
	mask.Stride, mask.Rect = box.Dx(), r.pen.Bounds()
	r.pen.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	mask.Rect = box
}

// A glyph is one way of setting a character.
type glyph struct {
	char    rune
	size    float64
	phase   int
	upwards bool
}

func (r *raster) write(t Text) error {
	origin := t.origin()
	along, across := origin.X*pixelsPerPoint, int(math.Round(origin.Y*pixelsPerPoint))
	if t.Upwards {
		along, across = -origin.Y*pixelsPerPoint, int(math.Round(origin.X*pixelsPerPoint))
	}
	for _, char := range spell(t.Text) {
		whole := math.Floor(along)
		g := glyph{char, t.Size, int((along - whole) * glyphPhases), t.Upwards}
		if r.glyphs[g] == nil {
			mask, err := r.trace(g)
			if err != nil {
				return err
			}
			r.glyphs[g] = mask
		}
		at := image.Pt(int(whole), across)
		if t.Upwards {
			at = image.Pt(across, -int(whole))
		}
		r.sheet.paint(color.RGBA{A: 255}, r.glyphs[g], at)
		ems, _ := advance(char)
		along += ems * t.Size * pixelsPerPoint
	}
	return nil
}

// trace returns a glyph's mask, with its origin on the baseline.
func (r *raster) trace(g glyph) (*image.Alpha, error) {
	index, err := builtIn().GlyphIndex(nil, g.char)
	if err != nil {
		return nil, err
	}
	segments, err := builtIn().LoadGlyph(nil, index, fixed.Int26_6(g.size*pixelsPerPoint*64), nil)
	if err != nil {
		return nil, err
	}
	for i := range segments {
		for j, p := range segments[i].Args {
			if p.X += fixed.Int26_6(g.phase * 64 / glyphPhases); g.upwards {
				p.X, p.Y = p.Y, -p.X
			}
			segments[i].Args[j] = p
		}
	}
	bounds := segments.Bounds()
	box := image.Rect(bounds.Min.X.Floor(), bounds.Min.Y.Floor(), bounds.Max.X.Ceil()+1, bounds.Max.Y.Ceil()+1)
	pixel := func(p fixed.Point26_6) (x, y float32) {
		return float32(p.X)/64 - float32(box.Min.X), float32(p.Y)/64 - float32(box.Min.Y)
	}
	r.pen.Reset(box.Dx(), box.Dy())
	for _, segment := range segments {
		switch x, y := pixel(segment.Args[0]); segment.Op {
		case sfnt.SegmentOpMoveTo:
			r.pen.MoveTo(x, y)
		case sfnt.SegmentOpLineTo:
			r.pen.LineTo(x, y)
		default: // TrueType has no curves but quadratic ones
			endX, endY := pixel(segment.Args[1])
			r.pen.QuadTo(x, y, endX, endY)
		}
	}
	mask := new(image.Alpha)
	r.lift(mask, box)
	return mask, nil
}
