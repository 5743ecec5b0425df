package datasets_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
)

// testdata/generate.py has written the Parquet files and workbooks of these tests.

func fixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// texts writes each document as id|text.
func texts(t *testing.T, split *datasets.Split) (all []string) {
	t.Helper()
	for _, d := range documents(t, split.Items[0].Input.Corpus) {
		all = append(all, d.ID+"|"+d.Text)
	}
	return all
}

func TestEveryWriterGivesTheSameItems(t *testing.T) {
	want := []string{"7|Café fares \"doubled\",\nthey say|False", "8|The dam is <dry> & cracked|True", "9|水位は 007|False"}
	files, err := os.ReadDir("testdata/claims")
	equal(t, err, nil)
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			content := fixture(t, "claims/"+file.Name())
			for _, packed := range []string{content, gzipped(content), zipped("claims", content)} {
				split := loadText(t, "table", packed)
				equal(t, brief(split), want)
				warned(t, split.Warnings)
			}
			gold := loadText(t, "table", "id,claim,label\n9,水位は 007,False\n")
			got, err := predictions.Read("testdata/claims/"+file.Name(), datasets.ShapeOf(datasets.Classify), gold, predictions.Options{Column: "label"})
			equal(t, err, nil)
			equal(t, got.Rows[0].Label, "False")
		})
	}
}

func TestClassNumbersStandForTheirNames(t *testing.T) {
	const path, numbers = "testdata/claims/class-label.parquet", "id,prediction\n7,0\n8,1\n9,1\n"
	got := predict(t, numbers, datasets.Classify, load(t, "table", "", keys{"path": path}))
	equal(t, []string{got.Rows[0].Label, got.Rows[2].Label}, []string{"False", "True"})

	for _, renamed := range []keys{{"0": "no", "1": "yes"}, {"False": "no", "True": "yes"}} {
		gold := load(t, "table", "", keys{"path": path, "label_map": renamed})
		equal(t, gold.Labels, []string{"no", "yes"})
		equal(t, gold.Items[1].Gold.Label, "yes")
		equal(t, predict(t, numbers, datasets.Classify, gold).Rows[0].Label, "no")
	}
}

func TestParquetCorpusAndRun(t *testing.T) {
	queries := write(t, "queries.tsv", "7\tferry fares\n")
	for _, columns := range []keys{{}, {"id": 1, "text": 2}} {
		split := load(t, "collection", "", keys{"path": queries, "corpus": "testdata/numbered.parquet", "corpus_columns": columns})
		equal(t, texts(t, split), []string{"d1|Ferry fares rose", "d2|The dam is low"})
		warned(t, split.Warnings)
	}
	equal(t, rankedIDs(t, "testdata/run.parquet", predictions.Options{}), map[string][]string{"7": {"301", "305"}, "8": {"0", "412"}})
}

func TestSheetsAreChosenByName(t *testing.T) {
	const book = "testdata/sheets.xlsx"
	table := keys{"path": book, "corpus": book, "qrels": book}
	for _, step := range [][2]string{{"sheet", "queries"}, {"corpus_sheet", "Documents"}, {"qrels_sheet", "Qrels"}} {
		_, err := read(t, "collection", "", table)
		refused(t, err, `has rows in the sheets "Queries", "Documents", "Qrels", "Run": name one with the key "`+step[0]+`"`)
		table[step[0]] = step[1]
	}
	split := load(t, "collection", "", table)
	equal(t, brief(split), []string{"7|ferry fares"})
	equal(t, texts(t, split), []string{"d1|Ferry fares rose", "d2|The dam is low"})
	equal(t, split.Items[0].Gold.Relevance, map[string]int{"d1": 1})
	equal(t, rankedIDs(t, book, predictions.Options{Sheet: "Run"}), map[string][]string{"7": {"d2", "d1"}})

	table["corpus_sheet"] = "Queries"
	if load(t, "collection", "", table).Items[0].Input.Corpus.Key == split.Items[0].Input.Corpus.Key {
		t.Error("two sheets share an index")
	}
	_, err := read(t, "table", "", keys{"path": book, "sheet": "dev"})
	refused(t, err, `has no sheet "dev": it has "Queries", `)
}

func TestFilesThatAreNotReadAreNamed(t *testing.T) {
	parquet, book := fixture(t, "claims/snappy.parquet"), fixture(t, "claims/openpyxl.xlsx")
	for content, want := range map[string]string{
		fixture(t, "old.xls"):              "is an .xls workbook",
		fixture(t, "uncalculated.xlsx"):    "the cell A3 is a formula whose value is not stored",
		fixture(t, "text-as-formula.xlsx"): "If the cell is a text that starts with =",
		parquet[:len(parquet)/2]:           "is a Parquet file that is damaged or cut short (its footer is missing)",
		book[:len(book)/2]:                 "is damaged or cut short",
		"\xfd7zXZ\x00\x00\x04":             "is packed with xz",
		"BZh91AY&SY\x01":                   "is packed with bzip2",
		"ARROW1\x00\x00":                   "is an Arrow or Feather file",
		zipped("mimetype", "ods"):          "such as .ods",
		zipped("a.zip", zipped("a", "a")):  "a zip within a packed file",
	} {
		_, err := read(t, "table", "", keys{"path": write(t, "data", content)})
		refused(t, err, want)
	}
}

