package datasets_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
)

func TestIDsThatADataFrameWroteAsFloats(t *testing.T) {
	gold := loadText(t, "table", "id,text,label\n11.0,a,x\n12.0,b,y\n")
	checkPredictions(t, datasets.Classify, gold, map[string]predictionCase{
		"whole":  {"id,label\n12,x\n11,y\n", []string{"y", "x"}, nil},
		"floats": {"id,label\n12.0,x\n11.0,y\n", []string{"y", "x"}, nil},
	}, map[string]string{"id,label\n11,x\n11.0,y\n": "also that of line 2"})

	both := loadText(t, "table", "id,text,label\n1.0,a,x\n1,b,y\n")
	equal(t, said(predict(t, "id,label\n1,x\n1.0,y\n", datasets.Classify, both)), []string{"y", "x"})

	table := keys{"path": write(t, "q.csv", "id,text\n7.0,cats\n"), "corpus": write(t, "d.tsv", "1\ta\n"), "qrels": write(t, "qrels", "7 0 1 2\n")}
	equal(t, load(t, "collection", "", table).Items[0].Gold.Relevance, map[string]int{"1": 2})
	table["qrels"] = write(t, "qrels", "7 0 1 2\n7.0 0 2 1\n")
	_, err := read(t, "collection", "", table)
	refused(t, err, "in two ways")
}

func TestDocumentIDsThatADataFrameWroteAsFloats(t *testing.T) {
	for _, c := range []struct{ judged, first, second, want string }{
		{"11.0", "11", "12", "11.0"},
		{"11", "11.0", "12.0", "11"},
		{"11.0", "11.0", "12.0", "11.0"},
		{"11", "11.0", "11.1", "11.0"}, // passages of a document
		{"11.0", "11", "11.0", "11"},
	} {
		run := predict(t, "5 Q0 "+c.first+" 1 2 t\n5 Q0 "+c.second+" 2 1 t\n", datasets.Retrieve, loadText(t, "trec", "5.0 0 "+c.judged+" 1\n"))
		equal(t, run.Rows[0].Ranking[0].ID, c.want)
	}
}

func TestJudgmentsFollowTheCorpusInWritingWholeNumbers(t *testing.T) {
	for _, c := range []struct{ corpus, judged, want string }{
		{"11\ta\n12\tb\n", "11.0", "11"},
		{"11.0\ta\n12.0\tb\n", "11", "11.0"},
		{"11.0\ta\n12.0\tb\n", "11.0", "11.0"},
		{"11.0\ta\n11.1\tb\n", "11", "11"},
	} {
		split, err := readCorpus(t, c.corpus, keys{"qrels": write(t, "qrels", "q1 0 "+c.judged+" 2\n")})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, split.Items[0].Gold.Relevance, map[string]int{c.want: 2})
	}
}

func TestShuffledRowsAreNeverPairedByPosition(t *testing.T) {
	gold := load(t, "table", "", keys{"path": write(t, "g.csv", "key,text,label\na,A,x\nb,B,y\nc,C,z\n"), "columns": keys{"id": "key"}})
	right := []string{"x", "y", "z"}
	checkPredictions(t, datasets.Classify, gold, map[string]predictionCase{
		"the gold's name":   {"Key,prediction\nc,z\nb,y\na,x\n", right, nil},
		"in order":          {"uid,prediction\na,x\nb,y\nc,z\n", right, nil},
		"frame index":       {",prediction,,\n0,x,,\n1,y,,\n2,z,,\n", right, nil},
		"another number":    {"tokens,prediction\n2,x\n0,y\n2,z\n", right, nil},
		"texts confirm it":  {",text,prediction\n2,A,x\n0,B,y\n1,C,z\n", right, nil},
		"ids called index":  {"index,prediction\nc,z\nb,y\na,x\n", right, nil},
		"object of records": {`{"c":{"label":"z"},"a":{"label":"x"},"b":null}`, []string{"x", "!", "z"}, []string{"empty predictions"}},
		"null comes first":  {`{"b":null,"c":{"label":"z"},"a":{"label":"x"}}`, []string{"x", "!", "z"}, []string{"empty predictions"}},
		"records with ids":  {`{"0":{"id":"c","pred":"z"},"1":{"id":"a","pred":"x"},"2":{"id":"b","pred":"y"}}`, right, nil},
		"another name":      {"uid,prediction\nc,z\nb,y\na,x\n", right, nil},
	}, map[string]string{
		"key,prediction\nd,x\ne,y\nf,z\n": `share 0 ids of 3`,
		",prediction\n2,z\n1,y\n0,x\n":    `could hold numbers of the gold's rows or be another numbering`,
	})
}

