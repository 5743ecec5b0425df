package configs_test

import (
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/internal/tomltext"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
)

// TestEveryConfigThatPromptsAModel runs each such config twice on invented data,
// the second time with other gold for the items that it evaluates.
func TestEveryConfigThatPromptsAModel(t *testing.T) {
	paths, err := filepath.Glob("*.toml")
	if err != nil {
		t.Fatal(err)
	}
	plain, replaced := inventData(t, false), inventData(t, true)
	for _, path := range paths {
		if !regexp.MustCompile(`\b(model|verifier):`).MatchString(fmt.Sprint(scriptable(t, path, "")["system"])) {
			continue
		}
		t.Run(strings.TrimSuffix(path, ".toml"), func(t *testing.T) {
			t.Parallel()
			first, second := runScripted(t, path, plain), runScripted(t, path, replaced)
			if len(first.requests) == 0 || !slices.Equal(first.requests, second.requests) {
				t.Errorf("the %d requests changed with the gold, to %d", len(first.requests), len(second.requests))
			}
			if first.scored && first.gold == second.gold {
				t.Error("the gold was not replaced, so nothing was tested")
			}
			if i := slices.IndexFunc(second.requests, func(r string) bool { return strings.Contains(r, sentinel) }); i >= 0 {
				t.Errorf("a request holds the gold: %s", second.requests[i])
			}
		})
	}
}

// scriptable returns a config with the server at url in place of each model,
// tuned or not. What only the Python worker can do is left out: the systems that
// are no chat model's, and an encoder's verdict, for which a prompted one stands.
func scriptable(t *testing.T, path, url string) object {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	config, _, err := tomltext.Decode(string(text))
	if err != nil {
		t.Fatal(err)
	}
	delete(config, "published")
	delete(config, "report")
	for _, dataset := range config["dataset"].([]any) {
		dataset := dataset.(object)
		delete(dataset, "folds") // they are dealt by label, so other gold would put other items first
		if columns, _ := dataset["columns"].(object); columns["evidence"] == "justification" {
			columns["evidence"] = "article" // read as evidence, the justification is no gold
		}
	}
	tables, _ := config["models"].(object)
	for name := range tables {
		tables[name] = object{"provider": "openai", "base_url": url, "model": name}
	}
	checks, _ := config["checks"].(object)
	maps.DeleteFunc(checks, func(_ string, check any) bool { return check.(object)["method"] == "nli" })
	systems := slices.DeleteFunc(config["system"].([]any), func(system any) bool {
		return slices.Contains([]any{"encoder", "entity-logistic", "extractive", "joint", "vote"}, system.(object)["method"])
	})
	for _, system := range systems {
		if system := system.(object); system["method"] == "questions" {
			delete(system, "reply") // only a schema tells the script what form to answer in
		}
		if system := system.(object); system["verify"] == "encoder" {
			system["verify"] = "prompted"
			maps.DeleteFunc(system, func(key string, _ any) bool { return strings.HasPrefix(key, "graph") })
		}
	}
	config["system"], config["resamples"] = systems, 100
	return config
}

// An outcome is what two runs of a config are compared by.
type outcome struct {
	requests []string // sorted, without those that read gold by design
	gold     string
	scored   bool
}

