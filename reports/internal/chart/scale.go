package chart

import (
	"math"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

const tickLength = 2.5

// A scale maps a range of values onto a side of a panel.
type scale struct {
	low, high float64
	ticks     []tick
}

type tick struct {
	value float64
	label string
}

// covering returns a scale with round ends and at most steps round steps that
// covers the values, none of which is negative.
func covering(values []float64, steps int) scale {
	low, high := 0.0, 1.0
	if len(values) > 0 {
		low, high = slices.Min(values), slices.Max(values)
	}
	// A range so narrow would make much of differences that mean nothing.
	const narrowest, slack = 0.02, 1e-9
	if high-low < narrowest {
		low = max(0, high-narrowest)
		high = low + narrowest
	}
	for power := -3; power < 12; power++ {
		for _, factor := range []float64{1, 2, 5} {
			step := factor * math.Pow10(power)
			first, last := math.Floor(low/step+slack), math.Ceil(high/step-slack)
			if last-first > float64(steps) {
				continue
			}
			s := scale{low: first * step, high: last * step}
			for i := first; i <= last; i++ {
				s.ticks = append(s.ticks, tick{i * step, strconv.FormatFloat(i*step, 'f', max(0, -power), 64)})
			}
			return s
		}
	}
	return scale{low: low, high: high}
}

// snug is covering without the empty ends, for a panel that has no room for them.
func snug(values []float64, steps int) scale {
	whole := covering(values, steps)
	pad := (whole.high - whole.low) / 25
	low, high := max(whole.low, slices.Min(values)-pad), min(whole.high, slices.Max(values)+pad)
	for finer := steps + 2; finer >= steps; finer-- {
		inner := slices.DeleteFunc(covering(values, finer).ticks, func(t tick) bool { return t.value < low || t.value > high })
		if len(inner) >= 2 && len(inner) <= steps+1 {
			return scale{low, high, inner}
		}
	}
	return whole
}

func (s scale) share(value float64) float64 { return (value - s.low) / (s.high - s.low) }

// A frame is a panel's place on the page, and the scales of its sides.
type frame struct {
	left, top, width, height float64
	x, y                     scale
}

func (f frame) right() float64  { return f.left + f.width }
func (f frame) bottom() float64 { return f.top + f.height }

func (f frame) atX(x float64) float64 { return f.left + f.x.share(x)*f.width }

func (f frame) at(x, y float64) drawing.Point {
	return pt(f.atX(x), f.bottom()-f.y.share(y)*f.height)
}

// drawX draws the bottom axis. It leaves out labels that would touch.
func (f frame) drawX(d *drawing.Drawing, labelled bool) {
	d.Line(axisInk, hairline, pt(f.left, f.bottom()), pt(f.right(), f.bottom()))
	free := math.Inf(-1)
	for _, t := range f.x.ticks {
		x, half := f.atX(t.value), drawing.Width(t.label, smallSize)/2
		d.Line(axisInk, hairline, pt(x, f.bottom()), pt(x, f.bottom()+tickLength))
		if labelled && x-half >= free {
			d.Write(drawing.Text{At: pt(x, f.bottom()+10), Text: t.label, Size: smallSize, Anchor: drawing.Middle})
			free = x + half + 2
		}
	}
}

// drawY draws the left axis, with a faint rule across the panel at each tick.
func (f frame) drawY(d *drawing.Drawing) {
	for _, t := range f.y.ticks {
		y := f.at(f.x.low, t.value).Y
		d.Line(gridInk, hairline, pt(f.left, y), pt(f.right(), y))
		d.Line(axisInk, hairline, pt(f.left-tickLength, y), pt(f.left, y))
		d.Write(drawing.Text{At: pt(f.left-4, y+2.4), Text: t.label, Size: smallSize, Anchor: drawing.End})
	}
	d.Line(axisInk, hairline, pt(f.left, f.top), pt(f.left, f.bottom()))
}

// nameY writes what the left axis measures, at the edge of the page.
func (f frame) nameY(d *drawing.Drawing, name string) {
	d.Write(drawing.Text{
		At: pt(margin+6, f.top+f.height/2), Text: shorten(name, labelSize, f.height+16),
		Size: labelSize, Anchor: drawing.Middle, Upwards: true,
	})
}