func TestRowNumbersDoNotPassForIDs(t *testing.T) {
	right := []string{"x", "y", "z"}
	fromOne := loadText(t, "table", "id,text,label\n1,A,x\n2,B,y\n3,C,z\n")
	checkPredictions(t, datasets.Classify, fromOne, map[string]predictionCase{
		"index from 0": {"index,label\n0,x\n1,y\n2,z\n", right, nil},
		"index of ids": {"index,label\n1,x\n2,y\n3,z\n", right, nil},
	}, map[string]string{"0\tx\n1\ty\n2\tz\n": "its ids count the rows from 0"})

	shuffled := loadText(t, "table", "id,text,label\n2,A,x\n0,B,y\n1,C,z\n")
	checkPredictions(t, datasets.Classify, shuffled, map[string]predictionCase{
		"frame index": {",label\n0,x\n1,y\n2,z\n", right, nil},
		"same order":  {"index,label\n2,x\n0,y\n1,z\n", right, nil},
	}, map[string]string{"index,label\n1,z\n0,y\n2,x\n": "could hold the gold's ids or be another numbering"})

	named := load(t, "table", "", keys{"path": write(t, "g.csv", "idx,text,label\n2,A,x\n0,B,y\n1,C,z\n"), "columns": keys{"id": "idx"}})
	equal(t, said(predict(t, "idx,label\n2,x\n0,y\n1,z\n", datasets.Classify, named)), right)
}

func TestARecordWithoutItsPredictionIsAFailure(t *testing.T) {
	gold := loadText(t, "table", "id,text,label\na,A,x\nb,B,y\n")
	empty := []string{"empty predictions, which count as failures: 1"}
	checkPredictions(t, datasets.Classify, gold, map[string]predictionCase{
		"first":           {`{"id":"a"}` + "\n" + `{"id":"b","predicted_label":"x"}`, []string{"!", "x"}, empty},
		"last":            {`{"id":"a","predicted_label":"y"}` + "\n" + `{"id":"b"}`, []string{"y", "!"}, empty},
		"with an error":   {`[{"id":"a","error":"timeout"},{"id":"b","prediction":"x"}]`, []string{"!", "x"}, empty},
		"beside the gold": {`[{"id":"a","label":"x"},{"id":"b","label":"y","prediction":"x"}]`, []string{"!", "x"}, empty},
		"null member":     {`{"a":null,"b":"x"}`, []string{"!", "x"}, empty},
	}, map[string]string{
		`[{"id":"a"},{"id":"b"}]`:                `not clear which of "id"`,
		`[{"label":"x"},{"id":"b","label":"y"}]`: "some records have an id and some have none",
	})
	path := write(t, "pred.json", `[{"id":"a"},{"id":"b","mine":"x"}]`)
	_, err := predictions.Read(path, datasets.ShapeOf(datasets.Classify), gold, predictions.Options{Column: "mien"})
	refused(t, err, `there is no field "mien"`)

	const submission = `{"id":"R2"}` + "\n" + `{"id":"R1","predicted_label":"REFUTES","predicted_evidence":[["a","7","News"],["a","8","More"]]}`
	got := predict(t, submission, datasets.Retrieve, loadText(t, "ct24-rumors", rumorLines))
	equal(t, got.Rows[0].Ranking, []hit{{ID: "7", Score: 1}, {ID: "8", Score: 0.5}})
}

