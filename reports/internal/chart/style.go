package chart

import (
	"image/color"
	"math"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// Sizes of type and line, in points, for a figure printed at its own size.
const (
	titleSize = 9
	labelSize = 8
	smallSize = 7
	hairline  = 0.4
	lineWidth = 1.1
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// The inks of all that is not a series.
var (
	axisInk     = rgb(0x333333)
	gridInk     = rgb(0xe2e2e2)
	baselineInk = rgb(0x808080)
	plainInk    = rgb(0x0072b2)
	paleInk     = rgb(0xc4dff0)
	bestInk     = rgb(0xd55e00)
	paper       = rgb(0xffffff)
)

// MaxSeries is the most lines that can be told apart in one panel.
const MaxSeries = 7

// A style tells a series from the others three times over: by an ink of Okabe
// and Ito's colour-blind-safe set, and, for print in grey, by dashes and marker.
type style struct {
	ink    color.RGBA
	dashes []float64
	marker marker
}

func seriesStyle(i int) style {
	return [MaxSeries]style{
		{rgb(0x0072b2), nil, circle},
		{rgb(0xd55e00), []float64{4.5, 1.8}, square},
		{rgb(0x009e73), []float64{1.1, 1.5}, triangle},
		{rgb(0x000000), []float64{5, 1.5, 1.1, 1.5}, diamond},
		{rgb(0xcc79a7), []float64{9, 2}, wedge},
		{rgb(0xe69f00), []float64{2.4, 2.4}, marker{3, 0, 2.9}},
		{rgb(0x56b4e9), []float64{5, 1.3, 1.1, 1.3, 1.1, 1.3}, marker{3, 0.5, 2.9}},
	}[i]
}

func (s style) line(d *drawing.Drawing, points ...drawing.Point) {
	d.Add(drawing.Path{Points: points, Stroke: s.ink, Width: lineWidth, Dashes: s.dashes})
}

// A marker is a regular polygon with its first corner at a share of a full turn.
type marker struct {
	corners      int
	turn, radius float64
}

var (
	circle   = marker{14, 0, 2}
	square   = marker{4, 0.125, 2.5}
	triangle = marker{3, 0.75, 2.9}
	diamond  = marker{4, 0, 2.8}
	wedge    = marker{3, 0.25, 2.9}
)

func (m marker) draw(d *drawing.Drawing, at drawing.Point, ink color.RGBA, hollow bool) {
	shape := drawing.Path{Closed: true, Fill: ink}
	for i := range m.corners {
		sin, cos := math.Sincos(2 * math.Pi * (m.turn + float64(i)/float64(m.corners)))
		shape.Points = append(shape.Points, pt(at.X+m.radius*cos, at.Y+m.radius*sin))
	}
	if hollow {
		shape.Fill, shape.Stroke, shape.Width = paper, ink, 0.7
	}
	d.Add(shape)
}

func pt(x, y float64) drawing.Point { return drawing.Point{X: x, Y: y} }
