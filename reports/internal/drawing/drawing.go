// Package drawing holds a picture as paths and texts, and writes it as SVG, PNG
// or PDF. A picture is laid out once, so the three formats agree.
//
// It stands in for gonum/plot's canvases, whose PDF can spell only Windows-1252
// and carries the date. Lengths are in points, from the top left corner.
package drawing

import (
	"image/color"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// A Point is a place on the page.
type Point struct{ X, Y float64 }

// A Path is a line through points, or the polygon that they bound. A colour
// left at zero is not painted; any other is opaque.
type Path struct {
	Points []Point
	Closed bool
	Fill   color.RGBA
	Stroke color.RGBA
	Width  float64
	Dashes []float64 // lengths on and off, in turn
}

// An Anchor is the share of a text that lies before its place.
type Anchor float64

// The anchors.
const (
	Start  Anchor = 0
	Middle Anchor = 0.5
	End    Anchor = 1
)

// A Text is one line of black type.
type Text struct {
	At      Point // on the baseline
	Text    string
	Size    float64
	Anchor  Anchor
	Upwards bool // turned to read from bottom to top
}

// A Drawing is paths in the order of painting, and texts on top of them, on a
// white page. Its formats can be written at the same time.
type Drawing struct {
	Title         string // for screen readers and window titles
	Width, Height float64
	Paths         []Path
	Texts         []Text
}

// Add paints a path.
func (d *Drawing) Add(p Path) {
	if len(p.Points) > 1 {
		d.Paths = append(d.Paths, p)
	}
}

// Line paints a solid line through the points.
func (d *Drawing) Line(stroke color.RGBA, width float64, points ...Point) {
	d.Add(Path{Points: points, Stroke: stroke, Width: width})
}

// Write sets a text, with its control characters spelled out.
func (d *Drawing) Write(t Text) {
	if t.Text = printable.Line(t.Text); t.Text != "" {
		d.Texts = append(d.Texts, t)
	}
}

// origin returns where the text begins once it is spelled in the built-in font.
func (t Text) origin() Point {
	before := float64(t.Anchor) * length(spell(t.Text), t.Size)
	if t.Upwards {
		return Point{t.At.X, t.At.Y + before}
	}
	return Point{t.At.X - before, t.At.Y}
}

func painted(c color.RGBA) bool { return c.A != 0 }
