package datasets_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/settings"
)

func predict(t *testing.T, content string, task datasets.Task, gold *datasets.Split) *predictions.File {
	t.Helper()
	got, err := predictions.Read(write(t, "pred.txt", content), datasets.ShapeOf(task), gold, predictions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// said writes each row as its label and text, or as "!" if it failed.
func said(p *predictions.File) (rows []string) {
	for _, row := range p.Rows {
		if row.Failure != "" {
			rows = append(rows, "!")
		} else {
			rows = append(rows, row.Label+row.Text)
		}
	}
	return rows
}

type predictionCase struct {
	content  string
	want     []string
	warnings []string
}

func checkPredictions(t *testing.T, task datasets.Task, gold *datasets.Split, cases map[string]predictionCase, refusals map[string]string) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got := predict(t, c.content, task, gold)
			equal(t, said(got), c.want)
			warned(t, got.Warnings, c.warnings...)
		})
	}
	for content, want := range refusals {
		_, err := predictions.Read(write(t, "pred.txt", content), datasets.ShapeOf(task), gold, predictions.Options{})
		refused(t, err, "pred.txt", want)
	}
}

func TestTextPredictions(t *testing.T) {
	gold := loadText(t, "ct25-claimnorm", "post,normalized claim\nP one,G one\nP two,G two\nP three,G three\n")
	const header = "normalized claim\n"
	abc, empty := []string{"a", "b, b", "c"}, []string{"empty predictions"}
	checkPredictions(t, datasets.Normalize, gold, map[string]predictionCase{
		"official":         {zipped("task2_eng.csv", "\ufeffnormalized claim\r\na\r\n\"b, b\"\r\nc\r\n"), abc, nil},
		"unquoted":         {header + "a\nb, b\nc", abc, nil},
		"spare blanks":     {header + "\na\n\nb, b\nc\n\n", abc, nil},
		"blank is empty":   {header + "a\n\nc\n", []string{"a", "!", "c"}, []string{"empty predictions, which count as failures: 1 (line 3)"}},
		"blank first":      {header + "\nb\nc\n\n\n", []string{"!", "b", "c"}, empty},
		"blank last":       {header + "a\nb\n\n", []string{"a", "b", "!"}, empty},
		"quoted empty":     {header + "a\n\"\"\n\nc\n", []string{"a", "!", "c"}, empty},
		"no header":        {"a\nb, b\nc\n", abc, []string{"no header is recognised"}},
		"a word in a line": {"a\nNo, claim, at all\nc\n", []string{"a", "No, claim, at all", "c"}, []string{"no header is recognised"}},
		"stray quote":      {header + "\"a\" said\nb\nc\n", []string{`"a" said`, "b", "c"}, []string{"not CSV quoting"}},
		"array":            {`["a","b, b",null]`, []string{"a", "b, b", "!"}, empty},
		"beside the gold":  {"post,normalized claim,prediction\nP one,G one,a\nP two,G two,\"b, b\"\nP three,G three,c\n", abc, nil},
		"beside the score": {"ground_truth_claim,generated_claim,meteor\nG one!,a,1\nG two,\"b, b\",1\nG three,c,1\n", abc, []string{"1 reference texts differ"}},
		"shuffled":         {"post,prediction\nP three,c\nP one,a\nP two,\"b, b\"\n", abc, nil},
		"own name":         {"post,t5\nP one,a\nP two,\"b, b\"\nP three,c\n", abc, []string{`read from "t5"`}},
	}, map[string]string{
		header + "a\nb\n":                            "has 2 rows but the gold has 3, and there are no ids to pair them by",
		header + "a\n\n\nb\n":                        "has 2 rows and 2 blank ones but the gold has 3",
		"mine\na\nb\nc\n":                            `if the first is a header, call it "prediction"`,
		"post,t5,bart\nP,a,b\n":                      `not clear which of "post", "t5", "bart"`,
		"output,prediction\na,b":                     "could hold the predictions",
		"post,prediction\nP two,a\nP one,b\nP 3,c\n": "2 posts are those of other rows of the gold (lines 2, 3)",
	})
	path := write(t, "pred.txt", "post,t5,bart\nP one,x,a\nP two,x,b\nP three,x,c\n")
	chosen, err := predictions.Read(path, datasets.ShapeOf(datasets.Normalize), gold, predictions.Options{Column: "BART"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, said(chosen), []string{"a", "b", "c"})
}

func TestNumberedLabels(t *testing.T) {
	gold := loadText(t, "ct25-numerical", `[{"claim":"“One”","label":"True"},{"claim":"Two","label":"False"},{"claim":"Three","label":"Conflicting"}]`)
	all := []string{"False", "Conflicting", "True"}
	checkPredictions(t, datasets.Verify, gold, map[string]predictionCase{
		"official":     {zipped("Task3.tsv", "2\tTrue\n0\tFalse\n1\tConflicting\n"), all, nil},
		"local script": {"claim,verdict\n'One',FALSE\nTwo,Half True/False\nThree,true\n", all, []string{"1 claim texts differ from the gold file's (line 2)"}},
		"bare":         {"False\nConflicting\nTrue\n", all, nil},
		"booleans":     {`[false,"conflicting",true]`, all, nil},
		"object":       {`{"0":false,"2":true}`, []string{"False", "!", "True"}, []string{`no row, and count as failures: 1 ("1")`}},
		"unknown":      {"verdict\nFalse\nNot True\nTrue\n", []string{"False", "!", "True"}, []string{`labels such as "Not True"`}},
		"not the gold": {"label,gpt\nTrue,x\nFalse,x\nTrue,x\n", []string{"True", "False", "True"}, nil},
	}, map[string]string{
		"1\tTrue\n2\tTrue\n3\tTrue\n": `line 3: there is no item "3": the gold's rows are numbered from 0 to 2`,
		"0\tTrue\n0\tFalse\n":         `line 2: the id "0" is also that of line 1`,
		"\tTrue\n1\tFalse\n":          "line 1: the id is empty",
		"verdict\na\nb\nc\n":          "none of its labels",
	})
}

func TestLabelsWithIDs(t *testing.T) {
	gold := loadText(t, "ct23-checkworthy", "Sentence_id\tText\tclass_label\n26\ta\tYes\n80\tb\tNo\n")
	checkPredictions(t, datasets.Classify, gold, map[string]predictionCase{
		"official":  {"id\tclass_label\trun_id\n80\tYes\tr\n26\tNo\tr\n", []string{"No", "Yes"}, nil},
		"no header": {"80.0\t1\tr\n26.0\t0\tr\n", []string{"No", "Yes"}, nil},
		"index":     {"index,label\n1,Yes\n0,No\n", []string{"No", "Yes"}, nil},
		"stranger":  {"id,label\n26,No\n5,No\n80,Yes\n", []string{"No", "Yes"}, []string{`ignored: 1 ("5")`}},
	}, map[string]string{"id,label\n0,No\n1,No\n": "share 0 ids of 2"})
}

func TestRumorVerification(t *testing.T) {
	gold := loadText(t, "ct24-rumors", rumorLines)
	const submission = `{"id":"R2","predicted_label":"NOT ENOUGH INFO","predicted_evidence":[]}
{"id":"R1","predicted_label":"REFUTES","predicted_evidence":[["a","7","News",0.2],["a",1556600039211925504,"It is open",0.9]]}`
	for _, task := range []datasets.Task{datasets.Verify, datasets.Retrieve} {
		got := predict(t, submission, task, gold)
		equal(t, said(got), []string{"REFUTES", "NOT ENOUGH INFO"})
		equal(t, got.Rows[0].Ranking, []hit{{ID: "1556600039211925504", Score: 0.9}, {ID: "7", Score: 0.2}})
		warned(t, got.Warnings)
	}
	// A rumor without evidence is in no retrieval mean, so a run may leave it out.
	equal(t, said(predict(t, "R1 Q0 1556600039211925504 1 1 t\n", datasets.Retrieve, gold)), []string{"", ""})
}

func TestJustifications(t *testing.T) {
	gold := load(t, "table", datasets.Justify, keys{"path": write(t, "g.csv", "id,claim,label,justification\na,A,No,Why\n")})
	checkPredictions(t, datasets.Justify, gold, map[string]predictionCase{
		"both":            {"id,label,justification\na,no,:because\n", []string{"No:because"}, nil},
		"beside the gold": {"id,label,justification,prediction\na,No,Why,because\n", []string{"because"}, nil},
	}, nil)
}

func TestATaskOfTheUsersOwnIsReadByItsShape(t *testing.T) {
	shape := datasets.Shape{
		Task: "headline", Text: true, Inputs: "articles",
		Columns:          datasets.Columns{Input: []string{"article"}, Reference: []string{"headline"}},
		PredictedColumns: datasets.PredictedColumns{Input: []string{"article"}, Text: [][]string{{"headline"}}},
	}
	table := formatNamed("table")
	equal(t, []bool{table.Serves(shape.Task), formatNamed("fnc-1").Serves(shape.Task)}, []bool{true, false})
	spec, err := settings.Decode("table", table.AllKeys(), keys{"path": write(t, "g.csv", "article,headline\nA one,H1\nA two,H2\n")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	gold, err := table.Load(shape, spec)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, brief(gold), []string{"0|A one||H1", "1|A two||H2"})
	equal(t, gold.HasGold, true)

	got, err := predictions.Read(write(t, "p.csv", "article,headline\nA two,b\nA one!,a\n"), shape, gold, predictions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, said(got), []string{"a", "b"})
	warned(t, got.Warnings, "1 articles differ")
}
