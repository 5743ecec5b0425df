package plots

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/plots/internal/figure"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// A costMeasure is one way to say what a cell's items cost.
type costMeasure struct {
	name, axisName, note string
	of                   func(*results.Cell) float64
}

var (
	inMoney = costMeasure{
		name: "cost", axisName: "Cost of 1,000 items", note: "Diamonds: nothing as cheap scores higher.",
		of: func(c *results.Cell) float64 { return 1000 * c.Usage.Cost / float64(c.Items) },
	}
	inTokens = costMeasure{
		name: "tokens", axisName: "Tokens for an item", note: "Diamonds: nothing with as few tokens scores higher.",
		of: func(c *results.Cell) float64 { return float64(view.Tokens(c)) / float64(c.Items) },
	}
)

// costPlot shows scores against what they cost. It counts tokens if a model has no
// price, or if all are free. A dataset that spans languages is shown by its means.
// The plot is nil unless there are two costs to compare.
func costPlot(v *view.View, metric string) *figure.Picture {
	cost := inMoney
	if v.Cells.Any(view.LacksPrice) || !v.Cells.Any(view.IsPaid) {
		cost = inTokens
	}
	l := layoutOf(withoutAveraged(v), "", func(c *results.Cell) bool { return view.HasScore(c, metric) && c.Items > 0 })
	isFree := func(c *results.Cell) bool { return cost.of(c) <= 0 }
	var paid []float64
	for _, cell := range l.all() {
		if !isFree(cell) {
			paid = lists.AppendNew(paid, cost.of(cell))
		}
	}
	size := figure.Size{MinWidth: 170, Height: 140, Left: valueAxisRoom, Gap: 30}
	if len(l.series) > 8 {
		size.MinWidth, size.Height = 418, 220
	}
	f := figure.New(l.panels, cost.axisName, size)
	if len(paid) < 2 || f == nil {
		return nil
	}
	x := costScale(slices.Min(paid), slices.Max(paid), l.all().Any(isFree))
	names, crowded := figure.Fit(l.series, figure.SmallSize, 110), false
	for i, panel := range l.cells {
		var points []point
		var named []string
		for series, cells := range panel {
			if len(cells) > 0 {
				at := max(cost.of(cells[0]), x.Ticks[0].Value) // what is free stands at the first tick
				points, named = append(points, pointOf(v, cells[0], metric, at)), append(named, names[series])
			}
		}
		p, labels := costPanel(points, named, v.Numbers.Name(metric))
		x.Apply(&p.X)
		figure.Round(p.Y.Min, p.Y.Max, int(size.Height/18)).Apply(&p.Y)
		f.Draw(i, p)
		crowded = crowded || labels.crowded
	}

	l.note(intervalNote, cost.note, "Training and indexing are not counted.")
	if v.Cells.Any(view.LacksPrice) {
		l.note(view.UnpricedNote)
	}
	l.noteIfAny(view.SharesCost, view.SharedCostNote)
	l.noteIfAny(view.IsIncomplete, hollowNote)
	l.note(v.Notes()...)
	if crowded {
		l.note("Crowded points are not named.")
	}
	return f.Finish(v.Title(metric+" against "+cost.name), l.notes)
}

// withoutAveraged returns the means over languages, and the groups that are part of no such mean.
func withoutAveraged(v *view.View) []view.Group {
	averaged := map[*results.Cell]bool{}
	for _, parts := range v.Parts {
		for _, part := range parts {
			averaged[part] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(v.WithMeans), func(g view.Group) bool {
		return g.Cells.Any(func(c *results.Cell) bool { return averaged[c] })
	})
}

// costPanel draws the points with their intervals and names. Those that nothing as cheap beats are diamonds.
func costPanel(points []point, names []string, yName string) (figure.Plot, *pointNames) {
	p := newLinePlot(yName)
	p.X.Scale = plot.LogScale{}
	p.Add(verticalBars(points, draw.LineStyle{Color: paleBlue, Width: 0.7}))
	labels := new(pointNames)
	for i, own := range points {
		leads := !own.incomplete && !slices.ContainsFunc(points, func(other point) bool { return beats(other, own) })
		place := plotter.XY{X: own.at, Y: own.score}
		p.Add(&plotter.Scatter{XYs: plotter.XYs{place}, GlyphStyle: dotStyle(leads).marker(own.incomplete)})
		labels.points = append(labels.points, namedPoint{place, names[i], leads})
	}
	p.Add(labels)
	return p, labels
}

// beats reports whether a is complete and scores higher than b for no more, or as high for less.
func beats(a, b point) bool {
	return !a.incomplete && (a.at <= b.at && a.score > b.score || a.at < b.at && a.score == b.score)
}

// costScale covers a range of costs on a logarithmic axis. If something is free,
// the first tick is a place of its own for that, labelled 0.
func costScale(low, high float64, withFree bool) figure.Scale {
	labelled := []float64{1, 2, 5}
	if math.Log10(high/low) > 2.5 {
		labelled = labelled[:1]
	}
	var ticks plot.ConstantTicks
	first, last := 0, 0 // the labelled ticks next to the range
	for power := int(math.Floor(math.Log10(low))) - 1; last == 0; power++ {
		for factor := 1.0; factor < 10; factor++ {
			tick := plot.Tick{Value: factor * math.Pow10(power)}
			if slices.Contains(labelled, factor) {
				tick.Label = strconv.FormatFloat(tick.Value, 'f', max(0, -power), 64)
				if tick.Value <= low {
					first = len(ticks)
				}
				if tick.Value >= high && last == 0 {
					last = len(ticks)
				}
			}
			ticks = append(ticks, tick)
		}
	}
	ticks = ticks[first : last+1]
	ratio := ticks[len(ticks)-1].Value / ticks[0].Value
	if withFree {
		ticks = slices.Insert(ticks, 0, plot.Tick{Value: ticks[0].Value / math.Pow(ratio, 0.25), Label: "0"})
	}
	pad := math.Pow(ratio, 0.05)
	return figure.Scale{Min: ticks[0].Value / pad, Max: ticks[len(ticks)-1].Value * pad, Ticks: ticks}
}