const nestedClaims = `{"meta":{"key":"a","Said By":"Ann"},"claim":"Velna doubled its fares.","verdict":{"label":"Refuted"},"questions":[` +
	`{"question":"By how much?","answers":[{"answer":"By a tenth."},{"answer":"Little."}]},{"question":"When?","answers":[]}]}
{"meta":{"key":"b","Said By":"Bo"},"claim":"The dam is dry.","verdict":{"label":"Supported"},"questions":null}`

func TestPathsIntoJSON(t *testing.T) {
	path := write(t, "dev.jsonl", nestedClaims)
	with := func(more keys) (*datasets.Split, error) {
		columns := keys{"id": "meta.key", "text": []string{"meta.said_by", "claim"}, "label": "verdict.label"}
		maps.Copy(columns, more)
		return read(t, "table", datasets.Verify, keys{"path": path, "columns": columns})
	}
	for evidence, want := range map[string][]string{
		"questions[].answers[].answer":                       {"By a tenth.", "Little."},
		"questions[].answers[0].answer":                      {"By a tenth."},
		"questions[1].question,questions[].answers[].answer": {"When?", "By a tenth.", "Little."},
	} {
		split, err := with(keys{"evidence": strings.Split(evidence, ",")})
		equal(t, err, nil)
		equal(t, brief(split), []string{"a|Ann Velna doubled its fares.|Refuted", "b|Bo The dam is dry.|Supported"})
		var got []string
		for _, d := range slices.Concat(split.Items[0].Input.Evidence, split.Items[1].Input.Evidence) {
			got = append(got, d.Text)
		}
		equal(t, got, want)
		warned(t, split.Warnings)
	}
	split, err := with(keys{"evidence": "questions[].answers[].anser"})
	equal(t, err, nil)
	warned(t, split.Warnings, "no row has that")

	for want, columns := range map[string]keys{
		`(it has "questions[].question", "questions[].answers[].answer")`: {"evidence": "questions"},
		`reaches a list before ".question": write []`:                     {"evidence": "questions.question"},
		`can't go on with "[]", since it has reached an object`:           {"evidence": "meta[]"},
		`no field "meta.speaker" (the record has "meta.key", "meta.Said`:  {"text": "meta.speaker"},
		`the input "verdict" and the gold "verdict.label" overlap`:        {"evidence": "verdict"},
		"so a method would see the answer":                                {"evidence": "questions[].question", "label": "Questions[00].question"},
	} {
		_, err := with(columns)
		refused(t, err, want)
	}
}

func TestAPathNeverGivesAnInputTheGold(t *testing.T) {
	// The usual column of the evidence is left out when the gold is taken from within it.
	path := write(t, "dev.jsonl", `{"claim":"A","evidence":["True","A text"]}`)
	split := load(t, "table", datasets.Verify, keys{"path": path, "columns": keys{"label": "evidence[0]"}})
	equal(t, brief(split), []string{"0|A|True"})
	equal(t, len(split.Items[0].Input.Evidence), 0)

	_, err := read(t, "table", datasets.Verify, keys{"path": path, "columns": keys{"label": "evidence[0]"}, "fields": []string{"evidence"}})
	refused(t, err, "holds the gold")
	_, err = read(t, "ct24-rumors", "", keys{"path": write(t, "dev.jsonl", rumorLines), "columns": keys{"text": "evidence[][2]"}})
	refused(t, err, `leads into "evidence", which holds the gold`)
}

func TestAColumnWithADotIsNoPath(t *testing.T) {
	columns := keys{"text": "claim", "label": "claim.label", "evidence": "meta.notes[]"}
	path := write(t, "dev.jsonl", `{"claim":"A","claim.label":"True","meta":{"notes":["no"]},"meta.notes":["yes"]}`)
	split := load(t, "table", datasets.Verify, keys{"path": path, "columns": columns})
	equal(t, brief(split), []string{"0|A|True"})
	equal(t, split.Items[0].Input.Evidence[0].Text, "yes")

	path = write(t, "cut.tsv", "claim\tclaim.label\tmeta\nA\tTrue\t{'notes': ['a'\n")
	_, err := read(t, "table", datasets.Verify, keys{"path": path, "columns": columns})
	refused(t, err, `leads into "meta", which is text here`)
}

