package chart

import (
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// A Curve is one series' scores against a setting.
type Curve struct {
	Steps []Step // by increasing X
	Level *Score // instead of steps, for a baseline that lacks the setting
}

// A Step is the score at one value of the setting.
type Step struct {
	X     float64
	Score Score
	Count *float64 // drawn in a strip below the scores
}

// Curves draws curves[panel][series] with their intervals. If counted names
// what the steps count, a strip below each panel shows that. Each panel has its
// own scale of scores, since a curve's shape is what matters. The steps must hold
// two values of the setting or more.
func Curves(f Figure, curves [][]Curve, counted string) *drawing.Drawing {
	const stripHeight, stripGap = 36, 10
	below := 0.0
	if counted != "" {
		below = stripHeight + stripGap
	}
	g := newLines(f, below)
	if g == nil || len(f.Series) > MaxSeries {
		return nil
	}
	x := newSetting(slices.Concat(curves...))
	styles := curveStyles(curves)
	for i, panel := range curves {
		scores := g.frame(i)
		scores.x, scores.height = x.scale, scores.height-below
		g.scores(scores, x, panel, styles)
		scores.drawX(g.Drawing, counted == "")
		if g.startsRow(i) {
			scores.nameY(g.Drawing, f.Y)
		}
		if counted == "" {
			continue
		}
		strip := scores
		strip.top, strip.height = scores.bottom()+stripGap, stripHeight
		g.counts(strip, x, panel, styles)
		strip.drawX(g.Drawing, true)
		if g.startsRow(i) {
			strip.nameY(g.Drawing, counted)
		}
	}
	g.legend(f.Series, func(i int, from, to drawing.Point) {
		styles[i].line(g.Drawing, from, to)
		styles[i].marker.draw(g.Drawing, pt((from.X+to.X)/2, from.Y), styles[i].ink, false)
	})
	if x.uneven {
		f.Notes = append([]string{"The values of " + f.X + " are evenly spaced, not to scale."}, f.Notes...)
	}
	return g.finish(f.Notes)
}

// curveStyles gives the inks to the curves, and draws baselines in grey.
func curveStyles(curves [][]Curve) []style {
	styles, inked, grey := make([]style, len(curves[0])), 0, 0
	for i := range styles {
		if slices.ContainsFunc(curves, func(panel []Curve) bool { return len(panel[i].Steps) > 0 }) {
			styles[i] = seriesStyle(inked)
			inked++
		} else {
			grey++
			styles[i] = style{ink: baselineInk, dashes: seriesStyle(grey).dashes}
		}
	}
	return styles
}

// newLines returns a grid of panels with two axes, and extra height in each.
func newLines(f Figure, extra float64) *grid {
	height := 120.0
	if len(f.Panels) > 3 {
		height = 76
	}
	return newGrid(f, margin+32, 25, 62, height+extra)
}

func (g *grid) scores(f frame, x setting, panel []Curve, styles []style) {
	var values []float64
	stepped := 0
	for _, curve := range panel {
		stepped += min(1, len(curve.Steps))
		for _, step := range curve.Steps {
			values = append(values, step.Score.Value, step.Score.Low, step.Score.High)
		}
		if curve.Level != nil {
			values = append(values, curve.Level.Value)
		}
	}
	f.y = covering(values, int(f.height/15))
	f.drawY(g.Drawing)
	// Series stand a little apart, so that one interval does not hide another.
	apart := min(3, f.width*x.closest/(f.x.high-f.x.low)/float64(stepped+2))
	shift := -apart * float64(stepped-1) / 2
	for series, curve := range panel {
		style := styles[series]
		if curve.Level != nil {
			style.line(g.Drawing, f.at(f.x.low, curve.Level.Value), f.at(f.x.high, curve.Level.Value))
			continue
		}
		shifted := f
		shifted.left += shift
		shift += apart * float64(min(1, len(curve.Steps)))
		for _, step := range curve.Steps {
			g.Line(style.ink, 0.5, shifted.at(x.place(step.X), step.Score.Low), shifted.at(x.place(step.X), step.Score.High))
		}
		g.connect(style, curve.Steps, func(s Step) drawing.Point { return shifted.at(x.place(s.X), s.Score.Value) })
	}
}

func (g *grid) counts(f frame, x setting, panel []Curve, styles []style) {
	counted, values := make([][]Step, len(panel)), []float64{0, 1}
	for series, curve := range panel {
		for _, step := range curve.Steps {
			if step.Count != nil {
				counted[series], values = append(counted[series], step), append(values, *step.Count)
			}
		}
	}
	f.y = covering(values, 3)
	f.drawY(g.Drawing)
	for series, steps := range counted {
		g.connect(styles[series], steps, func(s Step) drawing.Point { return f.at(x.place(s.X), *s.Count) })
	}
}

// connect draws a line through the steps, and a marker on each.
func (g *grid) connect(s style, steps []Step, at func(Step) drawing.Point) {
	points := make([]drawing.Point, len(steps))
	for i, step := range steps {
		points[i] = at(step)
	}
	s.line(g.Drawing, points...)
	if g.panels > 3 {
		s.marker.radius *= 0.75
	}
	for i, step := range steps {
		s.marker.draw(g.Drawing, points[i], s.ink, step.Score.Incomplete)
	}
}

// A setting is the scale of the values that were tried, with a tick for each.
type setting struct {
	scale
	values  []float64
	closest float64 // the least distance between two places
	uneven  bool    // values such as 1, 2, 100 would crowd, so they go by rank
}

func newSetting(curves []Curve) setting {
	var s setting
	for _, curve := range curves {
		for _, step := range curve.Steps {
			s.values = append(s.values, step.X)
		}
	}
	slices.Sort(s.values)
	s.values = slices.Compact(s.values)
	span := s.values[len(s.values)-1] - s.values[0]
	s.closest = span
	for i, value := range s.values[1:] {
		s.closest = min(s.closest, value-s.values[i])
	}
	if span/s.closest > max(12, 1.5*float64(len(s.values))) {
		s.uneven, s.closest, span = true, 1, float64(len(s.values)-1)
	}
	for _, value := range s.values {
		s.ticks = append(s.ticks, tick{s.place(value), strconv.FormatFloat(value, 'g', 6, 64)})
	}
	s.low, s.high = s.ticks[0].value-0.1*span, s.ticks[0].value+1.1*span
	return s
}

func (s setting) place(value float64) float64 {
	if s.uneven {
		return float64(slices.Index(s.values, value))
	}
	return value
}
