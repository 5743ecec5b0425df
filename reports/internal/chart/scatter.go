package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// Scatter draws points[panel][series] with their intervals, against a cost that
// is positive for some. It names each point that it has room to, beginning with
// those that nothing as cheap beats.
func Scatter(f Figure, points [][]*Step) *drawing.Drawing {
	width, height := 170.0, 140.0
	if len(f.Series) > 8 {
		width, height = 420, 220
	}
	g := newGrid(f, margin+32, 30, width, height)
	if g == nil {
		return nil
	}
	x, place := costScale(slices.Concat(points...))
	names, crowded := fit(f.Series, smallSize, 110), false
	for i, panel := range points {
		var values []float64
		var order []int
		for series, p := range panel {
			if p != nil {
				p.Score.Best = !p.Score.Incomplete && !slices.ContainsFunc(panel, p.beatenBy)
				values, order = append(values, p.Score.Low, p.Score.Value, p.Score.High), append(order, series)
			}
		}
		frame := g.frame(i)
		frame.x, frame.y = x, covering(values, int(height/18))
		frame.drawY(g.Drawing)
		frame.drawX(g.Drawing, true)
		if g.startsRow(i) {
			frame.nameY(g.Drawing, f.Y)
		}
		at := func(series int) drawing.Point { return frame.at(place(panel[series].X), panel[series].Score.Value) }
		var taken []box
		var dots []drawing.Point
		for _, series := range order {
			s, p := panel[series].Score, at(series)
			g.Line(paleInk, 0.7, pt(p.X, frame.at(0, s.Low).Y), pt(p.X, frame.at(0, s.High).Y))
			dots, taken = append(dots, p), append(taken, box{p.X - 2.5, p.Y - 2.5, p.X + 2.5, p.Y + 2.5})
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(urgency(panel[b].Score), urgency(panel[a].Score)) })
		for _, series := range order {
			ink, shape := plainInk, circle
			if panel[series].Score.Best {
				ink, shape = bestInk, diamond
			}
			shape.draw(g.Drawing, at(series), ink, panel[series].Score.Incomplete)
			crowded = !g.name(frame, at(series), names[series], dots, &taken) || crowded
		}
	}
	if crowded {
		f.Notes = append(slices.Clip(f.Notes), "Crowded points are not named.")
	}
	return g.finish(f.Notes)
}

func (s *Step) beatenBy(other *Step) bool {
	return other != nil && !other.Score.Incomplete && other.X <= s.X &&
		(other.Score.Value > s.Score.Value || other.Score.Value == s.Score.Value && other.X < s.X)
}

func urgency(s Score) float64 {
	if s.Best {
		return s.Value + 1e6
	}
	return s.Value
}

type box struct{ left, top, right, bottom float64 }

func (b box) meets(o box) bool {
	return b.left < o.right && o.left < b.right && b.top < o.bottom && o.top < b.bottom
}

// name writes a text beside a point, in the first free place within the frame
// where it is not nearer to another of the dots.
func (g *grid) name(f frame, at drawing.Point, text string, dots []drawing.Point, taken *[]box) bool {
	width := drawing.Width(text, smallSize)
	for _, rise := range []float64{0, 6, -6} {
		for _, anchor := range []drawing.Anchor{drawing.Start, drawing.End} {
			t := drawing.Text{At: pt(at.X+4-8*float64(anchor), at.Y+2.4-rise), Text: text, Size: smallSize, Anchor: anchor}
			left := t.At.X - float64(anchor)*width
			b := box{left, t.At.Y - 5.5, left + width, t.At.Y + 1.6}
			distance := func(p drawing.Point) float64 { return math.Hypot(p.X-t.At.X, p.Y-at.Y+rise) }
			if slices.ContainsFunc(dots, func(p drawing.Point) bool { return distance(p) < distance(at) }) {
				continue
			}
			if b.left > f.left && b.right < f.right()+6 && b.top > f.top-2 && b.bottom < f.bottom() && !slices.ContainsFunc(*taken, b.meets) {
				g.Write(t)
				*taken = append(*taken, b)
				return true
			}
		}
	}
	return false
}

// costScale is logarithmic, with a place of its own on the left for what is free.
func costScale(points []*Step) (scale, func(float64) float64) {
	low, high, free := math.Inf(1), math.Inf(-1), false
	for _, p := range points {
		if p != nil && p.X > 0 {
			low, high = min(low, math.Log10(p.X)), max(high, math.Log10(p.X))
		} else if p != nil {
			free = true
		}
	}
	factors := []float64{1, 2, 5}
	if high-low > 2.5 {
		factors = factors[:1]
	}
	var ticks []tick
	for power := int(math.Floor(low)); len(ticks) == 0 || ticks[len(ticks)-1].value < high; power++ {
		for _, factor := range factors {
			t := tick{math.Log10(factor) + float64(power), strconv.FormatFloat(factor*math.Pow10(power), 'f', max(0, -power), 64)}
			if t.value <= low {
				ticks = nil
			}
			if len(ticks) == 0 || ticks[len(ticks)-1].value < high {
				ticks = append(ticks, t)
			}
		}
	}
	span := max(0.3, ticks[len(ticks)-1].value-ticks[0].value)
	if free {
		ticks = append([]tick{{ticks[0].value - span/4, "0"}}, ticks...)
	}
	return scale{ticks[0].value - span/20, ticks[len(ticks)-1].value + span/20, ticks}, func(cost float64) float64 {
		if cost <= 0 {
			return ticks[0].value
		}
		return math.Log10(cost)
	}
}