func TestPathsIntoACorpus(t *testing.T) {
	split := load(t, "collection", "", keys{
		"path":           write(t, "queries.tsv", "7\tferry fares\n"),
		"corpus":         write(t, "corpus.jsonl", `{"doc":{"key":"d1","parts":[{"text":"Fares"},{"text":"rose"}]}}`+"\n"+`{"doc":{"key":2,"parts":[]}}`),
		"corpus_columns": keys{"id": "doc.key", "text": "doc.parts[].text"},
	})
	equal(t, texts(t, split), []string{"d1|Fares rose", "2|"})
}

const classicTopics = `<top>
<head> Tipster Topic Description
<num> Number: 051
<title> Topic: ferry
   fares
<desc> Description:
What do ferries cost?
<narr> Narrative:
Any price counts.
</top>

<top>
<num> Number: 302
<title> dam levels
<desc> Description:
How low?
</top>
`

const classicDocuments = `<DOC>
<DOCNO> FR-1 </DOCNO>
<DOCID> 17 </DOCID>
<HEADLINE><P>Fares</P></HEADLINE>
<TEXT>
<!-- PJG 0012 frnewline -->
<F P=105>Ferry</F> fares &amp; half&hyph;fares rose
by <5, if x<y and y>z
</TEXT>
</DOC>
<doc><docno>007</docno><dochdr>HTTP/1.0 200</dochdr>The dam is low</doc>`

func TestTRECTopicsAndDocuments(t *testing.T) {
	corpus := write(t, "docs", gzipped(classicDocuments))
	for name, topics := range map[string]string{
		"classic":    classicTopics,
		"Terrier's":  "<TOP>\r\n<NUM>51</NUM><TITLE>\r\nferry fares\r\n</TITLE>\r\n</TOP>\r\n<TOP><NUM>302</NUM><TITLE>dam levels</TITLE></TOP>",
		"XML":        `<?xml version="1.0"?><topics><topic number="51"><query>ferry fares</query></topic><topic number="302"><query>dam levels</query></topic></topics>`,
		"CDATA":      `<topic number="51"><query><![CDATA[ferry fares]]></query></topic><topic number="302"><query>d<![CDATA[am]]> levels</query></topic>`,
		"one a line": "51 ferry fares\n\n302 dam levels\n",
		"formatted":  "<top><num>51<title><i>ferry</i> fares</top><top><num>302<title>dam<br/>levels</top>",
		"as typed":   "51\u00a0ferry fares \n302  dam levels\t\n",
	} {
		t.Run(name, func(t *testing.T) {
			split := load(t, "collection", "", keys{"path": write(t, "topics", topics), "corpus": corpus})
			equal(t, brief(split), []string{"51|ferry fares", "302|dam levels"})
			equal(t, texts(t, split), []string{"FR-1|Fares Ferry fares & half-fares rose by <5, if x<y and y>z", "007|The dam is low"})
			warned(t, split.Warnings)
		})
	}
	split := load(t, "collection", "", keys{"path": write(t, "topics", classicTopics), "corpus": corpus, "columns": keys{"text": []string{"title", "desc"}}})
	equal(t, brief(split), []string{"51|ferry fares What do ferries cost?", "302|dam levels How low?"})
	split = load(t, "collection", "", keys{"path": write(t, "topics", "1 fares, rising\n2 dams\n"), "corpus": corpus})
	equal(t, brief(split), []string{"1|fares, rising", "2|dams"})

	split = load(t, "collection", "", keys{"path": write(t, "topics", classicTopics), "corpus": write(t, "docs", "<DOC><DOCNO>1</DOCNO><![CDATA[</DOC> &lt;]]></DOC>")})
	equal(t, texts(t, split), []string{"1|</DOC> &lt;"})

	const one = "<DOC><DOCNO>1</DOCNO>a</DOC>\n"
	for content, want := range map[string]string{
		one + "<DOC><DOCNO>2</DOCNO>b":                  "line 2: the TREC markup is damaged: this <doc> is never closed",
		"<DOC><DOCNO>2</DOCNO>b\n" + one:                "line 1: the TREC markup is damaged: this <doc> is never closed",
		one + "<DOCNO>2</DOCNO>b</DOC>":                 `line 2: the TREC markup is damaged: "2" stands outside any <doc>`,
		one + "<DOC>b</DOC>":                            "has no <docno>",
		"<DOC><DOCNO>1</DOCNO>a<DOCNO>2</DOCNO>b</DOC>": "has a second <docno>",
		one + one: `line 2: the id "1" is also that of line 1`,
		"<DOC><DOCNO>1</DOCNO>" + strings.Repeat("<a", 9<<20): "16 MiB",
	} {
		_, err := read(t, "collection", "", keys{"path": write(t, "topics", classicTopics), "corpus": write(t, "docs", content)})
		refused(t, err, want)
	}
}
