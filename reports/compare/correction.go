package compare

import (
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/metrics"
)

// RunAxis is the axis by which a report on several runs tells apart their systems of one name.
const RunAxis = "run"

// correct applies Holm's correction to the family's findings on one metric. A system that several
// runs have, with the same answers, is one hypothesis. Against itself, it is none.
func (f *family) correct(metric string, alpha float64) {
	type hypothesis struct {
		system, reference string
		difference        metrics.Difference // shows other answers
	}
	places := map[hypothesis]int{}
	var findings [][]*Finding // of each hypothesis
	var ps []float64
	for _, p := range f.pairs {
		finding := p.findings[metric]
		if finding == nil {
			continue
		}
		h := hypothesis{p.system.identity(), p.reference.identity(), finding.Difference}
		h.difference.Tally = nil // a pointer, which would tell equal ones apart
		if h.system == h.reference && h.difference.CI95 == [2]float64{} {
			finding.HolmP = 1
			continue
		}
		if _, counted := places[h]; !counted {
			places[h], findings, ps = len(ps), append(findings, nil), append(ps, h.difference.P)
		}
		findings[places[h]] = append(findings[places[h]], finding)
	}
	for i, p := range metrics.Holm(ps) {
		for _, finding := range findings[i] {
			finding.HolmP, finding.Significant = p, p <= alpha
		}
	}
}

// describe gives the same text for systems that have one name and the same settings, whichever runs they are of.
func (s *system) describe() string {
	var words []string
	for _, cell := range s.cells {
		words = append(words, cell.Dataset, cell.Split, cell.System, cell.Output, fmt.Sprint(cell.Params))
		for _, axis := range cell.Axes {
			if axis.Key != RunAxis {
				words = append(words, axis.Key, axis.Text())
			}
		}
	}
	return strings.Join(words, "\x00")
}
