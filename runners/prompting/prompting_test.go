package prompting_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

const tunedConfig = `
task = "verify"
[[dataset]]
name     = "d"
format   = "table"
language = "eng"
train    = "train.csv"
dev      = "dev.csv"
[models.base]
provider = "openai"
model    = "m"
base_url = "http://127.0.0.1:1/v1"
[models.tuned]
from  = "base"
train = {}
[[system]]
method        = "mine"
model         = "tuned"
evidence      = "bm25"
passage_words = 5
evidence_k    = 1
`

func ownMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Verify, Name: "mine", Keys: prompting.Keys("{{.Text}}{{range .Evidence}} [{{.Text}}]{{end}}"),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			view := func(in datasets.Input, _ []datasets.Item) any { return in }
			return prompting.NewLabeller(env, spec, prompting.Question{Step: "verdict", View: view})
		},
	}
}

// export returns the files that "train export" writes for a method, and what it says.
func export(t *testing.T, method runners.Definition) (examples, said string) {
	t.Helper()
	dir := t.TempDir()
	const header = "claim,evidence,label\n"
	for name, content := range map[string]string{
		"c.toml":    tunedConfig,
		"train.csv": header + "The toll rose,Councils meet on Mondays. The toll rose again.,True\nFerries are free,Ferries cost money.,False\n",
		"dev.csv":   header + "Tolls fell,Tolls rose.,False\nFerries run,Ferries run daily.,True\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	registry := components.Builtins()
	registry.Methods = append(registry.Methods, method)
	var output strings.Builder
	out := filepath.Join(dir, "out")
	args := []string{"train", "export", filepath.Join(dir, "c.toml"), "--out", out, "--cache", filepath.Join(dir, "cache")}
	cli.Main(t.Context(), args, registry, &output, &output)
	files, _ := filepath.Glob(filepath.Join(out, "*.jsonl"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		examples += string(content)
	}
	return examples, output.String()
}

func TestAModelLearnsFromEvidenceThatIsFoundAsForAPrediction(t *testing.T) {
	examples, said := export(t, evidence.Reading(ownMethod()))
	if !strings.Contains(examples, `"The toll rose [The toll rose again.]"`) {
		t.Errorf("the best passage alone is not among the examples:\n%s\n%s", examples, said)
	}
}

func TestTheKeysOfEvidenceAloneAreRefused(t *testing.T) {
	method := ownMethod()
	method.Keys = slices.Concat(method.Keys, evidence.Keys())
	if examples, said := export(t, method); examples != "" || !strings.Contains(said, "evidence.Reading") {
		t.Errorf("got the examples %q, and %q", examples, said)
	}
}

func TestExamplesAreSizedByTheTrainingItems(t *testing.T) {
	post, claim := strings.Repeat("a long post ", 100), strings.Repeat("its claim ", 50)
	var items []datasets.Item
	for i := range 5 {
		items = append(items, datasets.Item{Input: datasets.Input{ID: fmt.Sprint(i), Text: post}, Gold: answers.Gold{Text: claim}})
	}
	env := runners.Env{TrainOn: func([]string) (*runners.Training, error) { return runners.NewTraining("train", items), nil }}
	table := map[string]any{"model": &settings.Spec{Name: "m"}, "prompting": "chosen", "per_class": 3}
	spec, err := settings.Decode("direct", prompting.Keys("{{.Post}}"), table, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := prompting.MaxCalls(env, spec, datasets.Input{Text: "short"})["m"].Tokens
	if shown := 3 * models.EstimateTokens(post+claim); got < shown || got > 2*shown {
		t.Errorf("a prompt is sized at %d tokens, and its examples have %d", got, shown)
	}
}
