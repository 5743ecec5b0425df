package datasets_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
)

func readCorpus(t testing.TB, content string, more keys) (*datasets.Split, error) {
	t.Helper()
	table := keys{"path": write(t, "q.tsv", "q1\tcats\n"), "corpus": write(t, "docs.txt", content)}
	maps.Copy(table, more)
	return read(t, "collection", "", table)
}

func loadCorpus(t testing.TB, content string, more keys) *datasets.Corpus {
	t.Helper()
	split, err := readCorpus(t, content, more)
	if err != nil {
		t.Fatal(err)
	}
	return split.Items[0].Input.Corpus
}

func TestCorpusLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		content  string
		warnings []string
	}{
		"no header":      {content: "1\tCats fly, they say\n2\tTea, hot\n"},
		"semicolons":     {content: "1;Cats fly, they say\n2;Tea, hot\n"},
		"unnamed id":     {content: "\tvclaim\ttitle\n1\tCats fly,\tthey say\n2\tTea, hot\t\n"},
		"unnamed last":   {content: "vclaim\ttitle\t\nCats fly,\tthey say\t1\nTea, hot\t\t2\n"},
		"reordered":      {content: "text,doc_id\n\"Cats fly, they say\",1\n\"Tea, hot\",2\n"},
		"frame index":    {content: ",id,text\n0,1,\"Cats fly, they say\"\n1,2,\"Tea, hot\"\n"},
		"BEIR":           {content: `{"_id":"1","text":"they say","title":"Cats fly,","metadata":{}}` + "\n" + `{"_id":2,"title":"","text":"Tea, hot"}`},
		"object":         {content: `{"1":"Cats fly, they say","2":"Tea, hot"}`},
		"object of rows": {content: `{"1":{"title":"Cats fly,","text":"they say"},"2":{"text":"Tea, hot"}}`},
		"gzip":           {content: gzipped("id\ttext\n1\tCats fly, they say\n2\tTea, hot\n")},
		"title":          {"My corpus\n1\tCats fly, they say\n2\tTea, hot\n", []string{"skipped as a title"}},
		"foreign header": {"Nummer\tInhalt\n1\tCats fly, they say\n2\tTea, hot\n", []string{"taken for a header"}},
		"extra column":   {"id\tlead\tnote\n1\tCats fly,\tthey say\n2\tTea,\thot\n", []string{`joined from "lead", "note"`}},
		"metadata":       {content: "id\ttitle\tdate\ttext\n1\tCats fly,\t2020\tthey say\n2\tTea,\t2021\thot\n"},
	} {
		t.Run(name, func(t *testing.T) {
			split, err := readCorpus(t, c.content, nil)
			if err != nil {
				t.Fatal(err)
			}
			for range 2 {
				equal(t, documents(t, split.Items[0].Input.Corpus), []doc{{ID: "1", Text: "Cats fly, they say"}, {ID: "2", Text: "Tea, hot"}})
			}
			equal(t, split.HasGold, false)
			warned(t, split.Warnings, c.warnings...)
		})
	}
}

func TestCorpusWithoutAHeaderLosesNoRow(t *testing.T) {
	equal(t, documents(t, loadCorpus(t, "a\tCats\nb\tTea\n", nil)), []doc{{ID: "a", Text: "Cats"}, {ID: "b", Text: "Tea"}})
	equal(t, documents(t, loadCorpus(t, "d1\tCats\nid\ttext\n", nil)), []doc{{ID: "d1", Text: "Cats"}, {ID: "id", Text: "text"}})
	equal(t, documents(t, loadCorpus(t, "d1\t\nd2\tclaim\n", nil)), []doc{{ID: "d1", Text: ""}, {ID: "d2", Text: "claim"}})
	split, _ := readCorpus(t, "Cats fly, so they say\td1\n", nil)
	warned(t, split.Warnings, "looks like a text")
}

