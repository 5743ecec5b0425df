package submission_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/submission"
)

// openClaims returns a test file of two claims, which all three formats can read.
func openClaims(t *testing.T, format string) *submission.Test {
	t.Helper()
	const claims = `{"id": 7, "claim_id": 0, "claim": "a < b"}` + "\n" + `{"id": 3, "claim_id": 1, "claim": "c"}`
	test, err := submission.OpenAs(format, save(t, "test.jsonl", []byte(claims)), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return test
}

const (
	feverFile = `{"id":7,"predicted_label":"SUPPORTS","predicted_evidence":[["A:B",0],["C",1],["C",2],["C",3],["C",4]]}
{"id":3,"predicted_label":"NOT ENOUGH INFO","predicted_evidence":[]}
`
	sciFactFile = `{"id":7,"evidence":{"10":{"label":"SUPPORT","sentences":[]},"9":{"label":"CONTRADICT","sentences":[2,0]}}}
{"id":3,"evidence":{},"predicted_label":"SUPPORT"}
`
	averitecFile = `[
 {
  "claim_id": 0,
  "claim": "a < b",
  "pred_label": "Refuted",
  "evidence": [
   {
    "question": "",
    "answer": "b < a",
    "url": ""
   }
  ]
 },
 {
  "claim_id": 1,
  "claim": "c",
  "pred_label": "Supported",
  "evidence": []
 }
]
`
)

func TestVerdictFiles(t *testing.T) {
	var six []answers.Hit
	for i, id := range strings.Fields("A:B:0 C:1 C:2 C:3 C:4 C:5") {
		six = append(six, answers.Hit{ID: id, Score: float64(-i)})
	}
	verdicts := []answers.DocumentVerdict{{ID: "9", Label: "CONTRADICT", Sentences: []int{2, 0}}, {ID: "10", Label: "SUPPORT"}}
	for format, c := range map[string]struct {
		predicted []answers.Prediction
		want      string
	}{
		"fever":    {[]answers.Prediction{{Label: "SUPPORTS", Ranking: six}, {Label: "NOT ENOUGH INFO"}}, "d.jsonl\n" + feverFile},
		"scifact":  {[]answers.Prediction{{Label: "SUPPORT", Documents: verdicts}, {Label: "SUPPORT"}}, "d.jsonl\n" + sciFactFile},
		"averitec": {[]answers.Prediction{{Label: "Refuted", Questions: []answers.Question{{Answer: "b < a"}}}, {Label: "Supported"}}, "d.json\n" + averitecFile},
	} {
		test := openClaims(t, format)
		files, err := test.Files(datasets.Verify, c.predicted, "d", "")
		if err != nil || len(files) != 1 || shown(files[0]) != c.want {
			t.Fatalf("%s: got %s, %v", format, files, err)
		}
		path := save(t, files[0].Name, files[0].Content)
		report, err := test.Check(path)
		if err != nil || report.Problems != nil || report.Rows != 2 {
			t.Errorf("%s: %+v, %v", format, report, err)
		}
		if err := test.Verify(path, datasets.ShapeOf(datasets.Verify), c.predicted); err != nil {
			t.Error(err)
		}
		c.predicted[0] = answers.Prediction{Label: c.predicted[0].Label}
		if test.Verify(path, datasets.ShapeOf(datasets.Verify), c.predicted) == nil {
			t.Errorf("%s: other evidence reads back as the same", format)
		}
	}
}

func TestFeverWantsSentences(t *testing.T) {
	_, err := openClaims(t, "fever").Files(datasets.Verify, []answers.Prediction{{Ranking: []answers.Hit{{ID: "Page"}}}, {}}, "d", "")
	if err == nil || !strings.Contains(err.Error(), "PAGE:LINE") {
		t.Errorf("got %v", err)
	}
}

func TestProblemsOfVerdictFiles(t *testing.T) {
	files := map[string]string{"fever": feverFile, "scifact": sciFactFile, "averitec": averitecFile}
	for _, c := range []struct{ format, old, changed, want string }{
		{"fever", `"id":7`, `"id":3`, "line 1: the id must be 7"},
		{"fever", `"id":7`, `"id":"7"`, "line 1: the id must be 7"},
		{"fever", "SUPPORTS", "TRUE", "not exactly one of"},
		{"fever", `["C",1]`, `["C","1"]`, "the number of a line"},
		{"fever", `[]}`, `null}`, "line 2 must have"},
		{"fever", "\n{", "\n\n{", "line 2 is not a JSON object"},
		{"scifact", "\n{\"id\":3", "\n{\"id\":4,\"evidence\":{}}\n{\"id\":3", "3 records, and the test file has 2"},
		{"scifact", "CONTRADICT", "NOT_ENOUGH_INFO", "leave out an abstract"},
		{"scifact", "[2,0]", "[2,2]", "a sentence twice"},
		{"scifact", "[2,0]", "[-1]", "numbers from 0"},
		{"scifact", `"evidence":{},`, "", `line 2 must have "evidence"`},
		{"averitec", `"claim_id": 1`, `"claim_id": 2`, "line 14: the claim_id must be 1"},
		{"averitec", `"question": "",`, "", `must have "question" and "answer"`},
		{"averitec", "pred_label", "label", `line 2: the record must have "pred_label"`},
		{"averitec", "[\n", "", "one JSON array"},
	} {
		report, err := openClaims(t, c.format).Check(save(t, "d.json", []byte(strings.Replace(files[c.format], c.old, c.changed, 1))))
		if err != nil || !slices.ContainsFunc(report.Problems, func(problem string) bool { return strings.Contains(problem, c.want) }) {
			t.Errorf("%s with %s: got %+v, %v; want %q", c.format, c.changed, report, err, c.want)
		}
	}
}
