// Package chart lays out figures for a paper: a grid of panels, one for each
// dataset, over a legend and notes. It knows nothing of results or file formats.
//
// A figure is as wide as one column of a paper or as its whole page. A chart
// that could not be read at that size is not drawn: its function returns nil.
package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// Lengths, in points.
const (
	columnWidth = 226 // 8 cm
	pageWidth   = 468 // 16.5 cm
	tallest     = 1400
	margin      = 4
	titleHeight = 15 // above a panel
	axisHeight  = 16 // below it
)

// A Figure is what every chart has.
type Figure struct {
	Title  string   // not printed: a paper gives the caption
	Panels []string // their titles
	Series []string // the names of the rows or lines, which all panels share
	X, Y   string   // what the axes measure
	Notes  []string
}

// A Score is a value with its interval.
type Score struct {
	Value, Low, High float64
	Best             bool
	Incomplete       bool // drawn hollow
}

// A grid places panels of one size, row by row.
type grid struct {
	*drawing.Drawing
	panels, columns int
	left, gap       float64 // before the first column, and between columns
	height          float64 // of a panel, without its title and axis
}

// newGrid fills the page with as many columns as leave each at least minWidth,
// or fewer if they take no more rows. It returns nil if the page gets too tall.
func newGrid(f Figure, left, gap, minWidth, height float64) *grid {
	const right = margin + 8 // half of the last tick's label
	g := &grid{Drawing: &drawing.Drawing{Title: f.Title, Width: pageWidth}, panels: len(f.Panels), left: left, gap: gap, height: height}
	if g.panels == 0 {
		return nil
	}
	most := max(1, int((pageWidth-left-right+gap)/(minWidth+gap)))
	rows := (g.panels + most - 1) / most
	g.columns = (g.panels + rows - 1) / rows
	if g.panels == 1 {
		g.Width = max(columnWidth, min(pageWidth, left+max(150, minWidth)+right))
	}
	if g.Height = margin + float64(rows)*(titleHeight+height+axisHeight); g.Height > tallest {
		return nil
	}
	for i, title := range fit(f.Panels, titleSize, g.frame(0).width+gap-4) {
		frame := g.frame(i)
		g.Write(drawing.Text{At: pt(frame.left+frame.width/2, frame.top-5), Text: title, Size: titleSize, Anchor: drawing.Middle})
	}
	g.Write(drawing.Text{
		At: pt((left+g.Width-right)/2, g.Height+5), Text: shorten(f.X, labelSize, g.Width-left-right),
		Size: labelSize, Anchor: drawing.Middle,
	})
	g.Height += 10
	return g
}

func (g *grid) frame(panel int) frame {
	width := (g.Width - g.left - margin - 8 + g.gap) / float64(g.columns)
	return frame{
		left:  g.left + float64(panel%g.columns)*width,
		top:   margin + titleHeight + float64(panel/g.columns)*(titleHeight+g.height+axisHeight),
		width: width - g.gap, height: g.height,
	}
}

func (g *grid) startsRow(panel int) bool { return panel%g.columns == 0 }

// legend lists the series in centred columns below the panels. key draws the
// sample of one series between two points.
func (g *grid) legend(series []string, key func(i int, from, to drawing.Point)) {
	const keyWidth, lineHeight = 22, 11
	names := fit(series, labelSize, g.Width-2*margin-keyWidth-4)
	entry := keyWidth + 4 + widest(names, labelSize) + 12
	most := max(1, int((g.Width-2*margin+12)/entry))
	rows := (len(names) + most - 1) / most
	columns := (len(names) + rows - 1) / rows
	left := (g.Width - float64(columns)*entry + 12) / 2
	for i, name := range names {
		x, y := left+float64(i/rows)*entry, g.Height+8+float64(i%rows)*lineHeight
		key(i, pt(x, y), pt(x+keyWidth, y))
		g.Write(drawing.Text{At: pt(x+keyWidth+4, y+2.8), Text: name, Size: labelSize})
	}
	g.Height += float64(rows)*lineHeight + 4
}

// finish sets the notes as a paragraph at the foot of the page.
func (g *grid) finish(notes []string) *drawing.Drawing {
	if g.HasMissing() {
		notes = append(slices.Clip(notes), fmt.Sprintf("For each %c in PNG and PDF, see the SVG.", drawing.Missing))
	}
	room := g.Width - 2*margin
	var lines []string
	for word := range strings.FieldsSeq(strings.Join(notes, " ")) {
		if last := len(lines) - 1; last >= 0 && drawing.Width(lines[last]+" "+word, smallSize) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, shorten(word, smallSize, room))
		}
	}
	g.Height += 2
	for _, line := range lines {
		g.Height += 8.5
		g.Write(drawing.Text{At: pt(margin, g.Height), Text: line, Size: smallSize})
	}
	g.Height += margin
	return g.Drawing
}
