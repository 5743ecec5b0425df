package configs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

const inventedRumor = `{"id": "r1", "rumor": "The harbour bridge is closed", "label": "REFUTES",
"timeline": [["a", "1", "Parking fees rise in May"], ["a", "2", "The harbour bridge is open"], ["a", "3", "New buses arrive"]],
"evidence": [["a", "2", "The harbour bridge is open"]]}`

// runUCOM runs a config on one invented rumor, with a scripted server in place of the named models.
func runUCOM(t *testing.T, config string, modelNames ...string) []results.Cell {
	t.Helper()
	dir, server := t.TempDir(), scripted.New(t, scripted.Always(scripted.Reply{Text: `{"ranking": [2, 1, 3]}`}))
	data := filepath.Join(dir, "ct24-task5-rumors")
	if err := os.Mkdir(data, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(data, "English_dev.jsonl"), []byte(strings.ReplaceAll(inventedRumor, "\n", " ")), 0o600); err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(dir, "out")
	args := []string{"run", config, "--data", dir, "--cache", filepath.Join(dir, "cache"), "--out", out}
	for _, name := range modelNames {
		args = append(args, "--set", fmt.Sprintf(`models.%s={provider="openai", base_url=%q, model=%[1]q}`, name, server.URL))
	}
	var output strings.Builder
	if status := cli.Main(t.Context(), args, nil, new(strings.Builder), &output); status != 0 {
		t.Fatalf("%s: exit status %d\n%s", config, status, &output)
	}
	summary, err := results.ReadSummary(out)
	if err != nil {
		t.Fatal(err)
	}
	for _, figure := range summary.Published {
		if len(figure.Cells) != 1 && figure.Label != "KGAT" {
			t.Errorf("%s: no cell measures %+v", config, figure)
		}
	}
	return slices.DeleteFunc(summary.Cells, func(cell results.Cell) bool { return cell.Baseline })
}

func TestUCOMRetrieversRunAndShareTheirLexicalCells(t *testing.T) {
	all := runUCOM(t, "ucom-retrievers.toml",
		"openai-large", "openai-small", "google", "minilm", "gpt-4o", "gpt-4o-mini", "qwen", "llama", "deepseek")
	lexical := runUCOM(t, "ucom-retrievers-lexical.toml")
	if len(all) != 26 || len(lexical) != 15 {
		t.Fatalf("%d and %d cells, want the paper's 26 and 15", len(all), len(lexical))
	}
	for i, cell := range all {
		if i < len(lexical) && cell.ID != lexical[i].ID {
			t.Errorf("cell %d is %s in one config and %s in the other", i, cell.ID, lexical[i].ID)
		}
		if got := cell.Metrics["MAP"].Value; got != 1 {
			t.Errorf("%s has a MAP of %v, want 1", cell.ID, got)
		}
	}
}
