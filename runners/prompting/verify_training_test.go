package prompting_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
)

// exportOf returns what "train export" writes for a system of the task verify, and what it says.
func exportOf(t *testing.T, system string) (examples, said string) {
	t.Helper()
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("c.toml", "task = 'verify'\n[[dataset]]\nname = 'd'\nlanguage = 'eng'\n"+tollDataset+`
[models.base]
provider = "openai"
model    = "m"
base_url = "http://127.0.0.1:1/v1"
[models.tuned]
from  = "base"
train = {}
[[system]]
`+system)
	for name, content := range tollFiles() {
		write(name, content)
	}
	var output strings.Builder
	out := filepath.Join(dir, "out")
	args := []string{"train", "export", filepath.Join(dir, "c.toml"), "--out", out, "--cache", filepath.Join(dir, "cache")}
	cli.Main(t.Context(), args, components.Builtins(), &output, &output)
	written, _ := filepath.Glob(filepath.Join(out, "*train*.jsonl"))
	for _, file := range written {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		examples += string(content)
	}
	return strings.ReplaceAll(examples, `\"`, `"`), output.String()
}

const tollDataset = "format = 'table'\ntrain = 'train.csv'\ndev = 'dev.csv'\n"

func tollFiles() map[string]string {
	const header = "claim,evidence,label\n"
	return map[string]string{
		"train.csv": header + "The toll rose,Councils meet on Mondays. The toll rose again.,True\nFerries are free,Ferries cost money.,False\n",
		"dev.csv":   header + "Tolls fell,Tolls rose.,False\nFerries run,Ferries run daily.,True\n",
		"dev.json":  `[{"query_id": 0, "claim": "Tolls fell", "doc_id": ["a"], "scores": [1], "docs": ["Tolls rose."]}]`,
		"tr.json":   `[{"query_id": 0, "claim": "The toll rose", "doc_id": ["b"], "scores": [1], "docs": ["Tolls are up."]}]`,
	}
}

func TestAVerifierLearnsFromRetrievedEvidenceAndNotFromARowsOwn(t *testing.T) {
	for _, method := range []string{"direct", "two-step"} {
		system := "method = '" + method + "'\nmodel = 'tuned'\nevidence = 'bm25'\npassage_words = 5\nevidence_k = 1\n"
		examples, said := exportOf(t, system)
		if !strings.Contains(examples, `"evidence": ["The toll rose again."]`) || strings.Contains(examples, "Councils") {
			t.Errorf("%s does not learn from the best passage alone:\n%s\n%s", method, examples, said)
		}
	}
}

func TestAVerifierDoesNotLearnFromTheRunFileOfAnotherSplit(t *testing.T) {
	const system = "method = 'direct'\nmodel = 'tuned'\n[system.evidence]\nmethod = 'run-file'\nformat = 'top-k'\npath = 'dev.json'\n"
	examples, said := exportOf(t, system)
	if examples != "" || !strings.Contains(said, "train_path") {
		t.Errorf("got the examples %q, and %q", examples, said)
	}
	examples, said = exportOf(t, system+"train_path = 'tr.json'\n")
	if !strings.Contains(examples, `"evidence": ["Tolls are up."]`) {
		t.Errorf("got the examples %q, and %q", examples, said)
	}
}

func TestAnEncoderLearnsFromRetrievedEvidence(t *testing.T) {
	const system = "method = 'encoder'\nmodel = 'pairs'\nevidence = 'bm25'\npassage_words = 5\nevidence_k = 1\n" +
		"[models.bert]\nprovider = 'local'\nmodel = 'org/bert'\n[models.pairs]\nfrom = 'bert'\ntrain = {}\n"
	examples, said := exportOf(t, system)
	if !strings.Contains(examples, `"The toll rose again."`) || strings.Contains(examples, "Councils") {
		t.Errorf("got the examples %q, and %q", examples, said)
	}
}
