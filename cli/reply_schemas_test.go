package cli_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// anyAnswer gives a readable reply to every built-in prompt. Its claim differs with the seed, so that there is one to choose.
func anyAnswer(r scripted.Request) scripted.Reply {
	if strings.Contains(r.Last(), `"statement":`) {
		return scripted.Reply{Text: `{"reasoning": "It adds no fact.", "supported": true}`}
	}
	return scripted.Reply{Text: fmt.Sprintf(`{"reasoning": "It is no opinion.", "normalized_claim": "Claim %v.", "label": "False", "best": 1,
		"sentences": [{"text": "The footbridge cost four million.", "label": "False"}], "ranking": [2, 1], "grade": 1,
		"premises": [{"passage": 1, "text": "The footbridge cost four million.", "relation": "attacks"}],
		"mismatch": false, "needs_media": false, "unsupported": false}`, r.Body["seed"])}
}

func TestAUsersPromptGetsNoBuiltInSchema(t *testing.T) {
	const corpus = "corpus = 'corpus.jsonl'\n" + bridgeVerdict
	ranked := func(method string) string {
		return bridgeAsker + "[system.evidence]\nmethod = '" + method + "'\nmodel = 'm'\n%s"
	}
	// Each config has a place for the keys, and each prompt is a copy of the built-in one.
	for _, c := range []struct{ file, key, task, dataset, system string }{
		{"normalize", "", "normalize", "", bridgeAsker + "%s"},
		{"normalize-reflect-revise", "revise_", "normalize", "", "method = 'reflect'\nmodel = 'm'\nselect = false\n%s"},
		{"normalize-reflect-select", "select_", "normalize", "", "method = 'reflect'\nmodel = 'm'\nmax_rounds = 0\n%s"},
		{"classify", "", "classify", bridgeVerdict, bridgeAsker + "%s"},
		{"verify", "", "verify", bridgeVerdict, bridgeAsker + "%s"},
		{"verify-two-step", "", "verify", bridgeVerdict, "method = 'two-step'\nmodel = 'm'\n%s"},
		{"verify-two-step-verdict", "verdict_", "verify", bridgeVerdict, "method = 'two-step'\nmodel = 'm'\naggregation = 'model'\n%s"},
		{"justify", "", "justify", bridgeVerdict, bridgeAsker + "%s"},
		{"justify-human-verifier", "verifier_", "justify", bridgeVerdict, "method = 'human'\nverify = 'prompted'\nverifier = 'm'\n%s"},
		{"llm-listwise", "", "verify", corpus, ranked("llm-listwise")},
		{"llm-pick", "", "verify", corpus, ranked("llm-pick")},
		{"llm-pointwise", "", "verify", corpus, ranked("llm-pointwise")},
		{"check-judge", "", "normalize", "", "method = 'copy'\n[checks.faithful]\nmethod = 'judge'\nmodel = 'm'\n%s"},
		{"prepare-flag", "", "normalize", "[[dataset.prepare]]\nmethod = 'flag'\nmodel = 'm'\n%s", "method = 'copy'"},
	} {
		t.Run(c.file, func(t *testing.T) {
			p := bridgeProject(t, c.task, c.dataset, c.system, 1, anyAnswer)
			p.write("corpus.jsonl", `{"id": "a", "text": "Tolls fell."}`+"\n"+`{"id": "b", "text": "It cost four million."}`)
			p.claimgrid(0, "init", p.path("mine"))
			config := p.read("grid.toml")
			run := func(keys string) []scripted.Request {
				before := len(p.server.Requests())
				p.write("grid.toml", fmt.Sprintf(config, keys))
				p.claimgrid(0, p.runArgs("out")...)
				return p.server.Requests()[before:]
			}
			hasSchema := func(r scripted.Request) bool { return r.Body["response_format"] != nil }
			lacksSchema := func(r scripted.Request) bool { return !hasSchema(r) }
			if sent := run(""); len(sent) == 0 || slices.ContainsFunc(sent, lacksSchema) {
				t.Errorf("with the built-in prompt: %v", sent)
			}
			prompt := c.key + "prompt = 'mine/prompts/" + c.file + ".tmpl'\n"
			if sent := run(prompt + c.key + "schema = 'built-in'"); len(sent) > 0 {
				t.Errorf("with the built-in schema, the cache did not answer %s", sent[0].Raw)
			}
			if sent := run(prompt); len(sent) == 0 || slices.ContainsFunc(sent, hasSchema) {
				t.Errorf("with a user's prompt: %v", sent)
			}
			if sent := run(prompt + c.key + `schema = '{"title": "mine"}'`); len(sent) == 0 || !strings.Contains(sent[0].Raw, `"mine"`) {
				t.Errorf("with a user's schema: %v", sent)
			}
		})
	}
}