func TestAColumnThatMayBeGoldIsRefused(t *testing.T) {
	gold := loadText(t, "table", "text,label\nA,x\n")
	checkPredictions(t, datasets.Classify, gold, map[string]predictionCase{
		"alone": {"input,output\nA,x\n", []string{"x"}, nil},
	}, map[string]string{"input,answer,response\nA,x,y\n": `"answer" may be a copy of the gold, with the predictions in "response"`})
}

func TestColumnsOrWrappedRecordsAreExplained(t *testing.T) {
	const cure = `orient="records"`
	checkPredictions(t, datasets.Classify, loadText(t, "table", "text,label\nA,x\n"), nil, map[string]string{
		`{"id":{"0":0},"prediction":{"0":"x"}}`: cure, `{"predictions":["x"]}`: cure, `{"data":[{"label":"x"}]}`: cure,
	})
	_, err := read(t, "ct25-numerical", "", keys{"path": write(t, "g.json", `{"data":[{"claim":"A"}]}`)})
	refused(t, err, cure)
}

func TestAFinalHyphenTellsLabelsApart(t *testing.T) {
	equal(t, loadText(t, "table", "text,label\na,A\nb,A-\nc,A+\nd,a -\n").Labels, []string{"A", "A+", "A-"})
}

func TestOneColumnWithoutAHeaderGoesByNumber(t *testing.T) {
	equal(t, brief(load(t, "table", "", keys{"path": write(t, "y.txt", "x\ny\n"), "columns": keys{"label": 1}})), []string{"0||x", "1||y"})
}

func TestAnyDoubtAboutACorpusTextIsPointedOut(t *testing.T) {
	for content, want := range map[string]string{
		"id\tvclaim\tdate\n1\tCats fly\t2020\n":             `joined from "vclaim", "date"`,
		"id\ttitle\tlabel\n1\tCats fly\tFalse\n":            `joined from "title", "label"`,
		"1\tCats fly\t2020\n":                               `joined from "2", "3"`,
		`[{"id":1,"claim":"Cats fly","abstract":"No"}]`:     `read from "abstract" alone`,
		`{"1":{"vclaim":"Cats fly","url":"example.org/a"}}`: `joined from "vclaim", "url"`,
	} {
		split, err := readCorpus(t, content, nil)
		if err != nil {
			t.Fatal(err)
		}
		warned(t, split.Warnings, want)
	}
}

func TestAStrayQuoteFarDownNamesTheCure(t *testing.T) {
	_, err := readCorpus(t, "q1\t\"fine\"\n"+passages(4000, "%d\t%s\n")+"b\t\"So\" he said\n", nil)
	refused(t, err, "line 4002", `set quoting = "none"`)
	_, err = readCorpus(t, "id,text\nb,\"So\" he said\n", nil)
	if err == nil || strings.Contains(err.Error(), "quoting =") {
		t.Errorf("got %v for commas, where quotes are rarely text", err)
	}
}

func TestRowNumbersAreNeverScoredAsText(t *testing.T) {
	gold := loadText(t, "ct25-claimnorm", "post,normalized claim\nP,G\nQ,H\n")
	const numbered = "each row starts with its number"
	checkPredictions(t, datasets.Normalize, gold, map[string]predictionCase{
		"unnamed frame": {",0\n0,a\n1,\"b, b\"\n", []string{"a", "b, b"}, nil},
		"other numbers": {"prediction\n1,000 left\n3,000 came\n", []string{"1,000 left", "3,000 came"}, nil},
	}, map[string]string{"normalized claim\n0,a\n1,b\n": numbered, "\"prediction\"\n\"1\"\t\"a\"\n\"2\"\t\"b\"\n": numbered})
}

func TestRanksAreNotScores(t *testing.T) {
	run := write(t, "run.csv", "qid,docno,rank\nq,a,1\nq,b,2\n")
	_, err := predictions.Read(run, datasets.ShapeOf(datasets.Retrieve), loadText(t, "trec", "q 0 a 1\n"), predictions.Options{Column: "Rank"})
	refused(t, err, "would reverse each ranking")
}
