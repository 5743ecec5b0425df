package justify

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/argument"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed direct.tmpl
var directPrompt string

//go:embed direct_text.tmpl
var directTextPrompt string

// directMethod is SAFE's structured summary, by a model that is prompted or fine-tuned.
func directMethod() runners.Definition {
	definition := style{
		name:  "direct",
		help:  "asks a model for the premises that support or attack the claim",
		keys:  append(prompting.KeysByReply(directPrompt, directTextPrompt), groundingKeys()...),
		build: newDirect,
		maxCalls: func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return prompting.MaxCalls(env, spec, in).Plus(groundingCalls(spec))
		},
	}.definition()
	definition.TrainsForTask = true
	return definition
}

type direct struct {
	prompter *prompting.Prompter
	grounder grounder
	inJSON   bool
}

func newDirect(env runners.Env, spec *settings.Spec) (summariser, error) {
	grounder, err := newGrounder(env, spec)
	if err != nil {
		return nil, err
	}
	m := &direct{grounder: grounder, inJSON: spec.Text("reply") == "json"}
	question := prompting.Question{
		Step: "summary", View: m.view, MustShow: evidencePart(m.view, noPassages), Answer: m.answer,
		Complete: func(ctx context.Context, item datasets.Item) (datasets.Item, error) {
			if _, err := argument.Parse(item.Gold.Text); err != nil {
				return item, fault.Inputf("the target of training row %q is no list of premises: %v. Write one premise a line, or %s",
					item.Input.ID, err, argument.None)
			}
			return env.AddEvidence(ctx, item)
		},
	}
	if m.inJSON {
		question.Schema = premisesSchema(grounder.most)
	}
	m.prompter, err = prompting.New(env, spec, question)
	return m.summarise, err
}

func (m *direct) summarise(ctx context.Context, in datasets.Input) (answers.Prediction, error) {
	reply, err := m.prompter.Ask(ctx, in)
	if err != nil {
		return answers.Prediction{}, err
	}
	read := readPremiseLines
	if m.inJSON {
		read = readPremises
	}
	written, err := read(reply)
	if err != nil {
		return answers.Prediction{}, err
	}
	for i, premise := range written {
		if models.IsPlaceholder(premise.Text) {
			return answers.Prediction{}, models.Failf(models.Unreadable, "premise %d has no text", i+1)
		}
	}
	return m.grounder.summary(ctx, written, in.Evidence)
}

// premisesSchema puts the relation last, so that a model judges what it has just written.
func premisesSchema(most int) json.RawMessage {
	premise := schema.Object(
		schema.Key("passage", schema.Integer()), schema.Key("text", schema.String()), schema.Key("relation", schema.Enum(argument.Relations())),
	)
	return schema.Object(schema.Key("premises", schema.Array(schema.Key("maxItems", most), schema.Key("items", premise))))
}

func readPremiseLines(reply models.Reply) ([]answers.Premise, error) {
	text, err := reply.Prose("premises", "summary")
	if err != nil {
		return nil, err
	}
	premises, err := argument.Parse(text)
	if err != nil {
		return nil, models.Failf(models.Unreadable, "the reply is no list of premises: %v", err)
	}
	return premises, nil
}

func readPremises(reply models.Reply) ([]answers.Premise, error) {
	var object struct {
		Premises *[]struct {
			Passage        any
			Text, Relation string
		}
	}
	if err := reply.JSON(&object); err != nil {
		return nil, err
	}
	if object.Premises == nil {
		return nil, models.Failf(models.Unreadable, `the reply's JSON has no list "premises"`)
	}
	premises := make([]answers.Premise, len(*object.Premises))
	for i, written := range *object.Premises {
		relation, known := argument.Relation(written.Relation)
		premises[i] = answers.Premise{Text: strings.Join(strings.Fields(written.Text), " "), Relation: relation}
		if written.Passage != nil {
			premises[i].Source = strings.Trim(fmt.Sprint(written.Passage), "[] ")
		}
		if !known {
			return nil, models.Failf(models.Unreadable, "the relation of premise %d is %q, and not one of: %s",
				i+1, written.Relation, strings.Join(argument.Relations(), ", "))
		}
	}
	return premises, nil
}

// answer writes a complete row's target as a reply. Each premise cites the
// passage that is closest to it, as the passages are cut and numbered here.
func (m *direct) answer(item datasets.Item) string {
	premises, _ := argument.Parse(item.Gold.Text)
	passages, written := item.Input.Evidence, []string{}
	for _, p := range premises[:min(m.grounder.most, len(premises))] {
		source, quoted := evidence.Quoted(p.Text, passages)
		if !quoted {
			source, _ = evidence.Closest(p.Text, passages)
		}
		number := 1 + slices.IndexFunc(passages, func(d datasets.Document) bool { return d.ID == source })
		line := argument.Text([]answers.Premise{p})
		if m.inJSON {
			line = fmt.Sprintf(`{"passage": %d, "text": %s, "relation": %q}`, number, schema.JSON(p.Text), p.Relation)
		} else if number > 0 {
			line += " [" + strconv.Itoa(number) + "]"
		}
		written = append(written, line)
	}
	switch {
	case m.inJSON:
		return `{"premises": [` + strings.Join(written, ", ") + `]}`
	case len(written) == 0:
		return argument.None
	}
	return strings.Join(written, "\n")
}

type directView struct {
	caseView
	Language string
	Most     int
	Examples []caseView
}

// A caseView is a claim with its evidence, and for an example the reply.
type caseView struct {
	Claim, Answer string
	Passages      []ask.Passage
	ask.Named
}

// viewCase puts each text on one line, so that none can pass for another passage.
func viewCase(in datasets.Input, answer string) caseView {
	return caseView{wording.OneLine(in.Text), answer, ask.Passages(in.Evidence), ask.FieldsOf(in.Fields)}
}

func (m *direct) view(in datasets.Input, examples []datasets.Item) any {
	v := directView{caseView: viewCase(in, ""), Language: in.LanguageName(), Most: m.grounder.most}
	for _, example := range examples {
		v.Examples = append(v.Examples, viewCase(example.Input, m.answer(example)))
	}
	return v
}

const noPassages = "never shows the evidence: add {{range .Passages}}…{{end}}"

// evidencePart makes a template show the input's evidence.
func evidencePart(view func(datasets.Input, []datasets.Item) any, complaint string) []ask.Part {
	with := func(text string) any {
		return view(datasets.Input{Text: "a claim", Evidence: []datasets.Document{{Text: text}}}, nil)
	}
	return []ask.Part{{One: with("one text"), Other: with("another text"), Complaint: complaint}}
}
