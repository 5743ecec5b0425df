package cli_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

const bridgeConfig = `
task      = %q
baselines = false
resamples = 100

[[dataset]]
name     = "d"
format   = "table"
language = "eng"
dev      = "items.jsonl"
%s

[models.m]
provider = "openai"
base_url = %q
model    = "scripted"
retries  = 0

[[system]]
%s
`

const (
	bridgeClaim   = "The footbridge cost nine million."
	bridgeAsker   = "method = 'zero-shot'\nmodel = 'm'\n"
	bridgeVerdict = `labels = ["True", "False", "Conflicting"]`
)

// bridgeProject has n items, each of which names its number as "case 3". The
// keys of its dataset and of its first system may be followed by further tables.
func bridgeProject(t *testing.T, task, dataset, system string, n int, chat func(scripted.Request) scripted.Reply) *project {
	p := &project{T: t, dir: t.TempDir(), server: scripted.New(t, chat)}
	p.write("grid.toml", fmt.Sprintf(bridgeConfig, task, dataset, p.server.URL, system))
	label := "False"
	if first := regexp.MustCompile(`labels = \["(.*?)"`).FindStringSubmatch(dataset); first != nil {
		label = first[1]
	}
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"id": "i%d", "text": "The footbridge in case %[1]d cost nine million.", `+
			`"evidence": "The footbridge cost four million.", "label": %q, "target": %q}`+"\n", i, label, bridgeClaim)
	}
	p.write("items.jsonl", lines.String())
	return p
}

// recordsOf returns the items of the cell of a system in the folder "out", or of the last of its cells.
func (p *project) recordsOf(system string) (cell results.Cell, items []results.Item) {
	p.Helper()
	for _, c := range p.summary().Cells {
		if c.System == system {
			cell = c
		}
	}
	for item, err := range results.Items[results.Item](p.path("out"), cell.ID) {
		if err != nil {
			p.Fatal(err)
		}
		items = append(items, item)
	}
	return cell, items
}

func TestRepliesAreReadRightlyOrNotAtAll(t *testing.T) {
	const unreadable, bare = "", "reply = 'text'"
	for name, c := range map[string]struct {
		task, labels, keys string
		replies            [][2]string // with the answer in each
	}{
		"verdicts": {"verify", bridgeVerdict, "", [][2]string{
			{"```json\n{\"label\": \"True\"}\n```\nThere is no conflicting evidence.", "True"},
			{"{\"label\": \"False\"}\n\nThe true cost was four million.", "False"},
			{"This claim is false.", "False"},
			{"False, the figure is wrong.", "False"},
			{"The figure is wrong.\n\nVerdict: False", "False"},
			{"Based on the evidence, the claim is **False**.", "False"},
			{"<answer>False</answer>", "False"},
			{`\boxed{False}`, "False"},
			{`<|channel|>analysis<|message|>Might be true.<|end|><|start|>assistant<|channel|>final<|message|>{"label": "False"}`, "False"},
			{"{\"reason\": \"line one\nline two\", \"label\": \"False\"}", "False"},
			{"True. Actually no, the claim is not true.", unreadable},
			{"True.\n\nWait, the evidence gives four million, so the claim is incorrect.", unreadable},
			{"{\"label\": \"True\"}\nCorrection: {'label': 'False'}", unreadable},
			{"Format: {\"label\": \"True\"}\nMy answer: {“label”: “False”}", unreadable},
			{`{"label": "True", "verdict": "not true"}`, unreadable},
			{`{"label": "True", "final_answer": "False"}`, unreadable},
		}},
		"yes and no": {"classify", `labels = ["Yes", "No"]`, "", [][2]string{
			{"Yes, it states a figure.", "Yes"},
			{"Yes. There is no doubt about it.", "Yes"},
			{"{\"label\": \"Yes\"}\nNo further context is needed.", "Yes"},
			{"Yes or no", unreadable},
		}},
		"numbers": {"classify", `labels = ["-1", "0", "1"]`, bare, [][2]string{
			{"-1", "-1"}, {"Label: -1", "-1"}, {`{"label": "+1"}`, "1"}, {"0", "0"}, {`{"label": 1}`, "1"}, {"0.85", unreadable},
		}},
		"claims in JSON": {"normalize", "", "", [][2]string{
			{`{"normalized_claim": "` + bridgeClaim + `"} I left out the hashtags.`, bridgeClaim},
			{"You asked for {\"normalized_claim\": \"...\"}. Here it is:\n{\"normalized_claim\": \"He said \"nine\".\"}", unreadable},
			{"Draft: {\"normalized_claim\": \"A bridge exists.\"}\nFinal: {\"normalized_claim\": \"It cost\nnine million.\"}", unreadable},
			{"<reasoning>First try: {\"normalized_claim\": \"A bridge exists.\"} Too vague.</reasoning>\n" + bridgeClaim, unreadable},
		}},
		"bare claims": {"normalize", "", bare, [][2]string{
			{"<|channel|>analysis<|message|>We need one claim.<|end|><|start|>assistant<|channel|>final<|message|>" + bridgeClaim, bridgeClaim},
			{"<reasoning>A bridge and a sum.</reasoning>" + bridgeClaim, bridgeClaim},
			{"<think>A sum.</think><answer>" + bridgeClaim + "</answer>", bridgeClaim},
			{"Here is the claim: " + bridgeClaim, bridgeClaim},
			{"```\n" + bridgeClaim + "\n```", bridgeClaim},
			{`{"normalized_claim": "` + bridgeClaim + `"}`, bridgeClaim},
			{bridgeClaim + "<|im_end|>", bridgeClaim},
			{bridgeClaim + "\n\nNote: I removed the hashtags.", unreadable},
			{"nan", unreadable},
		}},
		"sentences": {"verify", bridgeVerdict, "method = 'two-step'\nmodel = 'm'", [][2]string{
			{`{"sentences": [{"text": "The footbridge cost four million.", "label": false}]} That decides it.`, "False"},
			{`Draft: {"sentences": []} Final: {"sentences": [{"text": "It cost "four".", "label": "True"}]}`, unreadable},
		}},
		"summaries": {"justify", "", "method = 'cdae'\nmodel = 'm'", [][2]string{
			{"Here is a short summary:\n\nIt cost four million.", "It cost four million."},
			{"<think>Nothing more.</think>", unreadable},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			system := c.keys
			if !strings.Contains(system, "method") {
				system = bridgeAsker + system
			}
			p := bridgeProject(t, c.task, c.labels, system, len(c.replies), func(r scripted.Request) scripted.Reply {
				i, _ := strconv.Atoi(regexp.MustCompile(`case (\d+)`).FindStringSubmatch(r.Last())[1])
				return scripted.Reply{Text: c.replies[i][0]}
			})
			p.claimgrid(3, p.runArgs("out")...)
			_, items := p.recordsOf(p.summary().Cells[0].System)
			for i, reply := range c.replies {
				item, status := items[i], "ok"
				if reply[1] == unreadable {
					status = "unreadable"
				}
				if item.Status != status || item.Prediction.Label+item.Prediction.Text != reply[1] {
					t.Errorf("%q: got %s, %+v (%s); want %q", reply[0], item.Status, item.Prediction, item.Error, reply[1])
				}
			}
		})
	}
}

