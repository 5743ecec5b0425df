package drawing

import (
	"fmt"
	"html"
	"image/color"
	"io"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// SVG writes the drawing with its texts as text, which a viewer sets in any
// script that it has a font for. It has no ids, styles or scripts, so it can
// stand inside an HTML page as it is.
func (d *Drawing) SVG(w io.Writer) error {
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.1[1]fpt" height="%.1[2]fpt" viewBox="0 0 %.1[1]f %.1[2]f" role="img">`+"\n", d.Width, d.Height)
	out = fmt.Appendf(out, "<title>%s</title>\n", html.EscapeString(printable.Line(d.Title)))
	out = append(out, `<rect width="100%" height="100%" fill="#fff"/>`+"\n"+`<g fill="none" stroke-linejoin="round">`+"\n"...)
	for _, p := range d.Paths {
		out = p.appendSVG(out)
	}
	out = append(out, "</g>\n"+`<g font-family="Liberation Sans, Arial, Helvetica, sans-serif">`+"\n"...)
	for _, t := range d.Texts {
		out = t.appendSVG(out)
	}
	_, err := w.Write(append(out, "</g>\n</svg>\n"...))
	return err
}

func (p Path) appendSVG(out []byte) []byte {
	out = append(out, `<path d="M`...)
	for _, point := range p.Points {
		out = appendLength(append(out, ' '), point.X)
		out = appendLength(append(out, ' '), point.Y)
	}
	if p.Closed {
		out = append(out, 'Z')
	}
	if painted(p.Fill) {
		out = appendColor(append(out, `" fill="`...), p.Fill)
	}
	if painted(p.Stroke) {
		out = appendColor(append(out, `" stroke="`...), p.Stroke)
		out = appendLength(append(out, `" stroke-width="`...), p.Width)
	}
	for i, dash := range p.Dashes {
		if i == 0 {
			out = appendLength(append(out, `" stroke-dasharray="`...), dash)
		} else {
			out = appendLength(append(out, ' '), dash)
		}
	}
	return append(out, "\"/>\n"...)
}

func (t Text) appendSVG(out []byte) []byte {
	out = fmt.Appendf(out, `<text x="%.2f" y="%.2f" font-size="%g"`, t.At.X, t.At.Y, t.Size)
	switch t.Anchor {
	case Middle:
		out = append(out, ` text-anchor="middle"`...)
	case End:
		out = append(out, ` text-anchor="end"`...)
	case Start:
	}
	if t.Upwards {
		out = fmt.Appendf(out, ` transform="rotate(-90 %.2f %.2f)"`, t.At.X, t.At.Y)
	}
	return fmt.Appendf(out, ">%s</text>\n", html.EscapeString(t.Text))
}

// appendLength rounds to a hundredth of a point, which no printer resolves.
func appendLength(out []byte, x float64) []byte {
	if x < 0 {
		out, x = append(out, '-'), -x
	}
	hundredths := int64(x*100 + 0.5)
	out = strconv.AppendInt(out, hundredths/100, 10)
	return append(out, '.', byte('0'+hundredths/10%10), byte('0'+hundredths%10))
}

func appendColor(out []byte, c color.RGBA) []byte {
	return fmt.Appendf(out, "#%02x%02x%02x", c.R, c.G, c.B)
}
