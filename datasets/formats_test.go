package datasets_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

type doc = datasets.Document

func TestBuiltinsHaveDistinctNamesAndKeys(t *testing.T) {
	var names []string
	for _, f := range datasets.Builtins() {
		names = append(names, f.Name)
		own := settings.Names(f.AllKeys())
		if len(slices.Compact(slices.Sorted(slices.Values(own)))) != len(own) {
			t.Errorf("%s repeats a key: %v", f.Name, own)
		}
	}
	equal(t, strings.Join(names, " "), "ct24-rumors ct25-claimnorm ct25-numerical ct23-checkworthy liar-plus fnc-1 ct25-subjectivity ct25-sources climate-fever beir fever scifact averitec check-covid exclaim collection trec table")
}

const rumorLines = `{"id":"R1","rumor":"The bridge is shut","label":"refutes","timeline":[["a",1556600039211925504,"It is open"],["a","7","News"],["a","7","News again"]],"evidence":[["a","1556600039211925504","It is open"]]}
{"id":"R2","rumor":"Schools close","label":"not_enough_info","timeline":[["a","7","News"],["b","8","Hello"]],"evidence":[]}
`

func TestRumors(t *testing.T) {
	split := load(t, "ct24-rumors", datasets.Verify, keys{"path": write(t, "r.json", rumorLines), "language": "eng"})
	equal(t, brief(split), []string{"R1|The bridge is shut|REFUTES", "R2|Schools close|NOT ENOUGH INFO"})
	first, second := split.Items[0], split.Items[1]
	equal(t, first.Input.Language, "eng")
	equal(t, first.Input.Evidence, nil) // it is gold
	equal(t, first.Gold.Relevance, map[string]int{"1556600039211925504": 1})
	equal(t, len(second.Gold.Relevance), 0)
	equal(t, documents(t, first.Input.Corpus), []doc{{ID: "1556600039211925504", Text: "It is open"}, {ID: "7", Text: "News"}})
	equal(t, documents(t, second.Input.Corpus), []doc{{ID: "7", Text: "News"}, {ID: "8", Text: "Hello"}})
	equal(t, documents(t, second.Input.Corpus.Whole), []doc{{ID: "1556600039211925504", Text: "It is open"}, {ID: "7", Text: "News"}, {ID: "8", Text: "Hello"}})
	warned(t, split.Warnings, `no row is labelled "SUPPORTS"`, "twice in one timeline, of which the first is kept: 1 (line 1)")
}

func TestALineOver64KB(t *testing.T) {
	long := strings.Repeat("word ", 300_000)
	split := loadText(t, "ct24-rumors", `{"id":"R","rumor":"x","timeline":[["a","1","`+long+`"]]}`+"\n"+`{"id":"S","rumor":"y","timeline":[]}`)
	equal(t, len(documents(t, split.Items[0].Input.Corpus)[0].Text), len(long))
	equal(t, len(split.Items), 2)
	equal(t, split.HasGold, false)
	equal(t, len(loadText(t, "ct25-claimnorm", "post\n"+long+"\nshort\n").Items[0].Input.Text), len(long))
}

func TestClaimNormTestFileHasNoGold(t *testing.T) {
	split := loadText(t, "ct25-claimnorm", "post\n\"One, two\nthree\"\nfour, five; six\n")
	equal(t, brief(split), []string{"0|One, two\nthree", "1|four, five; six"})
	equal(t, split.HasGold, false)
}

func TestNumerical(t *testing.T) {
	split := load(t, "ct25-numerical", "", keys{
		"path": write(t, "n.json", `[{"id":71,"claim":"a","doc":"Article","label":true},
			{"claim":"b","label":"Half True/False","evidences":[{"top_k_doc":["x","y"]},{"top_k_doc":["z"]}]},
			{"claim":"c","label":"FALSE","doc":null,"weight":NaN}]`),
		"corpus": write(t, "c.json", `{"0":"zero","1":"one"}`),
	})
	equal(t, brief(split), []string{"0|a|True", "1|b|Conflicting", "2|c|False"})
	equal(t, split.Items[0].Input.Evidence, []doc{{ID: "0:0", Text: "Article"}})
	equal(t, split.Items[1].Input.Evidence, []doc{{ID: "1:0", Text: "x"}, {ID: "1:1", Text: "y"}, {ID: "1:2", Text: "z"}})
	equal(t, split.Items[2].Input.Evidence, nil)
	equal(t, documents(t, split.Items[2].Input.Corpus), []doc{{ID: "0", Text: "zero"}, {ID: "1", Text: "one"}})
	label, _ := split.Label("half true/false")
	equal(t, label, "Conflicting")
}