func TestTheRecordShowsTheSchemaThatWasSent(t *testing.T) {
	const own = `{"type":"object","properties":{"reasoning":{"type":"string"},"normalized_claim":{"type":"string"}}}`
	p := bridgeProject(t, "normalize", "", "name = 'free'\nprompt = 'think.tmpl'\n"+bridgeAsker+
		"[[system]]\nname = 'held'\nprompt = 'think.tmpl'\nschema = '"+own+"'\n"+bridgeAsker+
		"[[system]]\nname = 'built-in'\n"+bridgeAsker+
		"[[system]]\nname = 'none'\nschema = 'none'\n"+bridgeAsker, 1,
		scripted.Always(scripted.Reply{Text: `{"reasoning": "A bridge and a sum.", "normalized_claim": "` + bridgeClaim + `"}`}))
	p.write("think.tmpl", `Reply as {"reasoning": "...", "normalized_claim": "..."}. {{.Post}}`)
	p.claimgrid(0, p.runArgs("out")...)
	for system, want := range map[string]string{
		"free": "null", "none": "null", "held": own,
		"built-in": `{"type":"object","properties":{"normalized_claim":{"type":"string"}},"required":["normalized_claim"],"additionalProperties":false}`,
	} {
		_, items := p.recordsOf(system)
		schema, _ := json.Marshal(items[0].Steps[0].Schema)
		if string(schema) != want || items[0].Prediction.Text != bridgeClaim {
			t.Errorf("%s: the schema is %s, and the claim %q", system, schema, items[0].Prediction.Text)
		}
	}

	// A repeated run reads the built-in prompt from a file, and must still send its schema.
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"), "--cache", p.path("cache"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("replayed"))
}

func TestAPatternPicksTheAnswer(t *testing.T) {
	replies := []string{"It might be true.\nUrteil => falsch", "Urteil => True\nUrteil => False", "False"}
	p := bridgeProject(t, "verify", `labels = ["Wahr", "Falsch", "True", "False"]`, bridgeAsker+"prompt = 'p.tmpl'\npattern = 'Urteil => (.+)'",
		len(replies), func(r scripted.Request) scripted.Reply {
			return scripted.Reply{Text: replies[r.Last()[len("The footbridge in case ")]-'0']}
		})
	p.write("p.tmpl", "{{.Claim}}")
	p.claimgrid(3, p.runArgs("out")...)
	_, items := p.recordsOf("zero-shot")
	for i, want := range []string{"ok Falsch", "unreadable the reply gives two answers", "unreadable the reply does not match the pattern"} {
		contains(t, items[i].Status+" "+items[i].Prediction.Label+items[i].Error, want)
	}
}

func TestABadSchemaOrPatternCostsNoCall(t *testing.T) {
	for keys, want := range map[string]string{
		`schema = "mine.json"`:                     `key "schema": want "built-in", "none" or the text of a JSON Schema`,
		`schema = '{"type": object}'`:              `key "schema": it is no JSON Schema`,
		`schema = '{"properties": {"claim": {}}}'`: `the answer is read from the property "normalized_claim"`,
		`pattern = "Claim: .*"`:                    `key "pattern": put the answer in one group`,
		`pattern = "Claim: (.*)"`:                  `key "pattern": the built-in prompt asks for JSON`,
		`pattern = "Claim: (.*"`:                   `key "pattern": error parsing regexp`,
	} {
		p := bridgeProject(t, "normalize", "", bridgeAsker+keys, 1, anyAnswer)
		_, stderr := p.claimgrid(2, p.runArgs("out")...)
		contains(t, stderr, want)
		if p.chats() > 0 {
			t.Errorf("%s: a call was made", keys)
		}
	}
}

func TestABuiltInPromptGetsNoSchemaThatWouldSpoilItsAnswer(t *testing.T) {
	for _, keys := range []string{
		"pattern = 'Claim: (.+)'\nschema = 'none'", "pattern = 'Claim: (.+)'\nreply = 'text'", "schema = 'built-in'\nreply = 'text'",
	} {
		p := bridgeProject(t, "normalize", "", bridgeAsker+keys, 1, scripted.Always(scripted.Reply{Text: "Claim: " + bridgeClaim}))
		p.claimgrid(0, p.runArgs("out")...)
		_, items := p.recordsOf("zero-shot")
		if items[0].Prediction.Text != bridgeClaim || len(items[0].Steps[0].Schema) > 0 {
			t.Errorf("%s: got %q, with the schema %s", keys, items[0].Prediction.Text, items[0].Steps[0].Schema)
		}
	}
}
