package cli_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// In these rows every value of a column that methods may not see holds the word SECRET.
const (
	spokenDev = `{"id": "a", "text": "dam broke", "label": "yes", "who": "Ann", "tags": ["x", "y"], "party": "SECRET1", "note": "SECRET2"}
{"id": "b", "text": "nice day", "label": "no", "who": "{{user}} Bob", "party": "SECRET3", "note": "SECRET4"}
`
	spokenTrain = `{"id": "t", "text": "dam held", "label": "no", "who": "Tim", "tags": ["z"], "party": "SECRET5", "note": "SECRET6"}
{"id": "u", "text": "nice view", "label": "yes", "who": "Una", "tags": [], "party": "SECRET7", "note": "SECRET8"}
`
	spokenDataset = `
baselines = false
[[dataset]]
name   = "d"
format = "table"
train  = "train.jsonl"
dev    = "dev.jsonl"
fields = ["who", "tags"]
slices = ["party"]
`
	scriptedModel = `
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
`
	spokenSystem = `
[[system]]
name   = "icl"
method = "fixed-icl"
k      = 1
model  = "m"
`
	spokenPrompt = `{{range .Examples}}{{.Fields.who}}: {{.Text}}; {{end}}{{.Fields.who}} [{{index .Fields "tags"}}]: {{.Text}}`
)

func newSpokenProject(t *testing.T, rest string) *project {
	p := newBareProject(t, `task = "classify"`+spokenDataset+scriptedModel+rest, scripted.Always(scripted.Reply{Text: `{"label": "yes"}`}))
	p.write("dev.jsonl", spokenDev)
	p.write("train.jsonl", spokenTrain)
	p.write("who.tmpl", spokenPrompt)
	return p
}

// wantAsked checks the last messages of all requests so far, in any order.
func (p *project) wantAsked(want ...string) {
	p.Helper()
	var got []string
	for _, request := range p.server.Requests() {
		got = append(got, request.Last())
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.Errorf("the model was asked %q, want %q", got, want)
	}
}

func (p *project) replaceIn(name, old, replacement string) {
	p.Helper()
	contains(p, p.read(name), old)
	p.write(name, strings.Replace(p.read(name), old, replacement, 1))
}

func TestOnlyAFieldThatAPromptShowsIsPaidForAgain(t *testing.T) {
	p := newSpokenProject(t, spokenSystem+`prompt = "who.tmpl"`)
	asked := []string{"Tim: dam held; Ann [x, y]: dam broke", "Una: nice view; {{user}} Bob []: nice day"}
	p.claimgrid(0, p.runArgs("out")...)
	p.wantAsked(asked...)

	p.replaceIn("dev.jsonl", "SECRET1", "green")
	cells, _ := p.cellsByLabel()
	p.wantAsked(asked...)
	if got := cells["icl"].ByField[1].Value; got != "green" {
		t.Errorf("the second slice is %q", got)
	}

	p.replaceIn("dev.jsonl", "Ann", "Amy")
	p.replaceIn("train.jsonl", "Una", "Uma")
	_, items := p.cellsByLabel()
	p.wantAsked(append(asked, "Tim: dam held; Amy [x, y]: dam broke", "Uma: nice view; {{user}} Bob []: nice day")...)
	if got := fmt.Sprint(items["icl"][0].Fields); got != "map[tags:x, y who:Amy]" {
		t.Errorf("the stored fields are %s", got)
	}
}

