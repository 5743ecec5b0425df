package datasets_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
)

type (
	hit    = answers.Hit
	grades = map[string]map[string]int
)

func TestQrels(t *testing.T) {
	usual := grades{"q1": {"d#1": 2, "007": 0}, "q2": {"d2": -1}}
	for name, c := range map[string]struct {
		content  string
		want     grades
		warnings []string
	}{
		"TREC":          {"q1 0 d#1 2\nq2 0 d2 -1\nq1 0 007 0", usual, nil},
		"untidy":        {"\ufeffq1\t0  d#1 2\r\n\r\n  q2 Q0\td2\t-1 \r\nq1\t\t0\t007\t0\r\n", usual, nil},
		"comments":      {"# query iteration doc relevance\nq1 0 d#1 2\n#note\n# q3 d 1\nq2 0 d2 -1\nq1 0 007 0\n", usual, nil},
		"BEIR":          {"query-id\tcorpus-id\tscore\nq1\td#1\t2\nq1\t007\t0\nq2\td2\t-1\n", usual, nil},
		"three fields":  {"q1\td#1\t2\nq1\t007\t0\nq2\td2\t-1\n", usual, nil},
		"semicolons":    {"q1;0;d#1;2\nq1;0;007;0\nq2;0;d2;-1\n", usual, nil},
		"quoted":        {"\"q1\"\t\"0\"\t\"d\"\t\"1\"\n", grades{"q1": {"d": 1}}, nil},
		"object":        {`{"q1":{"d#1":2,"007":0},"q2":{"d2":-1}}`, usual, nil},
		"spaced id":     {"q1\t0\tNew York\t1\n", grades{"q1": {"New York": 1}}, nil},
		"plain words":   {"query 0 doc 1\n", grades{"query": {"doc": 1}}, nil},
		"hashtag":       {"#tag 0 d 1\n", grades{"#tag": {"d": 1}}, []string{"starts with #"}},
		"repeat":        {"q 0 d 1\nq 0 d 1\n", grades{"q": {"d": 1}}, []string{"repeated, and count once: 1 (line 2)"}},
		"only negative": {"q 0 d -2\n", grades{"q": {"d": -2}}, nil},
		"fraction":      {"q 0 d 0.9\nq 0 e 2.0\n", grades{"q": {"d": 0, "e": 2}}, []string{"fractional judgments"}},
	} {
		t.Run(name, func(t *testing.T) {
			split, got := loadText(t, "trec", c.content), grades{}
			for _, item := range split.Items {
				got[item.Input.ID] = item.Gold.Relevance
			}
			equal(t, got, c.want)
			warned(t, split.Warnings, c.warnings...)
		})
	}
	for content, want := range map[string]string{
		"q 0 d 1\nq 0 d 0\n":    `line 2: document "d" is judged 0 for query "q", but an earlier line has 1`,
		"q 0 d yes\nq 0 e 1\n":  `line 1: the judgment is "yes"`,
		"q 0 d 1\nq e 1\n":      `line 2: "q e 1" is not a line of the 4 fields`,
		"q\t0\t\t1\n":           "line 1: the document id is empty",
		"q 0 17\nr 0 18\n":      "add the relevance as a fourth field",
		"q 0 1 1556600039211\n": "too large to be a grade",
		"q Q0 d 1 0.5 tag\n":    "nor TREC's lines of query, 0, document and relevance",
	} {
		_, err := read(t, "trec", "", keys{"path": write(t, "qrels", content)})
		refused(t, err, want)
	}
}

