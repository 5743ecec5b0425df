package reports

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/reports/pivot"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// spanning has two models with two outputs, and a baseline, on a cleaned set in two languages.
func spanning() *results.Summary {
	summary := &results.Summary{Name: "spanning", Metrics: []string{"MAP"}}
	for i, language := range []string{"deu", "fra"} {
		for k, name := range []string{"a ini", "a ref", "b ini", "b ref", ""} {
			cell := invented.Scored("claims/"+language, "reflect", 0.1*float64(k+1)+0.2*float64(i))
			if model, output, ok := strings.Cut(name, " "); ok {
				cell.Axes, cell.Output = []results.Axis{{Key: "model", Value: model}}, output
				cell.Params = map[string]any{"models." + model + ".model": "weights-" + model}
			} else {
				cell = invented.Scored(cell.Dataset, "copy", 0.06)
				cell.Baseline = true
			}
			cell.ID, cell.Family, cell.Language, cell.Prepared = language+" "+name, "claims", language, "cleaned"
			summary.Cells = append(summary.Cells, cell)
		}
	}
	return summary
}

func TestLanguagesRunDownToTheirMean(t *testing.T) {
	summary := spanning()
	summary.Report = map[string]any{"scale": 100.0, "digits": 0.0} // as JSON gives them
	tables := markdown(t, summary, nil)
	checkLines(t, tables["scores"], "## spanning: MAP × 100, claims (cleaned), dev\n",
		"| Language | reflect a ini | reflect a ref | reflect b ini | reflect b ref | copy |\n",
		"| deu | 10 | 20 | 30 | **40** | 6 |\n| fra | 30 | 40 | 50 | **60** | 6 |\n| Mean | 20 | 30 | 40 | **50** | 6 |\n",
		"Items scored: deu 40; fra 40.", "Trivial baselines: copy.")
	checkLines(t, tables["scores.tex"], ` & \multicolumn{2}{c}{a} & \multicolumn{2}{c}{b} &  \\`, "Language & ini & ref & ini & ref & copy", "\\midrule\nMean & 20")
	checkLines(t, tables["cells"], "| claims (cleaned), mean of 2 | reflect model=a ini | 20 [")
	for name, text := range tables {
		if !strings.Contains(text, "cleaned") {
			t.Errorf("%s does not say that the set was cleaned", name)
		}
	}

	summary.Cells = slices.Delete(summary.Cells, 6, 7)
	checkLines(t, markdown(t, summary, nil)["scores"], "| fra | 30 | – | 50 |", "| Mean | 20 | – | 40 |")
}

func TestChoicesShapeTheTable(t *testing.T) {
	type flags = map[string]any
	for _, c := range []struct {
		flags flags
		want  string
	}{
		{flags{"columns": "language"}, "| System | deu | fra | Mean |\n| :-- | :-- | :-- | :-- |\n| reflect model=a ini | 0.1 [0.1, 0.6] | 0.3 "},
		{flags{"rows": "model", "columns": "output", "only": []string{"language=fra", "baseline=false"}, "intervals": false}, "| model | ini | ref |\n| :-- | :-- | :-- |\n| a | 0.3 | 0.4 |\n| b | 0.5 | **0.6** |\n"},
		{flags{"only": []string{"model=b", "output!=ini"}, "intervals": false}, "| Language | reflect b ref | copy |\n"},
		{flags{"only": "model=b"}, "Only model=b: 6 of 10 cells."},
		{flags{"rows": []string{"split", "metric"}, "columns": "system", "only": "language=deu"}, "| dev | MAP | 0.1 | 0.2 | 0.3 | **0.4** | 0.1 |"},
		{flags{"caption": "Table *1*", "metrics": "map"}, `## Table \*1\*`},
	} {
		c.flags["digits"] = 1
		checkLines(t, markdown(t, spanning(), c.flags)["scores"], c.want)
	}
}

// Whatever is chosen for rows and columns, no score is lost, doubled or left without a name.
func TestEveryScoreHasOnePlace(t *testing.T) {
	summary := spanning()
	for _, cell := range append(seeded().Cells, summary.Cells[:5]...) {
		if cell.Family != "" {
			cell.Split = "test"
		}
		summary.Cells = append(summary.Cells, cell)
	}
	for i := range summary.Cells {
		summary.Cells[i].Metrics = map[string]metrics.Estimate{"MAP": invented.Estimate(float64(1001+2*i)/1e4, 40), "MRR": invented.Estimate(float64(5001+2*i)/1e4, 40)}
	}
	random := rand.New(rand.NewPCG(3, 4))
	dimensions := []string{pivot.Dataset, pivot.Language, pivot.Split, pivot.System, pivot.Output, pivot.Metric, "model", "seed", "rate"}
	for range 200 {
		random.Shuffle(len(dimensions), func(i, j int) { dimensions[i], dimensions[j] = dimensions[j], dimensions[i] })
		rows, columns := random.IntN(4), random.IntN(4)
		v := reportOf(t, summary, map[string]any{"rows": dimensions[:rows], "columns": dimensions[rows : rows+columns]}).View
		shape := pivot.MainShape(v)
		p := pivot.New(v, shape, true)
		scores := 0
		var rowNames, columnNames []string
		for _, row := range p.Rows {
			scores += len(slices.DeleteFunc(row.Points, func(point *pivot.Point) bool { return point == nil }))
			rowNames = append(rowNames, fmt.Sprintf("%q", row.Names))
		}
		for _, headings := range p.Columns {
			columnNames = append(columnNames, fmt.Sprintf("%q", headings))
		}
		if want := 2 * len(v.Results()); scores != want {
			t.Fatalf("%v has %d scores of %d", shape, scores, want)
		}
		if !view.Distinct(rowNames) || !view.Distinct(columnNames) {
			t.Fatalf("%v has lines of one name: %s, %s", shape, rowNames, columnNames)
		}
	}
}

func TestAFlagThatDoesNotFitIsAnErrorAndAKeyAWarning(t *testing.T) {
	for want, choices := range map[string]map[string]any{
		`unknown dimension "langage" (did you mean "language"?)`: {"rows": "langage"},
		`unknown system "reflct" (did you mean "reflect"?)`:      {"against": "reflct"},
		`unknown key "outptu"`:                                   {"only": "outptu=ini"},
		"no cell has all of system=copy and output=ini":          {"only": []string{"copy", "output=ini"}},
		`unknown metric "F1"`:                                    {"metrics": "F1"},
		"11 is out of range":                                     {"digits": 11},
	} {
		_, err := view.New(spanning(), choices)
		if !fault.IsInput(err) || !strings.HasPrefix(err.Error(), "--") || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", choices, err)
		}
		summary := spanning()
		summary.Report = choices
		v := reportOf(t, summary, nil)
		if len(v.Cells) != 10 || len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0], want) {
			t.Errorf("%v leaves %d cells, and warns %q", choices, len(v.Cells), v.Warnings)
		}
	}
}