func runScripted(t *testing.T, path, data string) outcome {
	t.Helper()
	server, dir := scripted.New(t, obedient), t.TempDir()
	text, err := toml.Marshal(scriptable(t, path, server.URL))
	if err != nil {
		t.Fatal(err)
	}
	load := func() *experiments.Experiment {
		e, err := experiments.Load(path, components.Builtins(), experiments.Options{Text: string(text), Data: data, Limit: evaluated})
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	cache, out := filepath.Join(dir, "cache"), filepath.Join(dir, "out")
	plan, err := load().Plan(t.Context(), cache)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := load().Run(t.Context(), experiments.RunOptions{Out: out, Cache: cache})
	if err != nil {
		t.Fatal(err)
	}

	var o outcome
	received, made := map[string]bool{}, 0
	for _, r := range server.Requests() {
		made += max(1, len(r.Texts))
		received[fmt.Sprint(r.Messages)] = true
		o.requests = append(o.requests, r.Texts...) // batches form as texts arrive
		if len(r.Messages) > 0 && !strings.Contains(r.Raw, "needs_media") {
			o.requests = append(o.requests, r.Raw)
		}
	}
	slices.Sort(o.requests)
	if total := plan.Total; made > total.ToMake || made < total.ToMake && !total.AtMost {
		t.Errorf("planned %+v, and made %d calls", total, made)
	}
	for _, cell := range summary.Cells {
		o.scored = o.scored || len(cell.Metrics) > 0
		for item, err := range results.Items[results.Item](out, cell.ID) {
			if err != nil {
				t.Fatal(err)
			}
			o.gold += fmt.Sprint(item.Gold)
			if fault := promptFault(cell, item, received); fault != "" {
				t.Fatalf("%s, item %s: %s\n%v", cell.ID, item.ID, fault, item.Steps)
			}
		}
	}
	return o
}

// promptFault says what an item's prompts lack, if anything.
func promptFault(cell results.Cell, item results.Item, received map[string]bool) string {
	if item.Status != string(models.OK) {
		return item.Error
	}
	sent := ""
	for _, step := range item.Steps {
		prompt := fmt.Sprint(step.Messages)
		if len(step.Messages) > 0 && !received[prompt] {
			return "the server never received the prompt of step " + step.Step
		} else if len(step.Messages) > 0 {
			sent += prompt
		}
	}
	if sent == "" {
		return ""
	}
	wanted := []string{item.Input}
	if _, prompted := cell.Params["prompting"]; prompted {
		wanted = append(wanted, languages.Name(cell.Language), item.Prediction.Label)
		for _, passage := range item.Evidence {
			if cell.Params["method"] != "cdae" { // which shows only some sentences
				wanted = append(wanted, passage.Text)
			}
		}
	}
	for _, example := range item.Examples {
		wanted = append(wanted, example.Text, example.Answer)
	}
	for _, text := range wanted {
		if !strings.Contains(sent, text) {
			return fmt.Sprintf("no prompt holds %q", text)
		}
	}
	switch mode := cell.Params["prompting"]; {
	case mode == "zero-shot" && strings.Contains(sent, "{assistant "):
		return "a zero-shot prompt has examples"
	case (mode == "chosen" || mode == "fixed-icl") && len(item.Examples) == 0 && cell.Params["exclude_duplicates"] != true:
		return "there are no examples"
	}
	return ""
}

// obedient answers in the form that is asked for. Its texts differ with the seed, and are stable otherwise.
func obedient(r scripted.Request) scripted.Reply {
	text := fmt.Sprintf("The council met on day %d.", crc32.ChecksumIEEE(fmt.Append(nil, r.Body["seed"]))%100)
	format, _ := r.Body["response_format"].(object)
	named, ok := format["json_schema"].(object)
	if !ok {
		return scripted.Reply{Text: text}
	}
	return scripted.Reply{Text: instance(named["schema"].(object), text, 1)}
}

// instance returns the nth simple value of a JSON Schema.
func instance(schema object, text string, n int) string {
	if choices, ok := schema["enum"].([]any); ok {
		return fmt.Sprintf("%#v", choices[0])
	}
	var parts []string
	switch schema["type"] {
	case "object":
		for name, property := range schema["properties"].(object) {
			parts = append(parts, fmt.Sprintf("%q: %s", name, instance(property.(object), text, n)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case "array":
		least, _ := schema["minItems"].(float64)
		for i := range max(1, int(least)) {
			parts = append(parts, instance(schema["items"].(object), text, i+1))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case "boolean":
		return "false"
	case "integer", "number":
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%q", text)
}
