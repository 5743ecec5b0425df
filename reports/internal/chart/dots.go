package chart

import "github.com/claimgrid/claimgrid/reports/internal/drawing"

// Dots draws scores[panel][series] as a dot on its interval, with a row for each
// series. A nil score leaves its row empty. All panels have the same scale.
func Dots(f Figure, scores [][]*Score) *drawing.Drawing {
	g := newRows(f, 10)
	if g == nil {
		return nil
	}
	var values []float64
	for _, panel := range scores {
		for _, s := range panel {
			if s != nil {
				values = append(values, s.Value, s.Low, s.High)
			}
		}
	}
	x := snug(values, g.xSteps())
	for i, panel := range scores {
		frame := g.panel(i, x)
		for row, s := range panel {
			y, ink, shape := g.middle(frame, row), plainInk, circle
			g.Line(gridInk, hairline, pt(frame.left, y), pt(frame.right(), y))
			if s == nil {
				continue
			}
			if s.Best {
				ink, shape = bestInk, diamond
			}
			g.Line(ink, 0.9, pt(frame.atX(s.Low), y), pt(frame.atX(s.High), y))
			shape.draw(g.Drawing, pt(frame.atX(s.Value), y), ink, s.Incomplete)
		}
	}
	return g.finish(f.Notes)
}

// rows is a grid whose panels have a named row for each series.
type rows struct {
	*grid
	names []string
	pitch float64
}

func newRows(f Figure, pitch float64) *rows {
	const longestName = 200
	if len(f.Series) <= 8 {
		pitch *= 1.3
	}
	names := fit(f.Series, labelSize, longestName)
	g := newGrid(f, margin+widest(names, labelSize)+8, 20, 52, pitch*float64(len(names))+2)
	if g == nil {
		return nil
	}
	return &rows{g, names, pitch}
}

// xSteps is the most steps of a scale that leave room for their labels.
func (g *grid) xSteps() int { return min(max(2, int(g.frame(0).width/19)), 8) }

func (r *rows) middle(f frame, row int) float64 { return f.top + (float64(row)+0.5)*r.pitch }

// panel draws a panel's rules and axis, and the names if it starts a row of panels.
func (r *rows) panel(i int, x scale) frame {
	f := r.frame(i)
	f.x = x
	for _, t := range x.ticks {
		r.Line(gridInk, hairline, pt(f.atX(t.value), f.top), pt(f.atX(t.value), f.bottom()))
	}
	if r.startsRow(i) {
		for row, name := range r.names {
			r.Write(drawing.Text{At: pt(f.left-6, r.middle(f, row)+2.8), Text: name, Size: labelSize, Anchor: drawing.End})
		}
	}
	f.drawX(r.Drawing, true)
	return f
}
