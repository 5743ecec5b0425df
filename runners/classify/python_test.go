//go:build python

package classify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
	"github.com/claimgrid/claimgrid/runners/classify/internal/tfidf"
	"github.com/claimgrid/claimgrid/settings"
)

// A comparison is the input of testdata/scikit_learn.py.
type comparison struct {
	Train    []string `json:"train"`
	Labels   []string `json:"labels"`
	Texts    []string `json:"texts"`
	NGrams   int      `json:"ngrams"`
	C        float64  `json:"c"`
	Balanced bool     `json:"balanced"`
}

func (c comparison) check(t *testing.T) {
	t.Helper()
	python := os.Getenv("CLAIMGRID_PYTHON")
	if python == "" {
		t.Skip("needs CLAIMGRID_PYTHON: a Python with scikit-learn")
	}
	input, _ := json.Marshal(c)
	cmd := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "scikit_learn.py"))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	var theirs [][]float64
	if err == nil {
		err = json.Unmarshal(output, &theirs)
	}
	if err != nil || len(theirs) != len(c.Texts) {
		t.Fatalf("%d rows from scikit-learn, error %v", len(theirs), err)
	}

	vocabulary, rows := tfidf.Learn(c.Train, c.NGrams)
	model, err := logistic.Fit(t.Context(), logistic.Problem{Rows: rows, Labels: c.Labels, C: c.C, Balanced: c.Balanced})
	if err != nil {
		t.Fatal(err)
	}
	furthest, otherLabels := 0.0, 0
	for i, text := range c.Texts {
		_, ours := model.Predict(vocabulary.Vector(text))
		furthest = max(furthest, floats.Distance(ours, theirs[i], math.Inf(1)))
		if floats.MaxIdx(ours) != floats.MaxIdx(theirs[i]) {
			otherLabels++
		}
	}
	t.Logf("probabilities differ by at most %.1e, and %d of %d labels differ", furthest, otherLabels, len(c.Texts))
	if furthest > 1e-4 {
		t.Fail()
	}
}

func TestManyLabelsAsInScikitLearn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c := comparison{NGrams: 2, C: 3, Balanced: true}
	for i := range 400 {
		class, text := min(random.IntN(4), random.IntN(4)), ""
		for range 8 {
			text += fmt.Sprintf("w%d ", 3*class+random.IntN(25))
		}
		if i < 300 {
			c.Train, c.Labels = append(c.Train, text), append(c.Labels, fmt.Sprint(class))
		} else {
			c.Texts = append(c.Texts, text)
		}
	}
	c.check(t)
}

func TestCheckWorthinessAsInScikitLearn(t *testing.T) {
	path := realdata.Path(t, "ct23-task1b-checkworthy/CT24_checkworthy_english_train.tsv")
	for _, format := range datasets.Builtins() {
		if format.Name != "ct23-checkworthy" {
			continue
		}
		spec, err := settings.Decode(format.Name, format.AllKeys(), map[string]any{"path": path}, nil)
		if err != nil {
			t.Fatal(err)
		}
		split, err := format.Read(datasets.Classify, spec)
		if err != nil {
			t.Fatal(err)
		}
		train, dev := split.Items[:16876], split.Items[16876:]
		comparison{textsOf(train), labelsOf(train), textsOf(dev), 1, 1, true}.check(t)
		return
	}
	t.Fatal("the format is missing")
}