func TestEveryKindOfPromptIsGivenTheFields(t *testing.T) {
	const passages = "{{range .Passages}}{{.Number}} {{.Text}}{{end}}"
	rerank := func(method string) string {
		return "method = 'rerank'\nfirst = 'bm25'\nsecond = { model = 'm', prompt = 'p.tmpl', method = " + method + " }"
	}
	const own = "model = 'm'\nprompt = 'p.tmpl'\nmethod = "
	const reflecting = "model = 'm'\nmethod = 'reflect'\n"
	for _, c := range []struct{ task, step, system, prompt string }{
		{"normalize", "", own + "'direct'", "{{.Post}}"},
		{"normalize", "", reflecting + "revise_prompt = 'p.tmpl'", "{{.Post}} {{.Claim}}"},
		{"normalize", "", reflecting + "select_prompt = 'p.tmpl'", "{{.Post}}{{range .Candidates}}{{.Claim}}{{end}}"},
		{"normalize", "'flag'", "method = 'copy'", "{{.Post}} {{.Claim}}"},
		{"normalize", "'translate', to = 'eng'", "method = 'copy'", "{{.Text}}"},
		{"verify", "", own + "'two-step'", "{{.Claim}} {{.Evidence}}"},
		{"verify", "", "model = 'm'\nmethod = 'two-step'\naggregation = 'model'\nverdict_prompt = 'p.tmpl'", "{{.Claim}} {{.Sentences}}"},
		{"justify", "", own + "'cdae'", "{{.Claim}}" + passages},
		{"justify", "", "method = 'human'\nverify = 'prompted'\nverifier = 'm'\nverifier_prompt = 'p.tmpl'", "{{.Claim}} {{.Summary}}"},
		{"retrieve", "", rerank("'llm-listwise'"), "{{.Query}}" + passages},
		{"retrieve", "", rerank("'llm-pick', k = 1"), "{{.Query}}" + passages},
	} {
		config := fmt.Sprintf("task = %q\nbaselines = false\n", c.task) + scriptedModel + "[[system]]\n" + c.system + `
[[dataset]]
name     = "d"
format   = "table"
language = "deu"
dev      = "dev.csv"
corpus   = "docs.csv"
labels   = ["True", "False", "Conflicting"]
fields   = ["who"]
`
		if c.step != "" {
			config += fmt.Sprintf("prepare = [{ method = %s, model = 'm', prompt = 'p.tmpl' }]", c.step)
		}
		var calls atomic.Int32 // so that drafts differ
		p := newBareProject(t, config, func(scripted.Request) scripted.Reply {
			const reply = `{"normalized_claim": "claim %d", "sentences": [{"text": "The dam fell.", "label": "True"}]}`
			return scripted.Reply{Text: fmt.Sprintf(reply, calls.Add(1))}
		})
		p.write("dev.csv", "id,text,label,target,evidence,who\nq,dam broke,True,It did.,The dam fell.,Ann\n")
		p.write("docs.csv", "id,text\nd1,The dam fell.\nd2,A dam held.\n")
		p.write("p.tmpl", "Said by {{.Fields.who}}: "+c.prompt)
		var stderr strings.Builder
		cli.Main(t.Context(), p.runArgs("out"), nil, io.Discard, &stderr) // most of the replies are unreadable
		if !slices.ContainsFunc(p.server.Requests(), func(r scripted.Request) bool { return strings.HasPrefix(r.Last(), "Said by Ann: ") }) {
			t.Errorf("no prompt has the field in\n%s\n%s", config, &stderr)
		}
	}
}

func TestBuiltInPromptsShowNoField(t *testing.T) {
	p := newSpokenProject(t, spokenSystem)
	p.claimgrid(0, p.runArgs("out")...)
	for _, request := range p.server.Requests() {
		for _, value := range []string{"SECRET", "Ann", "Bob", "Tim", "Una"} {
			if strings.Contains(request.Raw, value) {
				t.Errorf("%s is in %s", value, request.Raw)
			}
		}
	}
	p.claimgrid(0, p.runArgs("out", "--set", "dataset.d.fields=[]", "--set", "dataset.d.slices=[]")...)
	if p.chats() != 2 {
		t.Errorf("%d calls were made for two items", p.chats())
	}
}

func TestAProgramGetsOnlyTheNamedFields(t *testing.T) {
	p := newRoleProject(t, map[string]string{"dev.jsonl": spokenDev, "train.jsonl": spokenTrain})
	config := `task = "classify"` + spokenDataset + "[[system]]\nmethod = 'command'\ncommand = COMMAND\n"
	p.runStandIn(0, config)
	contains(t, p.read("method.log"), `"fields":{"tags":["x","y"],"who":"Ann"}`, `"fields":{"tags":["z"],"who":"Tim"}`)
	if strings.Contains(p.read("method.log"), "SECRET") {
		t.Errorf("the program was given\n%s", p.read("method.log"))
	}

	p.replaceIn("dev.jsonl", "SECRET1", "green")
	p.runStandIn(0, config)
	p.replaceIn("dev.jsonl", "Ann", "Amy")
	p.runStandIn(0, config)
	if log := p.read("method.log"); p.starts("method") != 2 || strings.Count(log, "dam broke") != 2 || strings.Count(log, "nice day") != 1 {
		t.Errorf("only the changed item should be asked again:\n%s", log)
	}
}

func TestAPromptWithAnUnnamedFieldStopsBeforeAnyCall(t *testing.T) {
	p := newSpokenProject(t, spokenSystem+`prompt = "who.tmpl"`)
	for use, want := range map[string]string{
		`{{.Fields.note}}`:                           `add it to the dataset's key "fields"`,
		`{{.Fields.party}}`:                          `uses .Fields.party, which dataset "d" does not name`,
		`{{if false}}{{$.Fields.tag}}{{end}}`:        `did you mean "tags"?`,
		`{{index .Fields "first name"}}`:             `first name`,
		`{{range .Examples}}{{.Fields.note}}{{end}}`: `uses .Fields.note`,
		`{{with .Fields}}{{.who}}{{.note}}{{end}}`:   `no entry for key "note"`,
	} {
		p.write("who.tmpl", use+"{{.Text}}{{range .Examples}}{{.Text}}{{end}}")
		_, stderr := p.claimgrid(2, p.runArgs("out")...)
		contains(t, stderr, want)
	}
	p.wantAsked()
}

