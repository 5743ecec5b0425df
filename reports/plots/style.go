package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The inks are of Okabe and Ito's colour-blind-safe set, but for the last two.
var (
	blue      = rgb(0x0072b2)
	vermilion = rgb(0xd55e00)
	green     = rgb(0x009e73)
	purple    = rgb(0xcc79a7)
	orange    = rgb(0xe69f00)
	skyBlue   = rgb(0x56b4e9)
	paleBlue  = rgb(0xc4dff0)
	grey      = rgb(0x808080)
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// A style tells a series from the others by its ink and, for print in grey, by its dashes and its marker.
type style struct {
	ink    color.Color
	dashes []vg.Length
	shape  draw.GlyphDrawer
}

// styles has one for each line that can be told from the others in a panel.
var styles = []style{
	{blue, nil, draw.CircleGlyph{}},
	{vermilion, []vg.Length{4.5, 1.8}, draw.BoxGlyph{}},
	{green, []vg.Length{1.1, 1.5}, draw.PyramidGlyph{}},
	{color.Black, []vg.Length{5, 1.5, 1.1, 1.5}, diamond},
	{purple, []vg.Length{9, 2}, turned{draw.PyramidGlyph{}, math.Pi}},
	{orange, []vg.Length{2.4, 2.4}, turned{draw.PyramidGlyph{}, -math.Pi / 2}},
	{skyBlue, []vg.Length{5, 1.3, 1.1, 1.3, 1.1, 1.3}, turned{draw.PyramidGlyph{}, math.Pi / 2}},
}

// dotStyle is that of a score that stands alone. One that leads is a diamond.
func dotStyle(leads bool) style {
	if leads {
		return style{ink: vermilion, shape: diamond}
	}
	return styles[0]
}

func (s style) line() draw.LineStyle {
	return draw.LineStyle{Color: s.ink, Width: 1.1, Dashes: s.dashes}
}

// marker is hollow for an incomplete cell.
func (s style) marker(incomplete bool) draw.GlyphStyle {
	if incomplete {
		return draw.GlyphStyle{Color: s.ink, Radius: 2.5, Shape: hollow{s.shape}}
	}
	return draw.GlyphStyle{Color: s.ink, Radius: 2.1, Shape: s.shape}
}

var diamond = turned{draw.BoxGlyph{}, math.Pi / 4}

// turned is a shape that is rotated about its centre.
type turned struct {
	shape   draw.GlyphDrawer
	radians float64
}

func (t turned) DrawGlyph(c *draw.Canvas, glyph draw.GlyphStyle, at vg.Point) {
	c.Push()
	c.Translate(at)
	c.Rotate(t.radians)
	t.shape.DrawGlyph(c, glyph, vg.Point{})
	c.Pop()
}

// hollow is a shape with a white centre. gonum's outlines would let the lines behind them show.
type hollow struct{ shape draw.GlyphDrawer }

func (h hollow) DrawGlyph(c *draw.Canvas, glyph draw.GlyphStyle, at vg.Point) {
	h.shape.DrawGlyph(c, glyph, at)
	c.SetColor(color.White)
	glyph.Radius *= 0.66
	h.shape.DrawGlyph(c, glyph, at)
}
