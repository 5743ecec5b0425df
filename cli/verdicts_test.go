package cli_test

import (
	"fmt"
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
