package datasets_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/trace"
)

const (
	feverGold = `{"id": 7, "label": "SUPPORTS", "claim": "Velna has a harbour.", "evidence": [[[1, 2, "Ve\u0301lna", 0]], [[3, 4, "Ve\u0301lna", 0]], [[5, 6, "Ve\u0301lna", 2], [5, 6, "Ko_-LRB-sea-RRB-", 0]]]}
{"id": 9, "label": "NOT ENOUGH INFO", "claim": "Velna has a zoo.", "evidence": [[[13, null, null, null]]]}
`
	wikiPages = `{"id": "", "text": "", "lines": ""}
{"id": "V\u00e9lna", "text": "…", "lines": "0\tIt has a harbour .\tharbour\tHar\nbour\n1\t\n2\tIt lies on the Ko -LRB- a sea -RRB- .\n3\t"}
{"id": "Ko_-LRB-sea-RRB-", "text": "…", "lines": "0\tIt is cold ."}
`
	sciFactGold = `{"id": 1, "claim": "Salt heals.", "evidence": {}, "cited_doc_ids": [5]}
{"id": 3, "claim": "Tea wakes.", "evidence": {"8": [{"sentences": [0, 1], "label": "CONTRADICT"}]}, "cited_doc_ids": [8]}
`
	abstracts = `{"doc_id": 8, "title": "Tea", "abstract": ["We gave tea.\n", "All slept."], "structured": false}
{"doc_id": 5, "title": "Salt", "abstract": ["It is white."], "structured": false}
`
	averitecGold = `[{"claim": "Fares doubled.", "label": "Refuted", "justification": "They rose a tenth.", "speaker": "Ana", "questions": [
  {"question": "Did they?", "answers": [{"answer": "No", "answer_type": "Boolean", "boolean_explanation": "A tenth."}, {"answer": "Hardly"}]},
  {"question": "When?", "answers": []}]},
 {"claim": "The port shut.", "label": "Supported", "justification": "It did.", "speaker": null, "questions": [{"question": "Why?", "answers": {"answer": "Ice"}}]}]`
	pools = `{"claim_id": 1, "claim": "The port shut.", "top_10": []}
{"claim_id": 0, "claim": "Fares doubled.", "top_10": [{"sentence": "Fares rose.", "url": "https://example.org/a"}, {"sentence": "By a tenth."}]}
`
)

func predictionsFor(t *testing.T, gold *datasets.Split, content string) ([]predictions.Row, error) {
	t.Helper()
	file, err := predictions.Read(write(t, "pred.json", content), datasets.ShapeOf(datasets.Verify), gold, predictions.Options{})
	if err != nil {
		return nil, err
	}
	return file.Rows, nil
}