func TestCorpusKeyFollowsContentAndSettings(t *testing.T) {
	const content = "id\ttext\tnote\n1\tCats\tx\n"
	key := loadCorpus(t, content, nil).Key
	equal(t, loadCorpus(t, content, keys{"language": "deu"}).Key, key)
	chosen := loadCorpus(t, content, keys{"corpus_columns": keys{"text": "text"}})
	equal(t, documents(t, chosen), []doc{{ID: "1", Text: "Cats"}})
	for _, other := range []*datasets.Corpus{chosen, loadCorpus(t, content+"2\tTea\ty\n", nil), loadCorpus(t, content, keys{"quoting": "none"})} {
		if other.Key == key {
			t.Errorf("another corpus has the key %v", key)
		}
	}
}

func TestBadCorpora(t *testing.T) {
	for content, want := range map[string]string{
		"1\ta\n2\tb\n1\tc\n":                     `line 3: the id "1" is also that of line 1`,
		`{"1":"a","1":"b"}`:                      `record 2: the id "1" is also that of record 1`,
		"1\ta\n2\tb\tc\n3\td\n":                  "line 2: the table has 2 columns",
		`{"text":"a","title":"b"}` + "\n" + `{}`: `there is no field "id"`,
		"just words\n":                           "an id and a text",
	} {
		_, err := readCorpus(t, content, nil)
		refused(t, err, "docs.txt", want)
	}
	_, err := readCorpus(t, "id\ttext\n1\ta\n", keys{"corpus_columns": keys{"text": "txet"}})
	refused(t, err, `there is no field "txet"`)
}

// passages returns rows of about 350 bytes, as in MS MARCO.
func passages(n int, layout string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, layout, i, strings.Repeat("some plain words of a café passage ", 10))
	}
	return text.String()
}

func lastError(corpus *datasets.Corpus) (err error) {
	for _, err = range corpus.Documents {
		continue
	}
	return err
}

func TestALargeCorpusIsCheckedAsItStreams(t *testing.T) {
	top := passages(25_000, "%d\t%s\n")
	corpus := loadCorpus(t, top+"17\tagain\n", nil)
	for _, err := range corpus.Documents {
		equal(t, err, nil)
		break // a pass that stops early proves nothing
	}
	for range 2 {
		refused(t, lastError(corpus), `line 25001: the id "17" is also that of line 18`)
	}
	refused(t, lastError(loadCorpus(t, "q1\t\"fine\"\n"+top+"a\t\"open\nb\tshut\"\n", nil)), "line 25002", "swallowed")
}

func TestACorpusThatChangesIsRefused(t *testing.T) {
	corpus := loadCorpus(t, "1\ta\n", nil)
	if err := os.WriteFile(corpus.Name, []byte("1\tother\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	refused(t, lastError(corpus), "has changed")
}

func TestCollectionJudgments(t *testing.T) {
	table := keys{
		"path":   write(t, "q.csv", "id,text\nq 1,cats\nq2,tea\n"),
		"corpus": write(t, "d.tsv", "1\ta\n"),
		"qrels":  write(t, "qrels", "q%201 0 1 2\nq9 0 1 1\n"),
	}
	split := load(t, "collection", "", table)
	equal(t, split.HasGold, true)
	equal(t, split.Items[0].Gold.Relevance, map[string]int{"1": 2})
	warned(t, split.Warnings, `left out: 1 ("q9")`, "no judgment, and take no part in retrieval means: 1")

	table["qrels"] = write(t, "qrels", "q9 0 1 1\n")
	_, err := read(t, "collection", "", table)
	refused(t, err, "judges none of the queries")
}

// BenchmarkCorpus times a first pass, which also looks for repeated ids.
func BenchmarkCorpus(b *testing.B) {
	for name, layout := range map[string]string{"TSV": "%d\t%s\n", "quoted CSV": "%d,\"%s\"\n", "JSON Lines": "{\"_id\":\"%d\",\"text\":\"%s\"}\n"} {
		b.Run(name, func(b *testing.B) {
			content := passages(300_000, layout)
			table := keys{"path": write(b, "q.tsv", "q1\tcats\n"), "corpus": write(b, "docs.txt", content)}
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				corpus := load(b, "collection", "", table).Items[0].Input.Corpus
				b.StartTimer()
				if err := lastError(corpus); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
