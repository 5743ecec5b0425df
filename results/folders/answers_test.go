package folders

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

func TestADamagedPartOfARecordIsNamedWithItsLine(t *testing.T) {
	for _, part := range []string{
		`"prediction":{"ranking":3}`, `"prediction":{"ranking":[1]}`, `"prediction":{"ranking":[{},{},{},{"id":}]}`,
		`"prediction":{"ranking":[{"id":"a","score":1e999}]}`, `"scores":{"MAP":"high"}`, `"slice_values":[]`,
	} {
		dir := t.TempDir()
		storeLines(t, dir, "c", "{}\n{"+part+"}\n")
		if _, err := (Reading{Hits: 3, Field: "party"}).Answers(dir, "c"); err == nil || !strings.Contains(err.Error(), "items.jsonl: line 2") {
			t.Errorf("%s: got %v", part, err)
		}
	}
}

func TestASliceIsReadWithItsWholeRankings(t *testing.T) {
	dir, ranking := t.TempDir(), make([]answers.Hit, 15)
	for i := range ranking {
		ranking[i] = answers.Hit{ID: strconv.Itoa(i), Score: -float64(i)}
	}
	var items []results.Item
	var run []byte
	for id, parties := range [][]string{{"left"}, {"right", "left"}, {"right"}, {}} {
		item := results.Item{ID: strconv.Itoa(id), SliceValues: map[string][]string{"party": parties}}
		item.Prediction.Ranking = ranking
		items, run = append(items, item), append(run, RunLines(item.ID, ranking, "tag")...)
	}
	storeItems(t, dir, "c", items)
	if err := os.WriteFile(filepath.Join(dir, RunFile("c")), run, 0o666); err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{"left": "01", "right": "12", "": "3"} {
		all, err := Reading{Hits: AllHits, Field: "party", Value: value}.Answers(dir, "c")
		got := ""
		for _, a := range all {
			if slices.Equal(a.Prediction.Ranking, ranking) {
				got += a.ID
			}
		}
		if err != nil || got != want {
			t.Errorf("party=%s has the whole rankings of %q, want %q (%v)", value, got, want, err)
		}
	}
}
