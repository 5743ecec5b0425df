package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/results"
)

// wantFigures scores a file, and wants each figure to within 1e-6, and no failure.
func (p *project) wantFigures(format, gold, predictions string, figures map[string]float64, more ...string) {
	p.Helper()
	stdout, _ := p.claimgrid(0, append([]string{
		"score", "--format", format, "--gold", gold, "--pred", predictions, "--resamples", "100", "--json",
		"--metrics", strings.Join(slices.Collect(maps.Keys(figures)), ","),
	}, more...)...)
	var summary results.Summary
	if err := json.Unmarshal([]byte(stdout), &summary); err != nil {
		p.Fatal(err)
	}
	for name, want := range figures {
		got, scored := summary.Cells[0].Metrics[name]
		if !scored || math.Abs(got.Value-want) > 1e-6 || summary.Cells[0].Failed > 0 {
			p.Errorf("%s of %s is %v, want %v; %d items failed", name, predictions, got.Value, want, summary.Cells[0].Failed)
		}
	}
}

// realContent returns a file's bytes, unpacked if it is gzipped.
func realContent(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(realdata.Path(t, name))
	if err == nil && strings.HasSuffix(name, ".gz") {
		var unpacked *gzip.Reader
		unpacked, err = gzip.NewReader(bytes.NewReader(content))
		if err == nil {
			content, err = io.ReadAll(unpacked)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestRealFeverFigures(t *testing.T) {
	t.Parallel()
	const gold, predictions = "fever-scorer/actual.jsonl.gz", "fever-scorer/predictions.jsonl.gz"
	p := &project{T: t, dir: t.TempDir()}
	p.wantFigures("fever", realdata.Path(t, gold), realdata.Path(t, predictions),
		map[string]float64{"FEVER": 0.325733, "accuracy": 0.520852, "evidence-P": 0.104380, "evidence-R": 0.442244, "evidence-F1": 0.168897})

	for name, file := range map[string]string{"gold.jsonl": gold, "pred.jsonl": predictions} {
		p.write(name, strings.Join(strings.Split(string(realContent(t, file)), "\n")[:100], "\n"))
	}
	p.wantFigures("fever", p.path("gold.jsonl"), p.path("pred.jsonl"),
		map[string]float64{"FEVER": 0.26, "accuracy": 0.48, "evidence-P": 0.091892, "evidence-R": 0.378378, "evidence-F1": 0.147872})
}

func TestRealSciFactFigures(t *testing.T) {
	t.Parallel()
	ours := strings.NewReplacer(
		"abstract_label_only", "abstract-label", "abstract_rationalized", "abstract-rationale",
		"sentence_selection", "sentence", "sentence_label", "sentence-label", "_precision", ":P", "_recall", ":R", "_f1", "",
	)
	const cases = "scifact/scorer-cases/"
	for _, files := range [][3]string{
		{cases + "gold_small.jsonl", cases + "predictions_small.jsonl", cases + "expected_metrics_small.json"},
		{"scifact/original/claims_dev.jsonl", cases + "made-up-dev.jsonl", cases + "made-up-dev.expected.json"},
	} {
		var expected map[string]float64
		if err := json.Unmarshal(realContent(t, files[2]), &expected); err != nil || len(expected) != 12 {
			t.Fatalf("%d figures: %v", len(expected), err)
		}
		figures := map[string]float64{}
		for name, value := range expected {
			figures["SciFact:"+ours.Replace(name)] = value
		}
		p := &project{T: t, dir: t.TempDir()}
		p.wantFigures("scifact", realdata.Path(t, files[0]), realdata.Path(t, files[1]), figures)
	}
}

func TestRealAveritecFigures(t *testing.T) {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	p.wantFigures("averitec", realdata.Path(t, "averitec/dev.json"), realdata.Path(t, "averitec/runs/baseline-dev.json"), map[string]float64{
		"AVeriTeC-Q": 0.240412, "AVeriTeC-QA": 0.185473, "accuracy": 0.546, "macro-F1": 0.321090,
		"AVeriTeC:threshold=10": 0.452, "AVeriTeC:threshold=20": 0.186, "AVeriTeC": 0.092,
		"AVeriTeC:threshold=30": 0.05, "AVeriTeC:threshold=40": 0.012, "AVeriTeC:threshold=50": 0.002,
		"F1:Supported": 0.437209, "F1:Refuted": 0.713816, "F1:Not Enough Evidence": 0, "F1:Conflicting Evidence/Cherrypicking": 0.133333,
	}, "--items", p.path("items.jsonl"))

	var expected map[string]struct {
		ByClaim []float64 `json:"evidence_score_by_claim"`
	}
	if err := json.Unmarshal(realContent(t, "averitec/expected.json"), &expected); err != nil {
		t.Fatal(err)
	}
	want, items := expected["runs/baseline-dev.json"].ByClaim, json.NewDecoder(strings.NewReader(p.read("items.jsonl")))
	for i := range 500 {
		var item results.Item
		if err := items.Decode(&item); err != nil || math.Abs(item.Scores["AVeriTeC-QA"]-want[i]) > 1e-12 {
			t.Errorf("claim %d has %v, want %v (%v)", i, item.Scores["AVeriTeC-QA"], want[i], err)
		}
	}
}
