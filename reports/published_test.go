package reports

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

func withFigures() *results.Summary {
	summary := spanning()
	figure := func(dataset, label string, value float64, digits int, cells ...string) {
		summary.Published = append(summary.Published, results.Figure{
			Source: "A paper", Dataset: dataset, Split: "dev", Label: label, Metric: "MAP", Value: value, Digits: digits, Cells: cells,
		})
	}
	figure("claims/deu", "reflect model=a ini", 0.54, 3, "deu a ini") // inside the interval
	figure("claims/fra", "reflect model=a ini", 0.1, 1, "fra a ini")
	figure("claims", "reflect model=a ini", 0.2, 2, "deu a ini", "fra a ini")
	figure("claims/deu", "outsider", 0.9, 2)
	summary.Published[1].Tolerance, summary.Published[1].Note = 0.2, "The seed is unknown."
	return summary
}

func TestPublishedFiguresStandBesideTheMeasured(t *testing.T) {
	summary := withFigures()
	tables := markdown(t, summary, nil)
	for _, name := range []string{"scores", "published"} {
		checkLines(t, tables[name], "## Published and measured: A paper; dev; MAP\n",
			"| claims/deu (cleaned) | reflect model=a ini | 0.540 | 0.1000 [0.050, 0.550] | −0.4400 | differs |",
			"| claims/fra (cleaned) | reflect model=a ini | 0.1 | 0.3000 [0.150, 0.650] | +0.2000 | matches (±0.2) |",
			"| claims (cleaned), mean of 2 | reflect model=a ini | 0.20 | 0.2000 [0.121, 0.485] | 0.0000 | matches |",
			"| claims/deu (cleaned) | outsider | 0.90 | – | – | not comparable: not run |",
			"Verdicts: matches 2, differs 1, not comparable 1.", "The seed is unknown.", "Measured with weights-a.")
	}
	checkLines(t, tables["differences"], "| deu | −0.4400! | – |", "| fra | +0.2000 | – |", "| Mean | 0.0000 | – |")
	checkLines(t, tables["published.csv"], "A paper,claims/deu,dev,outsider,MAP,0.9,,,,,0.005,not comparable,not run,0,,\n")
	checkLines(t, markdown(t, summary, map[string]any{"scale": 100})["published"], "| 54.0 | 10.00 [5.0, 55.0] | −44.00 | differs |", "(±20)")

	var printed strings.Builder
	if err := (Options{}).Print(&printed, summary); err != nil {
		t.Fatal(err)
	}
	checkLines(t, printed.String(), "−0.4400", "outsider")
}

func TestNoComparisonOnLessThanThePaperMeasured(t *testing.T) {
	for want, spoil := range map[string]func(*results.Summary){
		view.CutByLimit:     func(s *results.Summary) { s.Cells[0].Limit = 40 },
		view.Incomplete:     func(s *results.Summary) { s.Cells[0].Incomplete = "stopped" },
		view.NotScored:      func(s *results.Summary) { s.Cells[0].Metrics = nil },
		view.FewerLanguages: func(s *results.Summary) { s.Published[3].Dataset = "claims/tha" },
		view.FailedItems:    func(s *results.Summary) { s.Cells[0].Failed = 1 },
		view.Deduplicated:   func(s *results.Summary) { s.Cells[0].MarkMerged() },
		"another model":     func(s *results.Summary) { s.Published[2].Incomparable = "another model" },
		"":                  func(s *results.Summary) { s.Cells[0].Limit, s.Cells[0].Prepared = 41, "" }, // more than the split has
	} {
		summary := withFigures()
		spoil(summary)
		if got := view.Figures(reportOf(t, summary, nil).View)[2].Reason; got != want {
			t.Errorf("the mean is %q, want %q", got, want)
		}
	}
}

func TestFiguresAreComparedWithTheMeanOfTheFolds(t *testing.T) {
	summary := withFigures()
	e := summary.Cells[0].Metrics["MAP"] // pooled, 0.1 [0.05, 0.55]
	e.Folds, e.SD = []float64{0.1, 0.5}, new(0.2828)
	summary.Cells[0].Metrics["MAP"] = e
	checkLines(t, markdown(t, summary, nil)["published"],
		"| 0.540 | 0.3000 [0.250, 0.750] | −0.2400 | differs |",
		"| 0.20 | 0.3000 [0.221, 0.585] | +0.1000 | differs |", "the folds' mean")
	if pooled := summary.Cells[0].Metrics["MAP"].Value; pooled != 0.1 {
		t.Errorf("the cell's own score became %g", pooled)
	}
}

func TestADifferenceThatIsNotComparableIsShownAndMarked(t *testing.T) {
	summary := withFigures()
	summary.Published[0].Incomparable = "another model"
	tables := markdown(t, summary, nil)
	checkLines(t, tables["published"], "| −0.4400 | not comparable: another model |")
	checkLines(t, tables["differences"], "| deu | −0.4400\\~ | – |")
}