func TestTwoLabelsNeedTheirOwnSet(t *testing.T) {
	path := write(t, "n.json", `[{"claim":"a","label":"True"},{"claim":"b","label":"False"}]`)
	usual := load(t, "ct25-numerical", "", keys{"path": path})
	equal(t, usual.Labels, []string{"True", "False", "Conflicting"})
	warned(t, usual.Warnings, `no row is labelled "Conflicting"`)

	two := load(t, "ct25-numerical", "", keys{"path": path, "labels": []string{"True", "False"}})
	equal(t, two.Labels, []string{"True", "False"})
	warned(t, two.Warnings)
	_, known := two.Label("Half True/False")
	equal(t, known, false)
}

func liarRow(id, label, claim string) string {
	return id + ".json\t" + label + "\t" + claim + "\ttax\tann\tMayor\tOhio\tnone\t0\t1\t0\t0\t2\ta speech"
}

func TestLiarKeepsTheJustificationOutOfTheInput(t *testing.T) {
	split := load(t, "liar-plus", datasets.Justify, keys{"path": write(t, "l.tsv", "0\t"+liarRow("5", "Pants Fire", "A")+"\tWhy A\n1\t"+liarRow("6", "true", "B")+"\t\n")})
	equal(t, brief(split), []string{"5.json|A|pants-fire|Why A", "6.json|B|true"})
	equal(t, split.Items[0].Input, datasets.Input{ID: "5.json", Text: "A"})
	warned(t, split.Warnings, "no row is labelled", "empty reference text, which are kept and score zero: 1 (line 2)")
}

func TestLiarJustificationIsEitherGoldOrEvidence(t *testing.T) {
	split := load(t, "liar-plus", datasets.Verify, keys{"path": write(t, "l.tsv", liarRow("5", "true", "A")+"\tWhy A"), "columns": keys{"evidence": "justification"}})
	equal(t, brief(split), []string{"5.json|A|true"})
	equal(t, split.Items[0].Input.Evidence, []doc{{ID: "5.json:0", Text: "Why A"}})
}

func TestLabelsMerge(t *testing.T) {
	split := load(t, "liar-plus", "", keys{
		"path":      write(t, "l.tsv", liarRow("1", "pants-fire", "A")+"\n"+liarRow("2", "half-true", "B")+"\n"+liarRow("3", "true", "C")),
		"label_map": keys{"pants-fire": "False", "false": "False", "barely-true": "Unknown", "half-true": "Unknown", "mostly-true": "True", "true": "True"},
	})
	equal(t, split.Labels, []string{"False", "Unknown", "True"})
	equal(t, brief(split), []string{"1.json|A|False", "2.json|B|Unknown", "3.json|C|True"})
	label, _ := split.Label("Mostly true")
	equal(t, label, "True")
}

// encoding/csv with LazyQuotes reads the first two as fewer rows, with no error.
func TestATSVWithoutQuotingIsSplitOnTabs(t *testing.T) {
	for _, claims := range [][]string{{`"Open`, "plain", `shut"`}, {`"Open`, "plain", "never shut"}, {`"Whole"`, `"Part" of it`, `a "b"`}} {
		var text strings.Builder
		for i, claim := range claims {
			text.WriteString(liarRow(string(rune('1'+i)), "false", claim) + "\n")
		}
		split := loadText(t, "liar-plus", text.String())
		equal(t, brief(split), []string{"1.json|" + claims[0] + "|false", "2.json|" + claims[1] + "|false", "3.json|" + claims[2] + "|false"})
		warned(t, split.Warnings, "not CSV quoting", "no row is labelled")
	}
}

func TestSwallowedRowsAreReported(t *testing.T) {
	split := loadText(t, "ct23-checkworthy", "id\ttext\tlabel\n1\t\"One\tYes\n\t\n2\tTwo\"\tNo\n3\tThree\tYes\n4\t\"Four\nlines\"\tNo\n")
	equal(t, len(split.Items), 3)
	warned(t, split.Warnings, "swallowed other rows: 1 (line 2)")
}

