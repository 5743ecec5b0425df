package normalize

import (
	"cmp"
	_ "embed"
	"errors"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed revise.tmpl
var revisePrompt string

func reflectMethod() runners.Definition {
	return runners.Definition{
		Task:     datasets.Normalize,
		Name:     "reflect",
		Help:     "drafts a claim (output ini), revises it until it is stable (ref), and has a judge choose among several such (sel)",
		Keys:     reflectKeys(),
		Build:    newReflection,
		Outputs:  reflectOutputs,
		MaxCalls: reflectCalls,
	}
}

func reflectKeys() []settings.Key {
	selecting := settings.When{Key: "select", Is: []string{"true"}}
	return slices.Concat(
		directKeys(),
		[]settings.Key{
			{Name: "max_rounds", Kind: settings.Int, Default: 10, Range: settings.Between(0, 100), Help: "the most revisions of one candidate"},
		},
		models.PromptKeys(settings.Key{
			Name: "revise_prompt", Kind: settings.Prompt, Default: revisePrompt, Help: "the template of a revision",
		}),
		[]settings.Key{
			{
				Name: "select", Kind: settings.Bool, Default: true,
				Help: "whether to make several candidates and choose; if not, there is no output sel",
			},
			{
				Name: "candidates", Kind: settings.Int, Default: 3, Range: settings.Between(1, 100), When: selecting,
				Help: "how many to draft, each with its own seed",
			},
			{
				Name: "temperatures", Kind: settings.Floats, Default: []float64{0.7}, Range: settings.Between(0, 2), When: selecting,
				Help: "those of the candidates after the first, which has the model's own; the last serves for the rest",
			},
			{Name: "judge", Kind: settings.Model, When: selecting, Help: "the model that chooses, if not the one that drafts"},
		},
		models.PromptKeys(settings.Key{
			Name: "select_prompt", Kind: settings.Prompt, Default: selectPrompt, When: selecting, Help: "the template of the choice",
		}),
	)
}

// newReflection checks the later steps before it opens the first, whose training items may cost calls to prepare.
func newReflection(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	s := styleOf(spec)
	revision, err := parseRevision(spec, s)
	if err != nil {
		return nil, err
	}
	selection, err := parseSelection(spec, s)
	if err != nil {
		return nil, err
	}

	first, err := newDirect(env, spec, s)
	if err != nil {
		return nil, err
	}
	drafter := first.prompter.Asker
	judgeModel := drafter.Model
	if spec.Has("judge") {
		judgeModel, err = env.ChatModel(spec.Spec("judge"), training.Objective{})
	}
	return &reflection{
		direct:    first,
		drafters:  draftersOf(drafter, spec),
		reviser:   atZeroTemperature(revision, drafter.Model),
		maxRounds: spec.Int("max_rounds"),
		selects:   spec.Bool("select"),
		judge:     judge{s, atZeroTemperature(selection, judgeModel)},
	}, err
}

// atZeroTemperature returns the asker that puts a parsed question to a model, without sampling.
func atZeroTemperature(question ask.Asker, model training.Handle) ask.Asker {
	question.Model, question.Temperature = model, new(0.0)
	return question
}

func parseRevision(spec *settings.Spec, s style) (ask.Asker, error) {
	sample, other := s.reviseView(datasets.Input{}, ""), s.reviseView(datasets.Input{}, "a draft")
	return ask.Parse(spec, ask.Question{
		Step: "revise", PromptKey: "revise_prompt", Schema: s.schema, Sample: sample,
		MustShow: []ask.Part{{One: sample, Other: other, Complaint: "never shows the draft: add {{.Claim}}"}},
	})
}

// parseSelection returns the zero value if the spec has no selection.
func parseSelection(spec *settings.Spec, s style) (ask.Asker, error) {
	if !spec.Bool("select") {
		return ask.Asker{}, nil
	}
	if len(spec.Floats("temperatures")) == 0 {
		return ask.Asker{}, errors.New(`key "temperatures": give one or more`)
	}
	one, other := s.selectView(datasets.Input{}, []string{"a", "b"}), s.selectView(datasets.Input{}, []string{"c", "d"})
	const complaint = "never shows the candidates: add {{range .Candidates}}{{.Number}}: {{.Claim}}{{end}}"
	return ask.Parse(spec, ask.Question{
		Step: "select", PromptKey: "select_prompt", Schema: s.choiceSchema(len(one.Candidates)), Sample: one,
		MustShow: []ask.Part{{One: one, Other: other, Complaint: complaint}},
	})
}

// draftersOf returns the asker of each candidate. The first asks as "direct" does, and so shares its reply.
func draftersOf(first ask.Asker, spec *settings.Spec) []ask.Asker {
	drafters := []ask.Asker{first}
	temperatures := spec.Floats("temperatures")
	for i := 1; i < spec.Int("candidates"); i++ {
		drafter := first
		drafter.Repeat = i
		drafter.Seed = new(spec.Spec("model").Int("seed") + i)
		drafter.Temperature = &temperatures[min(i, len(temperatures))-1]
		drafters = append(drafters, drafter)
	}
	return drafters
}

type reviseView struct {
	Post, Language, Guidelines, Claim string
	JSON                              bool
	ask.Named
}

func (s style) reviseView(in datasets.Input, claim string) reviseView {
	return reviseView{in.Text, in.LanguageName(), s.guidelines, claim, s.schema != nil, ask.FieldsOf(in.Fields)}
}

func reflectCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	model, candidates := spec.Spec("model"), max(1, spec.Int("candidates"))
	firstDraft := prompting.MaxCalls(env, spec, in)
	tokens := models.EstimateTokens(spec.Source("revise_prompt").Text + spec.Source("guidelines").Text + in.Text)
	return firstDraft.Plus(
		models.MaxChats(candidates-1, model, firstDraft[model.Name].Tokens),
		models.MaxChats(candidates*spec.Int("max_rounds"), model, tokens),
		models.MaxChats(min(1, candidates-1), cmp.Or(spec.Spec("judge"), model), tokens),
	)
}
