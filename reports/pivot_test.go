package reports

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// spanning has two models with two outputs, and a baseline, on a cleaned set in two languages.
func spanning() *results.Summary {
	summary := &results.Summary{Name: "spanning", Metrics: []string{"MAP"}}
	for i, language := range []string{"deu", "fra"} {
		for k, name := range []string{"a ini", "a ref", "b ini", "b ref", ""} {
			cell := scored("claims/"+language, "reflect", 0.1*float64(k+1)+0.2*float64(i))
			if model, output, ok := strings.Cut(name, " "); ok {
				cell.Axes, cell.Output = []results.Axis{{Key: "model", Value: model}}, output
				cell.Params = map[string]any{"models." + model + ".model": "weights-" + model}
			} else {
				cell = scored(cell.Dataset, "copy", 0.06)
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
		summary.Cells[i].Metrics = map[string]metrics.Estimate{"MAP": estimate(float64(1001+2*i)/1e4, 40), "MRR": estimate(float64(5001+2*i)/1e4, 40)}
	}
	random := rand.New(rand.NewPCG(3, 4))
	dimensions := []string{byDataset, byLanguage, bySplit, bySystem, byOutput, byMetric, "model", "seed", "rate"}
	for range 200 {
		random.Shuffle(len(dimensions), func(i, j int) { dimensions[i], dimensions[j] = dimensions[j], dimensions[i] })
		rows, columns := random.IntN(4), random.IntN(4)
		v, err := chosenView(summary, map[string]any{"rows": dimensions[:rows], "columns": dimensions[rows : rows+columns]})
		if err != nil {
			t.Fatal(err)
		}
		p := v.pivot(v.mainShape(), true)
		if want := 2 * len(v.results()); len(p.scores) != want {
			t.Fatalf("%v has %d scores of %d", p.shape, len(p.scores), want)
		}
		for _, side := range []struct {
			lines      []*line
			dimensions []string
		}{{p.down, p.rows}, {p.across, p.columns}} {
			_, texts := p.texts(side.lines, side.dimensions)
			var names []string
			for _, text := range texts {
				names = append(names, fmt.Sprintf("%q", text))
			}
			if !distinct(names) {
				t.Fatalf("%v has lines of one name: %s", p.shape, names)
			}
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
		if _, err := chosenView(spanning(), choices); !fault.IsInput(err) || !strings.HasPrefix(err.Error(), "--") || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", choices, err)
		}
		summary := spanning()
		summary.Report = choices
		if v := newView(summary); len(v.cells) != 10 || len(v.warnings) != 1 || !strings.Contains(v.warnings[0], want) {
			t.Errorf("%v leaves %d cells, and warns %q", choices, len(v.cells), v.warnings)
		}
	}
}

// Thirteen languages of the sizes of OpenFact's cleaned dev set, with skewed scores.
func TestTheIntervalOfAMeanCoversIt(t *testing.T) {
	const trials, truth = 400, 1.0 / 3
	random, covered := rand.New(rand.NewPCG(5, 6)), 0
	for range trials {
		var parts []*results.Cell
		for _, n := range []int{376, 146, 66, 53, 17, 20, 61, 15, 32, 24, 12, 21, 25} {
			var sum, squares float64
			for range n {
				x := math.Pow(random.Float64(), 2)
				sum, squares = sum+x, squares+x*x
			}
			mean := sum / float64(n)
			half := 1.96 * math.Sqrt((squares/float64(n)-mean*mean)/float64(n))
			parts = append(parts, &results.Cell{Metrics: map[string]metrics.Estimate{"m": {Value: mean, N: n, CI95: [2]float64{mean - half, mean + half}}}})
		}
		if e := meanEstimate(parts, "m"); e.CI95[0] <= truth && truth <= e.CI95[1] {
			covered++
		}
	}
	if covered < 0.91*trials || covered > 0.98*trials {
		t.Errorf("%d of %d intervals cover the mean", covered, trials)
	}
}
