package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatAFailedProgramsEvidenceScores(t *testing.T) {
	t.Parallel()
	const (
		verdict   = `"documents": [{"id": 8, "label": "SUPPORT", "sentences": [0]}`
		noSide    = `{"id": 5, "label": "NOT_ENOUGH_INFO", "sentences": []}`
		failure   = `"error": "no idea"`
		sentences = `{"id": "Tea", "lines": "0\tTea wakes."}`
	)
	claims := map[string][2]string{ // the gold and the corpus
		"fever":   {`{"id": 1, "claim": "Tea wakes.", "label": "SUPPORTS", "evidence": [[[1, 1, "Tea", 0]]]}`, sentences},
		"scifact": {`{"id": 1, "claim": "Tea wakes.", "evidence": {"8": [{"label": "SUPPORT", "sentences": [0]}]}}`, `{"doc_id": 8, "abstract": ["Tea wakes."]}`},
		"averitec": {
			`{"claim": "Tea wakes.", "label": "Supported", "questions": [{"question": "Tea", "answers": [{"answer": "wakes"}]}]}`,
			`{"id": "a", "text": "Tea wakes"}`,
		},
	}
	for _, c := range []struct {
		format, metric, reply string
		status                int
		want                  float64
	}{
		{"fever", "evidence-R", `"label": "SUPPORTS"`, 0, 1},
		{"fever", "evidence-R", failure, 3, 0},
		{"averitec", "AVeriTeC-QA", `"label": "Supported"`, 0, 1 - 0.5/8},
		{"averitec", "AVeriTeC-QA", failure, 3, 0},
		{"scifact", "SciFact:abstract-label:P", `"label": "SUPPORT"`, 0, 1},
		{"scifact", "SciFact:abstract-label:P", `"label": "maybe", ` + verdict + ", " + noSide + "]", 3, 1},
		{"scifact", "SciFact:abstract-label:P", `"label": "SUPPORT", ` + verdict + ", " + noSide + ", " + noSide + "]", 3, 0},
	} {
		p := newRoleProject(t, map[string]string{"dev.jsonl": claims[c.format][0], "corpus.jsonl": claims[c.format][1]})
		p.runStandIn(c.status, fmt.Sprintf(`
task    = "verify"
metrics = [%q]
dataset = [{ name = "d", format = %q, language = "eng", dev = "dev.jsonl", corpus = "corpus.jsonl" }]
system  = [{ name = "mine", method = "command", command = COMMAND, evidence = "bm25-lucene", params = { reply = %q } }]
`, c.metric, c.format, c.reply))
		if cell, _ := p.labelled("mine"); cell.Metrics[c.metric].Value != c.want {
			t.Errorf("%s with the reply %s is %v, want %v", c.metric, c.reply, cell.Metrics[c.metric].Value, c.want)
		}
	}
}

func TestAProgramIsToldOfEvidenceThatWouldNotScoreAsMeant(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"scifact.jsonl":  `{"id": 1, "claim": "Tea wakes.", "evidence": {"8": [{"label": "SUPPORT", "sentences": [0]}]}}`,
		"averitec.jsonl": `{"claim": "Tea wakes.", "label": "Refuted", "questions": [{"question": "Tea", "answers": [{"answer": "wakes"}]}]}`,
		"corpus.jsonl":   `{"doc_id": 8, "abstract": ["Tea wakes."]}`,
	}
	const support, refuted = `"label": "SUPPORT", "documents": `, `"label": "Refuted", "questions": `
	for _, c := range []struct {
		format, reply string
		status        int
		message       string
	}{
		{"scifact", support + `[{"id": 8, "label": "SUPPORT", "sentences": [0], "score": 1}]`, 0, ""},
		{"scifact", support + `[{"id": 8, "label": "SUPPORT"}]`, 0, ""},
		{"scifact", `"label": "NOT_ENOUGH_INFO", "documents": null`, 0, ""},
		{"scifact", support + `[]`, 0, `the program gives no "documents"`},
		{"scifact", support + `[{"id": "8:0", "label": "SUPPORT"}]`, 0, "ids of sentences or passages"},
		{"scifact", support + `[{"id": 0, "label": "SUPPORT"}]`, 0, "an abstract that is not in its evidence"},
		{"scifact", support + `[{"id": 8, "label": "SUPPORT", "rationale": [0]}]`, 1, `entry 1 has "rationale" but no "sentences"`},
		{"scifact", support + `{"8": {"label": "SUPPORT"}}`, 1, `"documents" must be a list such as [{"id": 4983`},
		{"scifact", support + `[{"id": 8, "label": "SUPPORT", "sentences": ["0"]}]`, 1, `sentences" can't be a JSON string`},
		{"averitec", refuted + `[{"answer": "wakes", "url": null}]`, 0, ""},
		{"averitec", `"label": "Refuted", "evidence": [{"question": "Tea", "answer": "wakes"}]`, 0, `the program gives no "questions"`},
		{"averitec", refuted + `[{"question": "Tea", "answers": [{"answer": "wakes"}]}]`, 1, `has "answers" but no "answer"`},
		{"averitec", refuted + `[["Tea", "wakes"]]`, 1, `"questions" must be a list such as [{"question"`},
	} {
		stderr := newRoleProject(t, files).runStandIn(c.status, fmt.Sprintf(`
task    = "verify"
dataset = [{ name = "d", format = %q, language = "eng", dev = "%[1]s.jsonl", corpus = "corpus.jsonl" }]
system  = [{ name = "mine", method = "command", command = COMMAND, evidence = "bm25-lucene", params = { reply = %q } }]
`, c.format, c.reply))
		if !strings.Contains(stderr, c.message) || c.message == "" && strings.Contains(stderr, "the program") {
			t.Errorf("the reply %s should give %q, and gives:\n%s", c.reply, c.message, stderr)
		}
	}
}
