package datasets_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
)

// rankedIDs reads a run, and returns each query's documents in order.
func rankedIDs(t *testing.T, path string, options predictions.Options) map[string][]string {
	t.Helper()
	run, warnings, err := predictions.ReadRun(path, options)
	if err != nil {
		t.Fatal(err)
	}
	warned(t, warnings)
	ids := map[string][]string{}
	for query, hits := range run {
		for _, hit := range hits {
			ids[query] = append(ids[query], hit.ID)
		}
	}
	return ids
}

func TestRunsOfRanksAndOfLists(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		options predictions.Options
	}{
		"MS MARCO":           {content: "7\t301\t1\n7\t305\t2\n8\t0\t1\n8\t412\t2\n"},
		"with scores":        {content: "7\t301\t1\t22.5\n7\t305\t2\t20.0\n8\t0\t1\t9.5\n8\t412\t2\t3.0\n"},
		"from 0, by commas":  {content: "7,301,0\n8,0,0\n7,305,1\n8,412,1\n"},
		"shuffled ranks":     {"7 305 2\n7 301 1\n8 0 1\n8 412 2\n", predictions.Options{Order: "rank"}},
		"scores for ranks":   {"7 301 2\n7 305 1\n8 0 0.9\n8 412 0.1\n", predictions.Options{Order: "score"}},
		"Python's lists":     {content: "post_id\tpreds\n7\t['301', '305']\n8\t[0, 412]\n"},
		"names with spaces":  {content: "Post Id\tpreds\n7\t['301', '305']\n8\t[0, 412]\n"},
		"a frame's index":    {content: ",key,ranking\n0,7,\"['301', '305']\"\n1,8,\"[\"\"0\"\", \"\"412\"\"]\"\n"},
		"NumPy's arrays":     {content: "qid,preds\n7,['301' '305']\n8,\"[  0.\n 412.]\"\n"},
		"NumPy's elements":   {content: "qid\tpreds\n7\t[np.str_('301'), np.str_('305')]\n8\t[np.int64(0), np.int64(412)]\n"},
		"a named column":     {"id\tquery\tbest\n7\ta\t['301', '305']\n8\tb\t[0, 412]\n", predictions.Options{Column: "best"}},
		"JSON Lines":         {content: `{"id":7,"ranking":["301","305"]}` + "\n" + `{"id":8,"ranking":[0,412]}`},
		"JSON object":        {content: `{"7":["301","305"],"8":[0,412]}`},
		"documents' objects": {content: `{"7":[{"id":305,"score":1},{"id":301,"score":2}],"8":[0,412]}`},
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, "run", c.content)
			equal(t, rankedIDs(t, path, c.options), map[string][]string{"7": {"301", "305"}, "8": {"0", "412"}})
			got, err := predictions.Read(path, datasets.ShapeOf(datasets.Retrieve), loadText(t, "trec", "8 0 412 1\n7 0 301 1\n"), c.options)
			equal(t, err, nil)
			equal(t, []string{got.Rows[0].Ranking[1].ID, got.Rows[1].Ranking[0].ID}, []string{"412", "301"})
		})
	}
	for content, want := range map[string]string{
		"7 301 2\n7 305 1\n":                   `line 2: the third field does not rise down the lines of query "7"`,
		"7\t301\t1\n7\t305\t1\n":               "it may be a score or a rank",
		"7 301 1\n7 305 2 0.5\n":               "is not a line of the 3 fields query, document, rank",
		"7 301 1 0.1\n7 305 2 0.2\n":           "the scores rise with the rank",
		"7 0 301 1\n8 0 412 1\n":               "holds qrels and not a run",
		"qid\tpreds\n7\t['a', 'a']\n":          `line 2: document "a" is listed twice`,
		"qid\tpreds\n7\t['a']\n7\t['b']\n":     `line 3: the id "7" is also that of line 2`,
		"qid\tpreds\n7\t['a', 'b\n":            `not a list such as ['a', 'b']`,
		"qid\tpreds\n7\t['a', None]\n":         `a document id is empty`,
		"qid\tpreds\n7\t[1 2 3 ... 7 8 9]\n":   "NumPy prints only the ends",
		"qid\tpreds\n7\t[1.5566e+18 2.e+18]\n": "a long number that has been rounded",
		",preds\n0,['a']\n":                    `there is no field "query_id"`,
	} {
		_, _, err := predictions.ReadRun(write(t, "run", content), predictions.Options{})
		refused(t, err, want)
	}
}

func TestDocumentIDsMayHaveThousandsMarks(t *testing.T) {
	for _, c := range []struct{ run, judged, want string }{
		{"1,500", "1500", "1500"},
		{"1.234.567", "1234567", "1234567"},
		{"1\u00a0500", "1500", "1500"},
		{"1500", "1,500", "1,500"},
		{"1.500\t2\n7\t1.5", "1500", "1.500"},  // passages of document 1
		{"1.500\t2\n7\t1500", "1500", "1.500"}, // a file that writes 1500 too means another document
	} {
		path := write(t, "run", "7\t12\t1\n7\t"+c.run+"\t3\n")
		got, err := predictions.Read(path, datasets.ShapeOf(datasets.Retrieve), loadText(t, "trec", "7 0 "+c.judged+" 1\n"), predictions.Options{})
		equal(t, err, nil)
		equal(t, got.Rows[0].Ranking[1].ID, c.want)
	}
}
