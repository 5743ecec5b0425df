package datasets_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
)

func TestNestedValuesReadTheSameFromCells(t *testing.T) {
	const claims = `{"id":1,"claim":"A","evidence":{"7":[{"sentences":[0,1],"label":"SUPPORT"}]}}` + "\n" + `{"id":2,"claim":"B","evidence":{}}`
	const corpus = `{"doc_id":7,"title":"T","abstract":["It's so.\n","Né."]}`
	for name, c := range map[string]struct{ evidence, abstract string }{
		"Python": {`{'7': [{'sentences': [0, 1], 'label': 'SUPPORT', 'sure': True}]}`, `["It's so.\n", 'N\xe9.']`},
		"JSON":   {`{"7": [{"sentences": [0, 1], "label": "SUPPORT", "sure": true}]}`, `["It's so.\n", "N\u00e9."]`},
		"NumPy":  {`{'3': None, '7': array([{'label': 'SUPPORT', 'sentences': array([0, 1])}],  dtype=object)}`, `["It's so.\n" 'Né.']`},
	} {
		for _, unit := range []string{"abstract", "sentence"} {
			t.Run(name+"/"+unit, func(t *testing.T) {
				want := load(t, "scifact", "", keys{"path": write(t, "dev.jsonl", claims), "corpus": write(t, "c.jsonl", corpus), "unit": unit})
				got := load(t, "scifact", "", keys{
					"path":   write(t, "dev.tsv", "id\tclaim\tevidence\n1\tA\t"+c.evidence+"\n2\tB\t{}\n"),
					"corpus": write(t, "c.tsv", "doc_id\ttitle\tabstract\n7\tT\t"+c.abstract+"\n"), "unit": unit,
				})
				equal(t, got.Items[0].Gold, want.Items[0].Gold)
				equal(t, got.Items[1].Gold, want.Items[1].Gold)
				equal(t, texts(t, got), texts(t, want))
			})
		}
	}
}

func TestAListOfEvidenceInACellIsSeveralDocuments(t *testing.T) {
	split := loadTable(t, "claim\tlabel\tevidence\nA\tTrue\t['a, b', \"it's\"]\nB\tFalse\t[1]\nC\tTrue\t[]\n", nil)
	equal(t, split.Items[0].Input.Evidence, []datasets.Document{{ID: "0:0", Text: "a, b"}, {ID: "0:1", Text: "it's"}})
	equal(t, split.Items[1].Input.Evidence, []datasets.Document{{ID: "1:0", Text: "[1]"}})
	equal(t, len(split.Items[2].Input.Evidence), 0)
	warned(t, split.Warnings)
}

func loadTable(t *testing.T, content string, columns keys) *datasets.Split {
	t.Helper()
	return load(t, "table", datasets.Verify, keys{"path": write(t, "dev.tsv", content), "columns": columns})
}

func TestAPathEntersACell(t *testing.T) {
	const rows = "claim\tevidence\nA\t[{'text': 'a', 'label': 'True'}, {'text': 'b', 'label': None}]\nB\t[{'label': 'False'}]\n"
	split := loadTable(t, rows, keys{"label": "evidence[0].label"})
	equal(t, brief(split), []string{"0|A|True", "1|B|False"})
	equal(t, len(split.Items[0].Input.Evidence), 0) // it holds the gold

	split = loadTable(t, "claim\tlabel\tevidence\nA\tTrue\t[{'text': 'a'}, {'text': 'b'}]\nB\tFalse\t\n", keys{"evidence": "evidence[].text"})
	equal(t, split.Items[0].Input.Evidence, []datasets.Document{{ID: "0:0", Text: "a"}, {ID: "0:1", Text: "b"}})
	equal(t, len(split.Items[1].Input.Evidence), 0)
}

func TestAnInputThatSpellsANestedValueDrawsAWarning(t *testing.T) {
	split := loadTable(t, "claim\tlabel\tevidence\nA\tTrue\t[{'text': 'a'}]\n['b']\tFalse\tc\n['open\tTrue\t[1]\n", nil)
	warned(t, split.Warnings, "NAME[].text): 2 (lines 2, 3)")

	const corpus = "id\ttext\tauthors\nd1\t['Fares', 'rose']\t['Ann']\nd2\tTea\t['Bo']\n"
	split, err := readCorpus(t, corpus, nil)
	equal(t, err, nil)
	warned(t, split.Warnings, "corpus_columns can give the paths of its texts, such as NAME[] or NAME[].text): 1 (line 2)")
	split, err = readCorpus(t, "id\ttext\nd1\t['Fares', 'rose']\n", keys{"corpus_columns": keys{"text": "text[]"}})
	equal(t, err, nil)
	equal(t, texts(t, split), []string{"d1|Fares rose"})
}

func TestACellThatCannotBeReadAsNestedIsRefused(t *testing.T) {
	for cell, cause := range map[string]string{
		"[{'question': '" + strings.Repeat("é", 32767-15): "cuts a cell at 32,767 characters",
		"[{'question': 'a'} ... {'question': 'z'}]":       "NumPy prints only the ends",
		strings.Repeat("[(", 100000):                      "not a list",
	} {
		_, err := read(t, "averitec", "", keys{"path": write(t, "dev.tsv", "claim\tlabel\tquestions\nA\tRefuted\t"+cell+"\n")})
		refused(t, err, "line 2", cause)
	}
	_, err := read(t, "averitec", "", keys{"path": write(t, "dev.jsonl", `{"claim": "A", "label": "Refuted", "questions": "[]"}`)})
	refused(t, err, "is text, not a list")
}