func TestExamplesFromADatasetWithoutTheField(t *testing.T) {
	p := newSpokenProject(t, spokenSystem+`prompt = "who.tmpl"
examples_from = ["other"]
[[dataset]]
name     = "other"
format   = "table"
train    = "other.csv"
evaluate = false
`)
	p.write("other.csv", "text,label\ndam held,no\nnice view,yes\n")
	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, "field_columns.who = []")
	p.write("grid.toml", p.read("grid.toml")+"fields = ['who', 'tags']\nfield_columns = { who = [], tags = [] }")
	p.claimgrid(0, p.runArgs("out")...)
	p.wantAsked(": dam held; Ann [x, y]: dam broke", ": nice view; {{user}} Bob []: nice day")
}

func TestOneSplitMayLackAField(t *testing.T) {
	p := newSpokenProject(t, spokenSystem+`prompt = "who.tmpl"`)
	p.write("train.jsonl", "text,label,speaker\ndam held,no,Tim\nnice view,yes,Una\n")
	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, `train.jsonl: unknown column "who"`)
	p.replaceIn("grid.toml", `"train.jsonl"`, `{ path = "train.jsonl", field_columns = { who = "speaker", tags = [] } }`)
	p.claimgrid(0, p.runArgs("out")...)
	p.wantAsked("Tim: dam held; Ann [x, y]: dam broke", "Una: nice view; {{user}} Bob []: nice day")
}

func TestFieldsAndSlicesOutlastStepsAndFolds(t *testing.T) {
	p := newSpokenProject(t, spokenSystem+`prompt = "who.tmpl"
[[dataset]]
name    = "clean"
from    = "d"
prepare = ["tidy"]
folds   = 2
`)
	p.write("dev.jsonl", strings.Replace(spokenDev, "nice day", "dam day None", 1))
	cells, _ := p.cellsByLabel("--only", "dataset=clean")
	p.wantAsked("{{user}} Bob: dam day; Ann [x, y]: dam broke", "Ann: dam broke; {{user}} Bob []: dam day")
	wantSlices(t, cells["icl"], "party SECRET1 1/1", "party SECRET3 0/1")
}

func TestDocumentsKeepTheirFields(t *testing.T) {
	const claim = "[[dataset]]\nname = 'd'\nformat = 'table'\ndev = 'dev.csv'\nfields = ['who']\n"
	const corpus, named = "corpus = 'docs.csv'\n", "document_fields = ['source']\n"
	const reader = "[[system]]\nmethod = 'direct'\nmodel = 'm'\nprompt = 'p.tmpl'\nevidence = 'bm25'\n"
	const ranker = "[[system]]\nmethod = 'rerank'\nfirst = 'bm25'\nsecond = { model = 'm', prompt = 'p.tmpl', method = "
	const passages = "{{range .Passages}} ({{.DocumentFields.source}}) {{.Text}}{{end}}"
	for name, c := range map[string]struct{ task, config, prompt, reply string }{
		"corpus":          {"verify", claim + corpus + named + reader, "{{.Claim}}" + passages, `{"label": "yes"}`},
		"passages":        {"verify", claim + corpus + named + reader + "passage_words = 50", "{{.Claim}}" + passages, `{"label": "yes"}`},
		"evidence_corpus": {"verify", claim + reader + "evidence_" + corpus + named, "{{.Claim}}" + passages, `{"label": "yes"}`},
		"justify":         {"justify", claim + corpus + named + reader, "{{.Claim}}" + passages, `{"premises": []}`},
		"pointwise": {
			"retrieve", claim + corpus + named + "dev_qrels = 'qrels'\n" + ranker + "'llm-pointwise' }",
			"{{.Query}} ({{.DocumentFields.source}}) {{.Passage}}", "1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := fmt.Sprintf("task = %q\nbaselines = false\n", c.task) + scriptedModel + c.config
			p := newBareProject(t, config, scripted.Always(scripted.Reply{Text: c.reply}))
			p.write("dev.csv", "id,text,label,target,who\nq,dam broke,yes,It did.,Ann\n")
			p.write("qrels", "q 0 d1 1\n")
			p.write("docs.csv", "id,text,source,note\nd1,The dam fell.,\"Daily\nNews\",SECRET\nd2,Cats sleep.,dam broke,SECRET\n")
			p.write("p.tmpl", "{{.Fields.who}}: "+c.prompt)
			p.claimgrid(0, p.runArgs("out")...)
			p.replaceIn("docs.csv", "Daily", "Weekly")
			p.claimgrid(0, p.runArgs("out")...)
			p.wantAsked("Ann: dam broke (Daily News) The dam fell.", "Ann: dam broke (Weekly News) The dam fell.")

			p.replaceIn("grid.toml", named, "")
			_, stderr := p.claimgrid(2, p.runArgs("out")...)
			contains(t, stderr, `"document_fields"`)
		})
	}
}
