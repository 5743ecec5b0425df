package figure

import (
	"fmt"
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// SVG writes the picture with its texts as text, which a viewer sets in any
// script that it has a font for.
func (p *Picture) SVG(w io.Writer) error {
	canvas := vgsvg.New(p.Width, p.Height)
	p.DrawOn(canvas, func(text string) string { return text })
	var drawn strings.Builder
	if _, err := canvas.WriteTo(&drawn); err != nil {
		return err
	}
	// gonum has no settings for what is added here. It escapes every text, so no label can pass for a tag.
	head, body, _ := strings.Cut(drawn.String(), ">\n<g ")
	_, err := fmt.Fprintf(w, `%s role="img">
<title>%s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<g stroke-linejoin="round" font-family="Liberation Sans, Arial, Helvetica, sans-serif" %s`,
		head, html.EscapeString(printable.Line(p.Title)), p.withTextLengths(strings.ReplaceAll(body, onlyFont, "")))
	return err
}

// onlyFont is how gonum names the font. A viewer that lacks it would fall back on a serif.
const onlyFont = "font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;"

// withTextLengths states how wide each text element is, so that a viewer with a wider
// font keeps labels apart. The width of a script that the built-in font lacks is not known.
func (p *Picture) withTextLengths(svg string) string {
	var out strings.Builder
	for _, action := range p.actions {
		written, ok := action.(*recorder.FillString)
		if !ok {
			continue
		}
		before, after, _ := strings.Cut(svg, "<text ")
		out.WriteString(before + "<text ")
		if hasGlyphs(written.String) {
			fmt.Fprintf(&out, `textLength="%.2f" lengthAdjust="spacingAndGlyphs" `, Width(written.String, written.Size))
		}
		svg = after
	}
	return out.String() + svg
}
