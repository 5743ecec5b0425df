package folders

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

func storeLines(t *testing.T, dir, cell, lines string) {
	t.Helper()
	folder := filepath.Join(dir, cellsFolder, cell)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, itemsFile), []byte(lines), 0o666); err != nil {
		t.Fatal(err)
	}
}

func storeItems(t *testing.T, dir, cell string, items []results.Item) {
	t.Helper()
	var lines []byte
	for _, item := range items {
		record, err := Encode(item, "tag")
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, record.item...)
	}
	storeLines(t, dir, cell, string(lines))
}

func TestScoresAreReadFromAnyLayout(t *testing.T) {
	dir, decoy := t.TempDir(), `x","scores":{"MAP":0.99}`
	storeItems(t, dir, "run", []results.Item{
		{Input: decoy, Scores: map[string]float64{"AMAP": 0.9, "MAP": 1e-7, "MAP@5": 0.8}, Counts: map[string]int{"MAP": 1}, Warnings: []string{decoy}},
		{Input: strings.Repeat("long ", 1<<17)},
		{Scores: map[string]float64{"MAP": 1}},
	})
	storeItems(t, dir, "odd names", []results.Item{{Scores: map[string]float64{`A"MAP`: 0.9, "MAP": 1e-7}}, {Scores: map[string]float64{"A}": 0, "MAP": 1}}})
	storeLines(t, dir, "edited", "{\"id\": \"1\",\n \"scores\": {\"MAP\": 1e-7}}\n{\"scores\":{\"MAP\":1}}")
	storeLines(t, dir, "cut", `{"id":"1","scores":{"MAP":0.2`)
	for _, cell := range []string{"run", "odd names", "edited"} {
		got, err := ReadAnswers(dir, cell, false)
		if err != nil || got[0].Scores["MAP"] != 1e-7 || got[len(got)-1].Scores["MAP"] != 1 {
			t.Errorf("%s: got %v, %v", cell, got, err)
		}
	}
	for _, cell := range []string{"cut", "absent"} {
		if _, err := ReadAnswers(dir, cell, false); err == nil {
			t.Errorf("%s was read", cell)
		}
	}
}

func TestAnswersAreReadWithPredictionsOnlyOnRequest(t *testing.T) {
	dir := t.TempDir()
	storeItems(t, dir, "c", []results.Item{
		{ID: "a", Status: "ok", Gold: answers.Gold{Label: "Yes"}, Prediction: answers.Prediction{Label: "No"}},
		{ID: "b", Status: "refused", Steps: []trace.Call{{Step: "ask", Status: "ok"}}},
	})
	for predictions, label := range map[bool]string{true: "No", false: ""} {
		all, err := ReadAnswers(dir, "c", predictions)
		if err != nil || len(all) != 2 || all[0].Gold.Label != "Yes" || all[0].Prediction.Label != label || !all[1].Failed() {
			t.Errorf("got %+v, %v", all, err)
		}
	}
}