func TestFNC(t *testing.T) {
	stances := write(t, "s.csv", "Headline,Body ID,Stance\nA,7,agree\nA,7.0,agree\n")
	split := load(t, "fnc-1", "", keys{"path": stances, "bodies": write(t, "b.csv", "Body ID,articleBody\n7,\"One\n\nTwo\"\n")})
	equal(t, brief(split), []string{"0|A|agree", "1|A|agree"})
	equal(t, split.Items[1].Input.Evidence, []doc{{ID: "7", Text: "One\n\nTwo"}})
	equal(t, split.ScoreOnly, "")

	_, err := read(t, "fnc-1", "", keys{"path": stances, "bodies": write(t, "b.csv", "Body ID,articleBody\n8,x\n")})
	refused(t, err, "s.csv: line 2", `b.csv has nothing for the id "7"`)
	equal(t, strings.Contains(load(t, "fnc-1", "", keys{"path": stances}).ScoreOnly, "dev_bodies"), true)
}

func TestCheckCovid(t *testing.T) {
	table := keys{
		"path":   write(t, "c.json", `{"id":"c_0","claim":"A","cord_id":"p","label":"SUPPORT","evidence_set":[{"sent_index":1,"type":"PRIMARY"},{"sent_index":0,"type":"SUPPLEMENTARY"}]}`),
		"corpus": write(t, "a.json", `{"cord_id":"p","title":"T.","abstract":["One.","Two."]}`+"\n"+`{"cord_id":"q","title":"U.","abstract":["Three."]}`),
	}
	item := load(t, "check-covid", datasets.Verify, table).Items[0]
	equal(t, item.Input.Evidence, []doc{{ID: "p", Text: "T. One. Two."}})
	equal(t, item.Gold.Relevance, map[string]int{"p": 1})

	table["unit"] = "sentence"
	item = load(t, "check-covid", datasets.Retrieve, table).Items[0]
	equal(t, item.Input.Evidence, nil)
	equal(t, item.Gold.Relevance, map[string]int{"p:0": 1, "p:1": 2})
	equal(t, documents(t, item.Input.Corpus), []doc{{ID: "p:0", Text: "One."}, {ID: "p:1", Text: "Two."}, {ID: "q:0", Text: "Three."}})

	table["unit"], table["evidence"] = "abstract", "chosen"
	table["path"] = write(t, "c.json", `{"id":"c_1","claim":"A","cord_id":"p","label":"SUPPORT","evidence_set":[{"sent_index":1}]}`)
	item = load(t, "check-covid", datasets.Verify, table).Items[0]
	equal(t, item.Input.Evidence, []doc{{ID: "p:1", Text: "Two."}})
	equal(t, item.Gold.Relevance, map[string]int{"p": 1})
	equal(t, item.Group, "p")
}

func TestGroupColumnMayAlsoBeEvidence(t *testing.T) {
	path := write(t, "g.csv", "text,evidence,label\na,11,x\nb, 11.0,y\nc,１１,x\nd,,y\n")
	split := load(t, "table", datasets.Verify, keys{"path": path, "columns": keys{"group": "evidence"}})
	var groups []string
	for _, item := range split.Items {
		groups = append(groups, item.Group)
	}
	equal(t, groups, []string{"11", "11", "11", ""})
	equal(t, split.Items[0].Input.Evidence, []doc{{ID: "0:0", Text: "11"}})
	warned(t, split.Warnings, "rows with an empty group")
}

func TestExClaim(t *testing.T) {
	split := load(t, "exclaim", "", keys{
		"path":      write(t, "c.jsonl", `{"id":4,"query":"A","target":"Why A"}`+"\n"+`{"id":5,"query":"B","target":"Why B"}`),
		"corpus":    write(t, "p.jsonl", `{"id":"4_0","title":"T","text":"Passage"}`),
		"articles":  write(t, "a.json", `{"4":"Article A","5":["Article","B"]}`),
		"verdicts":  write(t, "l.json", `{"4":0,"5":2}`),
		"label_map": keys{"0": "low", "1": "middle", "2": "high"},
	})
	equal(t, brief(split), []string{"4|A|low|Why A", "5|B|high|Why B"})
	equal(t, split.Items[1].Input.Evidence, []doc{{ID: "5", Text: "Article B"}})
	equal(t, documents(t, split.Items[0].Input.Corpus), []doc{{ID: "4_0", Text: "T Passage"}})
}

