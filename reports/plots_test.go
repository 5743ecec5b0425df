package reports

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

func plotsOf(t *testing.T, dir string, summary *results.Summary) (plots []plot, names string) {
	t.Helper()
	plots, err := newView(summary).plots(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range plots {
		names = lists.JoinSome(" ", names, p.name)
	}
	return plots, names
}

func says(d *drawing.Drawing) (all string) {
	for _, text := range d.Texts {
		all += text.Text + " "
	}
	return all
}

func TestEveryFileIsSoundAndTheSameEachTime(t *testing.T) {
	dir, summary := run{datasets: 2, items: 30, metrics: []string{"METEOR"}, systems: prompted()}.store(t)
	summary.Name, summary.Cells[0].System = "</title>", "<script>&\x00"
	first := map[string]string{}
	for _, path := range write(t, dir, summary) {
		first[path] = readFile(t, dir, path)
	}
	if len(first) != 3+4*3+1 {
		t.Errorf("%d files were written", len(first))
	}
	for _, path := range write(t, dir, summary) {
		content := readFile(t, dir, path)
		if content != first[path] {
			t.Errorf("%s differs between two writes", path)
		}
		var err error
		switch filepath.Ext(path) {
		case ".png":
			_, err = png.Decode(strings.NewReader(content))
		case ".svg":
			err = xml.Unmarshal([]byte(content), new(struct{}))
		}
		if err != nil || strings.Contains(content, "<script") && filepath.Ext(path) == ".svg" {
			t.Errorf("%s is damaged, or has markup from a name: %v", path, err)
		}
	}
	if _, err := exec.LookPath("pdftotext"); err == nil {
		text, err := exec.CommandContext(t.Context(), "pdftotext", filepath.Join(dir, "plots", "scores-meteor.pdf"), "-").Output()
		if !strings.Contains(string(text), "français") || !strings.Contains(string(text), "ε=0.4") {
			t.Errorf("the PDF reads %q, %v", text, err)
		}
	}
}

func TestLabelsStayOnThePageAndApart(t *testing.T) {
	long := strings.Repeat("a very long name ", 8)
	for _, systems := range [][]results.Cell{
		prompted()[:3], prompted(), reflecting(), lexical(), grid(long, "model", long+"1"+long, long+"2"+long),
		grid("many", "epsilon", 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5), grid("uneven", "k", 0, 1, 2, 500),
	} {
		for _, datasets := range []int{1, 2, 4, 13} {
			dir, summary := run{datasets: datasets, items: 4, metrics: []string{"METEOR"}, systems: systems}.store(t)
			summary.Limit, summary.Cells[0].Incomplete = 4, "stopped"
			plots, _ := plotsOf(t, dir, summary)
			if len(plots) < 2 {
				t.Errorf("%d datasets of %d systems have %d plots", datasets, len(systems), len(plots))
			}
			for _, p := range plots {
				if !strings.Contains(says(p.drawing), "--limit 4") {
					t.Errorf("%s does not name the limit", p.name)
				}
				checkLayout(t, p)
			}
		}
	}
}

func checkLayout(t *testing.T, p plot) {
	t.Helper()
	d := p.drawing
	onPage := func(at drawing.Point) bool { return at.X >= 0 && at.X <= d.Width && at.Y >= 0 && at.Y <= d.Height }
	for _, path := range d.Paths {
		if slices.ContainsFunc(path.Points, func(at drawing.Point) bool { return !onPage(at) }) {
			t.Fatalf("%s: a path leaves the page: %v", p.name, path.Points)
		}
	}
	boxes := make([][2]drawing.Point, len(d.Texts))
	for i, text := range d.Texts {
		width, x, y := drawing.Width(text.Text, text.Size), text.At.X, text.At.Y
		before, up, down := float64(text.Anchor)*width, 0.75*text.Size, 0.2*text.Size
		box := [2]drawing.Point{{X: x - before, Y: y - up}, {X: x - before + width, Y: y + down}}
		if text.Upwards {
			box = [2]drawing.Point{{X: x - up, Y: y + before - width}, {X: x + down, Y: y + before}}
		}
		if boxes[i] = box; !onPage(box[0]) || !onPage(box[1]) {
			t.Fatalf("%s: %q leaves the page", p.name, text.Text)
		}
		for j, other := range boxes[:i] {
			if box[0].X < other[1].X && other[0].X < box[1].X && box[0].Y < other[1].Y && other[0].Y < box[1].Y {
				t.Fatalf("%s: %q overlaps %q", p.name, text.Text, d.Texts[j].Text)
			}
		}
	}
}

func TestDotsLieAtTheirScores(t *testing.T) {
	summary := &results.Summary{Cells: []results.Cell{scored("d", "a", 0.4), scored("d", "b", 0.6)}}
	d := newView(summary).dotPlot("MAP")
	var markers []float64
	for _, path := range d.Paths {
		if path.Closed {
			centre := 0.0
			for _, point := range path.Points {
				centre += point.X / float64(len(path.Points))
			}
			markers = append(markers, centre)
		}
	}
	for i, label := range []string{"0.4", "0.6"} {
		tick := d.Texts[slices.IndexFunc(d.Texts, func(text drawing.Text) bool { return text.Text == label })]
		if math.Abs(markers[i]-tick.At.X) > 1e-6 {
			t.Errorf("the score %s is at %g, and its tick at %g", label, markers[i], tick.At.X)
		}
	}
}

func TestWhichPlotsARunGets(t *testing.T) {
	dir, summary := run{datasets: 1, items: 5, metrics: []string{"R@5", "MAP", "MRR", "P@1"}, systems: prompted()}.store(t)
	check := func(want string) []plot {
		t.Helper()
		plots, got := plotsOf(t, dir, summary)
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		return plots
	}
	plots := check("scores-r-5 k-r-5 epsilon-r-5 scores-map scores-mrr density-r-5")
	if k, epsilon := says(plots[1].drawing), says(plots[2].drawing); !strings.Contains(k, "examples is k") || !strings.Contains(epsilon, "Examples") {
		t.Errorf("the mean number of examples is missing from %q or %q", k, epsilon)
	}

	summary.Cells = summary.Cells[2:3] // one value of k
	storeItems(t, dir, summary.Cells[0].ID, []results.Item{{Scores: map[string]float64{"R@5": 1, "MRR": 0.5}}})
	check("scores-r-5 scores-map scores-mrr density-mrr")

	summary.Cells[0].Metrics = nil // no gold
	check("")
}

func TestStalePlotsGoAndTheUsersStay(t *testing.T) {
	dir, summary := run{datasets: 1, items: 5, metrics: []string{"MAP"}, systems: prompted()[2:4]}.store(t)
	write(t, dir, summary)
	writeFile(t, filepath.Join(dir, "plots", "k-mine.svg"), "mine")
	writeFile(t, filepath.Join(dir, "summary.json"), "{}")
	writeFile(t, filepath.Join(dir, folders.ReportList), readFile(t, dir, folders.ReportList)+fmt.Sprintf("%[1]s  summary.json\n%[1]s  plots/../summary.json\n%[1]s  plots/..\n", folders.Checksum(filepath.Join(dir, "summary.json"))))
	summary.Cells = summary.Cells[:1]
	write(t, dir, summary)
	for path, want := range map[string]bool{"plots/k-map.svg": false, "plots/k-mine.svg": true, "plots/scores-map.pdf": true, "summary.json": true} {
		if _, err := os.Stat(filepath.Join(dir, path)); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAChangedFileIsNeverLost(t *testing.T) {
	dir, summary := run{datasets: 1, items: 5, metrics: []string{"MAP"}, systems: prompted()[2:4]}.store(t)
	writeFile(t, filepath.Join(dir, "tables", "scores.csv"), "there before")
	write(t, dir, summary)
	for _, edit := range []string{"first edit", "second edit"} {
		writeFile(t, filepath.Join(dir, "tables", "scores.tex"), edit)
		writeFile(t, filepath.Join(dir, "plots", "k-map.svg"), "retouched")
		if _, warnings := draw(t, dir, summary, map[string]any{"only": "k=1"}); len(warnings) != 1 || !strings.Contains(warnings[0], "tables/scores.kept-") {
			t.Errorf("warnings %q", warnings)
		}
	}
	for path, want := range map[string]string{
		"tables/scores.kept-1.csv": "there before", "tables/scores.kept-1.tex": "first edit", "tables/scores.kept-2.tex": "second edit", "plots/k-map.svg": "retouched",
	} {
		if got := readFile(t, dir, path); got != want {
			t.Errorf("%s holds %q", path, got)
		}
	}
	if _, warnings := draw(t, dir, summary, map[string]any{"only": "k=3"}); warnings != nil {
		t.Errorf("files that nobody changed were kept: %q", warnings)
	}
}

func TestADatasetThatSpansLanguagesGetsThePapersPanels(t *testing.T) {
	dir, summary := run{datasets: 13, items: 8, family: "claims", metrics: []string{"METEOR"}, systems: reflecting()}.store(t)
	for i := range summary.Cells {
		summary.Cells[i].Prepared = "cleaned"
	}
	plots, names := plotsOf(t, dir, summary)
	if names != "scores-meteor cost-meteor density-meteor-ini density-meteor-ref density-meteor-sel" {
		t.Fatal(names)
	}
	for _, p := range plots {
		checkLayout(t, p)
		checkLines(t, says(p.drawing), "claims (cleaned)")
	}
	density := says(plots[2].drawing)
	checkLines(t, density, "deu français ara", "tha ", "Llama: ini DeepSeek: ini GPT: ini GPT FT: ini ")
	if strings.Contains(density, "ref") || strings.Contains(density, "copy") {
		t.Errorf("the curves at ini are %s", density)
	}
	checkLines(t, says(plots[1].drawing), "Tokens for an item", "mean of 13 languages")
}

func TestTheCostPlotMarksWhatNothingAsCheapBeats(t *testing.T) {
	summary := &results.Summary{Metrics: []string{"MAP"}}
	for i, cost := range []float64{0, 0.004, 0.04, 0.4} {
		cell := scored("d", fmt.Sprint("s", i), []float64{0.2, 0.6, 0.4, 0.8}[i])
		cell.Usage.Cost = cost
		summary.Cells = append(summary.Cells, cell)
	}
	d := newView(summary).costPlot("MAP")
	checkLayout(t, plot{"cost", d})
	var marked []string
	for _, path := range d.Paths {
		if !path.Closed || len(path.Points) != 4 {
			continue
		}
		for _, text := range d.Texts {
			if text.Anchor == drawing.Middle && math.Abs(text.At.X-path.Points[1].X) < 1e-6 {
				marked = append(marked, text.Text)
			}
		}
	}
	if want := []string{"10", "0.1", "0"}; !slices.Equal(marked, want) {
		t.Errorf("diamonds stand over the ticks %q, want %q", marked, want)
	}
}