func rowsFor(t *testing.T, gold *datasets.Split, content string) []predictions.Row {
	t.Helper()
	rows, err := predictionsFor(t, gold, content)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestFever(t *testing.T) {
	split := load(t, "fever", "", keys{"path": write(t, "dev.jsonl", feverGold), "corpus": write(t, "wiki.jsonl", wikiPages)})
	equal(t, brief(split), []string{"7|Velna has a harbour.|SUPPORTS", "9|Velna has a zoo.|NOT ENOUGH INFO"})
	equal(t, split.Items[0].Gold.EvidenceGroups, [][]string{{"Ve\u0301lna:0"}, {"Ve\u0301lna:2", "Ko_-LRB-sea-RRB-:0"}})
	equal(t, split.Items[1].Gold, answers.Gold{Label: "NOT ENOUGH INFO"})
	equal(t, split.Items[0].Input.Evidence, nil)
	equal(t, documents(t, split.Items[0].Input.Corpus), []datasets.Document{
		{ID: "Ve\u0301lna:0", Text: "Vélna: It has a harbour ."},
		{ID: "Ve\u0301lna:2", Text: "Vélna: It lies on the Ko ( a sea ) ."},
		{ID: "Ko_-LRB-sea-RRB-:0", Text: "Ko (sea): It is cold ."},
	})

	composed := write(t, "dev.jsonl", strings.ReplaceAll(feverGold, `e\u0301`, "\u00e9"))
	split = load(t, "fever", "", keys{"path": composed, "corpus": write(t, "wiki.jsonl", wikiPages)})
	equal(t, split.Items[0].Gold.Relevance[documents(t, split.Items[0].Input.Corpus)[0].ID], 1)
}

func TestFeverPredictions(t *testing.T) {
	const predicted = `{"id": 9, "predicted_label": "not enough info", "predicted_evidence": []}
{"id": 7, "predicted_label": "SUPPORTS", "predicted_evidence": [["A:B", 3], ["Z", 0]]}`
	first := answers.Prediction{Label: "SUPPORTS", Ranking: []answers.Hit{{ID: "A:B:3", Score: 1}, {ID: "Z:0", Score: 0.5}}}
	equal(t, rowsFor(t, loadText(t, "fever", feverGold), predicted)[0].Prediction, first)

	// As a plain table the gold judges no document, so the evidence is no reason to refuse the file.
	equal(t, rowsFor(t, loadText(t, "table", feverGold), predicted)[0].Label, "SUPPORTS")

	redacted := loadText(t, "fever", strings.NewReplacer(`"id": 9`, `"id": 7`, "a harbour", "X", "a zoo", "X").Replace(feverGold))
	equal(t, rowsFor(t, redacted, predicted)[1].Prediction, first)
	equal(t, redacted.ScoreOnly != "", true)
}

func TestSciFact(t *testing.T) {
	files := keys{"path": write(t, "dev.jsonl", sciFactGold), "corpus": write(t, "corpus.jsonl", abstracts)}
	split := load(t, "scifact", "", files)
	equal(t, brief(split), []string{"1|Salt heals.|NOT_ENOUGH_INFO", "3|Tea wakes.|CONTRADICT"})
	equal(t, split.Items[1].Gold, answers.Gold{
		Label: "CONTRADICT", Relevance: map[string]int{"8": 1},
		Documents: []answers.GoldDocument{{ID: "8", Label: "CONTRADICT", Rationales: [][]int{{0, 1}}}},
	})
	equal(t, split.Items[1].Input.Evidence, nil)
	equal(t, documents(t, split.Items[0].Input.Corpus)[1], datasets.Document{ID: "5", Text: "Salt It is white."})

	files["unit"] = "sentence"
	cut := load(t, "scifact", "", files)
	equal(t, cut.Items[1].Gold.Relevance, map[string]int{"8:0": 1, "8:1": 1})
	equal(t, documents(t, cut.Items[0].Input.Corpus)[0], datasets.Document{ID: "8:0", Text: "We gave tea."})
	equal(t, cut.Items[0].Input.Corpus.Key == split.Items[0].Input.Corpus.Key, false)

	equal(t, loadText(t, "scifact", `{"id": 1, "claim": "Salt heals."}`).HasGold, false)
}

func TestSciFactPredictions(t *testing.T) {
	gold := loadText(t, "scifact", sciFactGold)
	equal(t, rowsFor(t, gold, `{"id": 1, "evidence": {"5": {"label": "NOT_ENOUGH_INFO", "sentences": []}}}
{"id": 3, "evidence": {"8": {"label": "contradict", "sentences": [1, 0]}, "5": {"label": "SUPPORT", "sentences": []}}}`), []predictions.Row{
		{Prediction: answers.Prediction{Label: "NOT_ENOUGH_INFO"}},
		{Prediction: answers.Prediction{
			Label: "SUPPORT", Documents: []answers.DocumentVerdict{{ID: "8", Label: "CONTRADICT", Sentences: []int{1, 0}}, {ID: "5", Label: "SUPPORT"}},
		}},
	})
	equal(t, rowsFor(t, gold, `{"id": 1, "evidence": {}, "predicted_label": "SUPPORT"}
{"id": 3, "evidence": {"8": null}}`), []predictions.Row{ // as a Parquet file has it
		{Prediction: answers.Prediction{Label: "SUPPORT"}}, {Prediction: answers.Prediction{Label: "NOT_ENOUGH_INFO"}},
	})
	const yes, no = `{"label": "SUPPORT", "sentences": []}`, `{"label": "CONTRADICT", "sentences": []}`
	for _, row := range rowsFor(t, gold, `{"id": 1, "evidence": {"1": `+yes+`, "2": `+no+`, "3": `+no+`}}
{"id": 3, "evidence": {"3": `+no+`, "2": `+no+`, "1": `+yes+`}}`) {
		equal(t, row.Label, "CONTRADICT")
	}
	equal(t, rowsFor(t, gold, `{"id": 1}`+"\n"+`{"id": 3, "evidence": {}}`)[0].Failure, "the prediction is empty")
}

func TestAveritec(t *testing.T) {
	files := keys{"path": write(t, "dev.json", averitecGold), "pool": write(t, "top.json", pools)}
	split := load(t, "averitec", "", files)
	equal(t, brief(split), []string{"0|Fares doubled.|Refuted", "1|The port shut.|Supported"})
	equal(t, split.Items[0].Gold.Questions, []answers.GoldQuestion{{Question: "Did they?", Answers: []string{"No. A tenth.", "Hardly"}}, {Question: "When?"}})
	equal(t, split.Items[0].Input.Evidence, []datasets.Document{{ID: "0:0", Text: "Fares rose."}, {ID: "0:1", Text: "By a tenth."}})
	equal(t, split.Items[1].Input.Evidence, nil)
	equal(t, load(t, "averitec", datasets.Justify, files).Items[1].Gold.Text, "It did.")

	files["fields"], files["document_fields"] = []any{"speaker"}, []any{"url"}
	in := load(t, "averitec", "", files).Items[0].Input
	equal(t, in.Fields.Text("speaker")+" "+in.Evidence[0].Fields.Text("url"), "Ana https://example.org/a")
}

func TestAveritecPredictions(t *testing.T) {
	gold := loadText(t, "averitec", averitecGold)
	rows := rowsFor(t, gold, `[{"pred_label": "Refuted", "evidence": [{"question": "Q", "answer": "A", "url": "U"}], "string_evidence": ["S"]},
		{"pred_label": "Refuted", "string_evidence": ["S"]}]`)
	equal(t, rows[0].Questions, []answers.Question{{Question: "Q", Answer: "A", URL: "U"}, {Answer: "S"}})
	equal(t, rows[1].Questions, []answers.Question{{Question: "S"}})

	inGoldLayout := `[{"label": "Refuted", "questions": [{"question": "Q", "answers": []}]}, {"label": "Refuted", "questions": []}]`
	equal(t, rowsFor(t, gold, inGoldLayout)[0].Questions, []answers.Question{{Question: "Q", Answer: "No answer could be found."}})
	goldWithVerdicts := strings.ReplaceAll(averitecGold, `"label"`, `"pred_label": "Refuted", "label"`)
	equal(t, rowsFor(t, gold, goldWithVerdicts)[0].Prediction, answers.Prediction{Label: "Refuted"})
}

func TestWhatAMethodReadIsItsEvidence(t *testing.T) {
	read := []trace.Passage{{ID: "5:0"}, {ID: "8:1#2"}, {ID: "8:0"}, {ID: "5:0"}, {ID: "9"}}
	p := answers.Prediction{Label: "SUPPORT", Ranking: []answers.Hit{{ID: "8:0"}, {ID: "5:0"}, {ID: "4:0"}}}
	sciFact := loadText(t, "scifact", sciFactGold)
	equal(t, sciFact.WithEvidence(p, read).Documents, []answers.DocumentVerdict{
		{ID: "8", Label: "SUPPORT", Sentences: []int{0, 1}}, {ID: "5", Label: "SUPPORT", Sentences: []int{0}}, {ID: "9", Label: "SUPPORT"},
	})
	for _, label := range []string{"NOT_ENOUGH_INFO", ""} {
		equal(t, sciFact.WithEvidence(answers.Prediction{Label: label}, read).Documents, nil)
	}
	equal(t, loadText(t, "fever", feverGold).WithEvidence(p, read), p)

	averitec := load(t, "averitec", "", keys{"path": write(t, "dev.json", averitecGold), "pool": write(t, "top.json", pools)})
	read = []trace.Passage{{ID: "0:0", Text: "Fares rose."}}
	equal(t, averitec.WithEvidence(answers.Prediction{}, read).Questions, []answers.Question{{Answer: "Fares rose.", URL: "https://example.org/a"}})
	read = []trace.Passage{{ID: "a", Text: "Second."}, {ID: "b#top#1", Text: "First."}}
	ranked := answers.Prediction{Ranking: []answers.Hit{{ID: "b#top"}, {ID: "a"}}}
	equal(t, averitec.WithEvidence(ranked, read).Questions, []answers.Question{{Answer: "First."}, {Answer: "Second."}})
	own := answers.Prediction{Questions: []answers.Question{{Question: "Q"}}}
	equal(t, averitec.WithEvidence(own, read), own)
}

func TestVerdictFormatsRefuse(t *testing.T) {
	for _, c := range []struct{ format, gold, key, side, want string }{
		{"fever", strings.Replace(feverGold, `"id": 9`, `"id": 7`, 1), "", "", "line 2: the id \"7\" is also that of line 1"},
		{"fever", strings.Replace(feverGold, "[1, 2, ", "[", 1), "", "", "annotation, evidence id, page and line, and this one has 2 parts"},
		{"fever", feverGold, "corpus", wikiPages + wikiPages, "line 5: the id \"Vélna\" is also that of line 2"},
		{"fever", feverGold, "corpus", `{"id": "A", "lines": "No number.\n1\tA number."}`, "must each have a number"},
		{"fever", feverGold, "corpus", `{"id": "A", "text": "B"}`, `no field "lines"`},
		{"scifact", strings.Replace(sciFactGold, "CONTRADICT", "maybe", 1), "", "", "must be SUPPORT or CONTRADICT"},
		{"scifact", strings.Replace(sciFactGold, "[0, 1]", "[0, -1]", 1), "", "", `"-1", not a whole number from 0`},
		{"scifact", strings.Replace(sciFactGold, `"evidence": {}, `, "", 1), "", "", "line 1: the label is missing"},
		{"averitec", averitecGold, "pool", strings.Replace(pools, "port", "mine", 1), "is it this split's file?"},
		{"averitec", averitecGold, "pool", `{"claim_id": 0, "top_10": []}`, "no record with the claim_id 1"},
		{"averitec", averitecGold, "pool", `{"claim_id": 0, "best": []}`, "a name such as top_10"},
	} {
		files := keys{"path": write(t, "dev.json", c.gold)}
		if c.key != "" {
			files[c.key] = write(t, "side.json", c.side)
		}
		_, err := read(t, c.format, "", files)
		refused(t, err, c.want)
	}
	golds := map[string]string{"fever": feverGold, "scifact": sciFactGold, "averitec": averitecGold}
	for _, c := range [][2]string{{"fever", "evidence"}, {"scifact", "cited_doc_ids"}, {"averitec", "questions"}, {"averitec", "justification"}} {
		_, err := read(t, c[0], "", keys{"path": write(t, "dev.json", golds[c[0]]), "fields": []any{c[1]}})
		refused(t, err, "holds the gold")
	}
	for _, c := range [][3]string{
		{"fever", `{"id": 7, "predicted_label": "SUPPORTS", "predicted_evidence": [[1, 2, "A", 0]]}`, "page and line, and this one has 4 parts"},
		{"fever", `{"id": 7, "predicted_label": "SUPPORTS", "predicted_evidence": [["A", 0], ["A", 0]]}`, `"A:0" is listed twice`},
		{"scifact", sciFactGold, "as in the gold"},
		{"scifact", `{"id": 3, "evidence": {"8": {"label": "REFUTES", "sentences": [1]}}}`, `line 1: the abstract "8" has the label "REFUTES"`},
		{"scifact", `{"id": 3, "evidence": {"8": {"label": "SUPPORT", "sentences": [1, 1]}}}`, "the sentence 1 is listed twice"},
		{"averitec", `[{"pred_label": "Refuted", "evidence": [{"question": "Q"}]}]`, `no field "answer"`},
	} {
		_, err := predictionsFor(t, loadText(t, c[0], golds[c[0]]), c[1])
		refused(t, err, c[2])
	}
}

// The side files and the predictions of these formats load or are refused as bad input.
func FuzzVerdictFiles(f *testing.F) {
	formats := []struct{ name, gold, key string }{{"fever", feverGold, "corpus"}, {"scifact", sciFactGold, "corpus"}, {"averitec", averitecGold, "pool"}}
	for i, format := range formats {
		for _, seed := range []string{format.gold, wikiPages, abstracts, pools, `{"id": 3, "evidence": {"8": {"label": "SUPPORT", "sentences": [1]}}}`} {
			f.Add(uint8(i), seed)
		}
	}
	fuzzFile(f, len(formats), func(t *testing.T, reader int, path string) error {
		format := formats[reader]
		gold := write(t, "dev.json", format.gold)
		_, asGold := read(t, format.name, "", keys{"path": path})
		_, asSide := read(t, format.name, "", keys{"path": gold, format.key: path})
		_, err := predictions.Read(path, datasets.ShapeOf(datasets.Verify), load(t, format.name, "", keys{"path": gold}), predictions.Options{})
		for _, err := range []error{asGold, asSide} {
			if err != nil {
				refused(t, err)
			}
		}
		return err
	})
}
