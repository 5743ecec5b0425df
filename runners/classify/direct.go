package classify

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/runners/internal/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed direct.tmpl
var directPrompt string

const checkWorthiness = "Is the text worth a fact-checker's time? It is if it states a fact that could be verified " +
	"and whose truth matters to the public. Opinions, promises, questions, pleasantries and trivial facts are not."

func directMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Classify,
		Name: "direct",
		Help: "asks a model for the label, in one call",
		Keys: append(prompting.Keys(directPrompt), prompting.ReplyKey(), settings.Key{
			Name: "question", Kind: settings.Text,
			Help: "what the label answers; if not given and the labels are Yes and No, whether the text is worth checking",
		}),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			if len(env.Labels) == 0 {
				return nil, errNoLabels
			}
			m := &direct{labels: env.Labels, question: spec.Text("question")}
			if !spec.Has("question") && isYesOrNo(env.Labels) {
				m.question = checkWorthiness
			}
			if m.asked = (prompting.Question{Step: step, View: m.view}); spec.Text("reply") == "json" {
				m.asked.Schema = labels.Schema(env.Labels)
			}
			return prompting.NewLabeller(env, spec, m.asked)
		},
	}
}

func isYesOrNo(labels []string) bool {
	has := func(word string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, word) })
	}
	return len(labels) == 2 && has("yes") && has("no")
}

type direct struct {
	labels   []string
	question string
	asked    prompting.Question
}

type promptView struct {
	Text, Question, Language string
	Labels                   []string
	JSON                     bool
	Examples                 []exampleView
}

type exampleView struct{ Text, Label, Answer string }

func (m *direct) view(in datasets.Input, examples []datasets.Item) any {
	v := promptView{Text: in.Text, Question: m.question, Language: languages.Name(in.Language), Labels: m.labels, JSON: m.asked.Schema != nil}
	for _, example := range examples {
		v.Examples = append(v.Examples, exampleView{example.Input.Text, example.Gold.Label, m.asked.Label(example)})
	}
	return v
}
