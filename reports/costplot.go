package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/results"
)

func tokens(cell *results.Cell) int { return cell.Usage.InputTokens + cell.Usage.OutputTokens }

func lacksPrice(cell *results.Cell) bool { return !cell.Usage.CostKnown() }

func isPaid(cell *results.Cell) bool { return cell.Usage.Cost > 0 && !lacksPrice(cell) }

// sharesCost reports an output of a pass, whose other outputs may rest on some of the same calls.
func sharesCost(cell *results.Cell) bool { return cell.Output != "" && tokens(cell) > 0 }

// costPlot shows scores against what they cost, or against tokens unless every
// model has a price and some is not free. A dataset that spans languages is shown by its means. The
// plot is nil unless there are two costs to compare.
func (v *view) costPlot(metric string) *drawing.Drawing {
	x, cost := "Cost of 1,000 items", func(c *results.Cell) float64 { return 1000 * c.Usage.Cost / float64(c.Items) }
	against, diamonds := "cost", "Diamonds: nothing as cheap scores higher."
	if v.has(lacksPrice) || !v.has(isPaid) {
		against, diamonds = "tokens", "Diamonds: nothing with as few tokens scores higher."
		x, cost = "Tokens for an item", func(c *results.Cell) float64 { return float64(tokens(c)) / float64(c.Items) }
	}
	averaged := map[*results.Cell]bool{}
	for _, parts := range v.averaged {
		for _, part := range parts {
			averaged[part] = true
		}
	}
	groups := slices.DeleteFunc(slices.Clone(v.withMeans), func(g group) bool {
		return slices.ContainsFunc(g.cells, func(c *results.Cell) bool { return averaged[c] })
	})
	l := layoutOf(groups, "", func(c *results.Cell) bool { return scores(c, metric) && c.Items > 0 })
	var paid []float64
	points := each(l, func(cells []*results.Cell) *chart.Step {
		if cost(cells[0]) > 0 {
			paid = lists.AppendNew(paid, cost(cells[0]))
		}
		return &chart.Step{X: cost(cells[0]), Score: v.plotted(cells[0], metric)}
	})
	if len(paid) < 2 {
		return nil
	}
	l.Title, l.X, l.Y = v.subtitle(metric+" against "+against), x, v.scaled(metric)
	l.Notes = append(l.Notes, "Bars: 95% intervals.", diamonds, "Training and indexing are not counted.")
	if v.has(lacksPrice) {
		l.Notes = append(l.Notes, unpricedNote)
	}
	if l.has(sharesCost) {
		l.Notes = append(l.Notes, sharedCostNote)
	}
	if l.has(incomplete) {
		l.Notes = append(l.Notes, hollowNote)
	}
	l.Notes = append(l.Notes, v.commonNotes()...)
	return chart.Scatter(l.Figure, points)
}