func TestTable(t *testing.T) {
	for name, c := range map[string]struct {
		task    datasets.Task
		content string
		keys    keys
		want    []string
	}{
		"common names": {datasets.Classify, "id,text,label\na,One,Fake\nb,Two,fake\nc,Three,fake\n", keys{}, []string{"a|One|fake", "b|Two|fake", "c|Three|fake"}},
		"signs count":  {datasets.Classify, "text,label\nOne,-1\nTwo,1.0\n", keys{}, []string{"0|One|-1", "1|Two|1"}},
		"normalize":    {datasets.Normalize, "post,claim\nLong,Short\n", keys{}, []string{"0|Long||Short"}},
		"justify":      {datasets.Justify, "claim,article,verdict,justification\nA,Art,No,Why\n", keys{}, []string{"0|A|No|Why"}},
		"by name": {
			datasets.Verify, `{"key":9,"head":"A","tail":"B","ok":true,"text":"other"}`,
			keys{"columns": keys{"id": "key", "text": []any{"head", "tail"}, "label": "ok"}, "label_map": keys{"true": "Real"}}, []string{"9|A B|Real"},
		},
		"by number": {datasets.Classify, "spam\tBuy now\nham\tHello\n", keys{"columns": keys{"text": int64(2), "label": int64(1)}}, []string{"0|Buy now|spam", "1|Hello|ham"}},
		"left out":  {datasets.Classify, "id,text,label\n1,A,x\n1,B,y\n", keys{"columns": keys{"id": []any{}}}, []string{"0|A|x", "1|B|y"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.keys["path"] = write(t, "t.txt", c.content)
			split := load(t, "table", c.task, c.keys)
			equal(t, brief(split), c.want)
			equal(t, split.HasGold, true)
			warned(t, split.Warnings)
		})
	}
}

func TestTableOfGoldAloneIsForScoring(t *testing.T) {
	split := loadText(t, "table", "id,label\n1,a\n2,b\n")
	equal(t, split.HasGold, true)
	equal(t, strings.Contains(split.ScoreOnly, "columns.text"), true)
}

func TestTableForRetrieval(t *testing.T) {
	split := load(t, "table", datasets.Retrieve, keys{
		"path": write(t, "q.csv", "qid,query,note\nq1,cats,x\n"), "corpus": write(t, "d.tsv", "d1\tCats\n"), "qrels": write(t, "q.txt", "q1 0 d1 1\n"),
	})
	equal(t, brief(split), []string{"q1|cats"})
	equal(t, split.HasGold, true)
	equal(t, split.Items[0].Gold.Relevance, map[string]int{"d1": 1})
}

func TestBadMaps(t *testing.T) {
	path := write(t, "t.csv", "text,claim,label\nA,B,x\n")
	for want, table := range map[string]keys{
		`both "text" and "claim" could be the text`: {},
		`did you mean "label"`:                      {"columns": keys{"lable": "label"}},
		`no header row with a column "txet"`:        {"columns": keys{"text": "txet", "label": "lbl"}},
		`there is no field "key"`:                   {"columns": keys{"text": "text", "id": "key"}},
		"a method would see the answer":             {"columns": keys{"text": "Claim", "target": "claim"}},
		"mixes names and numbers":                   {"columns": keys{"text": "text", "label": 3}},
		"its number from 1":                         {"columns": keys{"text": 0}},
		"want a label in quotes":                    {"columns": keys{"text": "text"}, "label_map": keys{"x": 1}},
		"differ in more than case":                  {"columns": keys{"text": "text"}, "labels": []string{"x", "X"}},
		`line 2: unknown label "x"`:                 {"columns": keys{"text": "text"}, "labels": []string{"yes", "no"}},
	} {
		table["path"] = path
		_, err := read(t, "table", "", table)
		refused(t, err, want)
	}
	split := load(t, "table", "", keys{"path": path, "columns": keys{"text": "text", "label": "lable"}})
	equal(t, split.HasGold, false)
	warned(t, split.Warnings, `columns.label is ["lable"], but no row has that`)
}