func TestReadRun(t *testing.T) {
	for name, content := range map[string]string{
		"TREC":          "q Q0 10 1 0.5 t\nq Q0 9 2 0.5 t\nq Q0 a#b 3 0.50000001 t\n",
		"untidy":        "\ufeff# made by hand\r\nq\tQ0\t10\t0\t  5e-1\tt more words\r\n\r\nq Q0 9 0 .5 t\r\nq  Q0 a#b 0 0.50000001 t",
		"header":        "qid Q0 docno rank score tag\nq Q0 10 1 0.5 t\nq Q0 9 2 0.5 t\nq Q0 a#b 3 0.50000001 t\n",
		"decimal comma": "score;docno;qid\n0,5;10;q\n0,500;9;q\n0,50000001;a#b;q\n",
		"object":        `{"q":{"10":0.5,"9":0.5,"a#b":0.50000001}}`,
		"zip":           zipped("run.txt", "q Q0 10 1 0.5 t\nq Q0 9 2 0.5 t\nq Q0 a#b 3 0.50000001 t\n"),
	} {
		t.Run(name, func(t *testing.T) {
			run, warnings, err := predictions.ReadRun(write(t, "run", content), predictions.Options{})
			equal(t, err, nil)
			equal(t, run, map[string][]hit{"q": {{ID: "a#b", Score: 0.50000001}, {ID: "9", Score: 0.5}, {ID: "10", Score: 0.5}}})
			warned(t, warnings)
		})
	}
	const line = "q Q0 d 1 0.5 t\n"
	for content, want := range map[string]string{
		"":                             "is empty",
		"q Q0 d 1 0.5\n":               "query, Q0, document, rank, score and tag",
		line + "q Q0 e 2 0.4\n":        "line 2: \"q Q0 e 2 0.4\" is not a line of the 6 fields",
		line + "q Q0 a b 2 0.4 t\n":    "line 2: \"q Q0 a b 2 0.4 t\" is not a line of the 6 fields",
		"q Q0 e 2 high t\n" + line:     `line 1: the score is "high"`,
		line + "q Q0 e 2 nan t\n":      `line 2: the score is "nan"`,
		"qid;docno;score\nq;d;1,234":   `line 2: the score is "1,234"`,
		line + "r Q0 d 1 1 t\n" + line: `line 3: document "d" is ranked for query "q" on line 1 too`,
	} {
		_, _, err := predictions.ReadRun(write(t, "run", content), predictions.Options{})
		refused(t, err, want)
	}
}

func TestRunsPairWithQrels(t *testing.T) {
	gold := loadText(t, "trec", "a\t0\td1\t1\nb\t0\td1\t1\nc d\t0\tNew\u00a0York\t1\nc d\t0\t50%20\t1\n")
	got := predict(t, "z Q0 d1 1 1 t\nc%20d Q0 New%C2%A0York 1 2 t\nc%20d Q0 50%20 2 1 t\nc%20d Q0 x%41 3 0 t\na Q0 d1 1 3 t\n", datasets.Retrieve, gold)
	equal(t, got.Rows, []predictions.Row{
		{Prediction: answers.Prediction{Ranking: []hit{{ID: "d1", Score: 3}}}},
		{Failure: "the run has no line for this query"},
		{Prediction: answers.Prediction{Ranking: []hit{{ID: "New\u00a0York", Score: 2}, {ID: "50%20", Score: 1}, {ID: "x%41"}}}},
	})
	warned(t, got.Warnings, `ignored: 1 ("z")`, `score zero: 1 ("b")`)

	gold = loadText(t, "trec", "a 0 1556600039211925504 1\n")
	warned(t, predict(t, "b Q0 d 1 1 t\n", datasets.Retrieve, gold).Warnings, "share no query id", "ignored", "score zero")
}

func TestReadTopK(t *testing.T) {
	got, _, err := predictions.ReadTopK(write(t, "top.json", `[{"query_id":0,"claim":"A","doc_id":[3,"4"],"scores":[1.5,2.5],"docs":["three","four"]}]`), predictions.Options{})
	equal(t, err, nil)
	equal(t, got, []predictions.TopK{{QueryID: "0", Claim: "A", Hits: []hit{{ID: "4", Score: 2.5}, {ID: "3", Score: 1.5}}, Documents: []doc{{ID: "4", Text: "four"}, {ID: "3", Text: "three"}}}})

	_, _, err = predictions.ReadTopK(write(t, "top.json", `{"query_id":0,"claim":"A","doc_id":[3,4],"scores":[1],"docs":["a","b"]}`), predictions.Options{})
	refused(t, err, "line 1", "have 2, 1 and 2 elements")
	_, _, err = predictions.ReadTopK(write(t, "top.json", `{"query_id":0,"claim":"A","doc_id":[3,3],"scores":[1,2],"docs":["a","b"]}`), predictions.Options{})
	refused(t, err, "listed twice")
}