func TestATranslationLosesOnlyWhatTheModelAdded(t *testing.T) {
	cases := [][3]string{ // the text, the reply, and the row that comes of it
		{"Die Brücke steht.", "Here is the English translation:\n\nThe bridge stands.", "The bridge stands."},
		{"Antwort: Sie steht.", "Answer: It stands.", "Answer: It stands."},
		{"Sie fiel.\n\nHinweis: Sie steht.", "It fell.\n\nNote: It stands.", "It fell.\n\nNote: It stands."},
		{"Die Fähre fährt.", "The ferry runs.\n\nNote: I kept it short.", ""},
	}
	p := bridgeProject(t, "normalize", `prepare = [{ method = "translate", model = "m", to = "eng", parts = ["text"] }]`, "method = 'copy'", 0,
		func(r scripted.Request) scripted.Reply {
			for _, c := range cases {
				if r.Last() == c[0] {
					return scripted.Reply{Text: c[1]}
				}
			}
			return scripted.Reply{}
		})
	p.write("grid.toml", strings.Replace(p.read("grid.toml"), `language = "eng"`, `language = "deu"`, 1))
	var lines []string
	for _, c := range cases {
		line, _ := json.Marshal(map[string]string{"text": c[0], "target": bridgeClaim})
		lines = append(lines, string(line))
	}
	p.write("items.jsonl", strings.Join(lines, "\n"))
	p.claimgrid(0, p.runArgs("out")...)
	_, items := p.recordsOf("copy")
	if len(items) != 3 {
		t.Fatalf("%d rows are left", len(items))
	}
	for i, item := range items {
		if item.Input != cases[i][2] {
			t.Errorf("%q became %q", cases[i][1], item.Input)
		}
	}
}

func TestOnlyAFormatSuppliesAQuestion(t *testing.T) {
	const question = "\nIs the text worth a fact-checker's time? It is if it states a fact that could be verified and whose truth " +
		"matters to the public. Opinions, promises, questions, pleasantries and trivial facts are not.\nThe labels are:\nYes\nNo\n"
	p := bridgeProject(t, "classify", `labels = ["Yes", "No"]`, bridgeAsker, 1, scripted.Always(scripted.Reply{Text: "Yes"}))
	p.claimgrid(0, p.runArgs("out")...)
	p.write("dev.tsv", "Sentence_id\tText\tclass_label\n1\tTolls rose.\tYes\n")
	p.write("grid.toml", strings.NewReplacer(`"table"`, `"ct23-checkworthy"`, "items.jsonl", "dev.tsv").Replace(p.read("grid.toml")))
	p.claimgrid(0, p.runArgs("official")...)
	requests := p.server.Requests()
	contains(t, requests[0].Messages[0].Content, "\nWhich label fits the text best?\n")
	contains(t, requests[1].Messages[0].Content, question)
}
