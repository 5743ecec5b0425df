package chart

import (
	"image/color"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// A Matrix is counts under named rows and columns. Its last column is set apart.
type Matrix struct {
	Rows, Columns []string
	Counts        [][]int
}

// Matrices draws one in each panel, with each count shaded by its share of its row.
func Matrices(f Figure, matrices []Matrix) *drawing.Drawing {
	const pitch, longestName, apart = 16, 62, 3
	var rows, columns int
	var names, counts float64
	for _, m := range matrices {
		rows, columns = max(rows, len(m.Rows)), max(columns, len(m.Columns))
		names = max(names, widest(fit(m.Columns, smallSize, longestName), smallSize))
		counts = max(counts, drawing.Width(strconv.Itoa(slices.Max(slices.Concat(m.Counts...))), smallSize))
	}
	// Column names lie flat if they are short, and otherwise run upwards.
	box, below := max(pitch, counts+4), names-8
	flat := names <= 42 && (names+2)*float64(columns) <= 190
	if flat {
		box, below = max(box, names+2), 0
	}
	left, width := margin+12+names+4, box*float64(columns)+apart
	if left+width+margin+8 > pageWidth {
		return nil
	}
	g := newGrid(f, left, names+14, max(width, 80), pitch*float64(rows)+max(0, below))
	if g == nil {
		return nil
	}
	for i, m := range matrices {
		frame := g.frame(i)
		frame.height = pitch * float64(len(m.Rows))
		step := (frame.width - apart) / float64(len(m.Columns))
		x := func(column int) float64 {
			return frame.left + step*float64(column) + apart*float64(column/(len(m.Columns)-1))
		}
		for row, name := range fit(m.Rows, smallSize, longestName) {
			y := frame.top + pitch*float64(row)
			g.Write(drawing.Text{At: pt(frame.left-4, y+pitch/2+2.4), Text: name, Size: smallSize, Anchor: drawing.End})
			g.shadedRow(m.Counts[row], x, y, step, pitch)
		}
		for column, name := range fit(m.Columns, smallSize, longestName) {
			text := drawing.Text{At: pt(x(column)+step/2, frame.bottom()+9), Text: name, Size: smallSize, Anchor: drawing.Middle}
			if !flat {
				text.At, text.Anchor, text.Upwards = pt(text.At.X+2.4, frame.bottom()+3), drawing.End, true
			}
			g.Write(text)
		}
		if g.startsRow(i) {
			frame.nameY(g.Drawing, f.Y)
		}
	}
	return g.finish(f.Notes)
}

func (g *grid) shadedRow(counts []int, x func(column int) float64, top, width, height float64) {
	total := 0
	for _, n := range counts {
		total += n
	}
	for column, n := range counts {
		left, ink := x(column), plainInk
		if column == len(counts)-1 {
			ink = bestInk
		}
		g.Add(drawing.Path{
			Points: []drawing.Point{pt(left, top), pt(left+width, top), pt(left+width, top+height), pt(left, top+height)},
			Closed: true, Fill: tint(ink, float64(n)/float64(max(1, total))), Stroke: gridInk, Width: hairline,
		})
		g.Write(drawing.Text{At: pt(left+width/2, top+height/2+2.4), Text: strconv.Itoa(n), Size: smallSize, Anchor: drawing.Middle})
	}
}

// tint mixes an ink with white, and stops where black type would be hard to read.
func tint(ink color.RGBA, share float64) color.RGBA {
	mix := func(part uint8) uint8 { return uint8(255 - 0.65*share*float64(255-part)) }
	return color.RGBA{mix(ink.R), mix(ink.G), mix(ink.B), 255}
}
