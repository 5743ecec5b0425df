package verify

import (
	"cmp"
	"context"
	_ "embed"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

var (
	//go:embed questions.tmpl
	questionsPrompt string

	//go:embed questions_answer.tmpl
	answerPrompt string

	//go:embed questions_follow_up.tmpl
	followUpPrompt string

	//go:embed questions_verdict.tmpl
	questionsVerdictPrompt string
)

func questionsMethod() runners.Definition {
	prompt := func(name, text, help string) []settings.Key {
		return models.PromptKeys(settings.Key{Name: name, Kind: settings.Prompt, Default: text, Help: help})
	}
	return runners.Definition{
		Task: datasets.Verify,
		Name: "questions",
		Help: "has a model write questions about the claim, answer each from the evidence that is found for it, and give the verdict",
		Keys: slices.Concat(prompting.Keys(questionsPrompt), evidence.InquiryKeys(),
			[]settings.Key{
				{Name: "questions", Kind: settings.Int, Default: 3, Range: settings.Between(1, 100), Help: "the most questions in one round"},
				{
					Name: "follow_ups", Kind: settings.Int, Default: 2, Range: settings.Between(0, 100),
					Help: "the most rounds of follow-up questions; they end when the model has no new one",
				},
				{
					Name: "query", Kind: settings.Text, Default: "claim-and-question", Choices: []string{"claim-and-question", "question"},
					Help: "what is searched for to answer a question; the claim gives its subject to a question that lacks one",
				},
				{Name: "answer_model", Kind: settings.Model, Help: "the model that answers and follows up, if not model"},
				{
					Name: "verdict_model", Kind: settings.Model,
					Help: "the model that gives the verdict, if not the one that answers; it is fine-tuned on gold questions and answers",
				},
				prompting.ReplyKey(),
			},
			prompt("answer_prompt", answerPrompt, "the template that asks for the answer to one question"),
			prompt("follow_up_prompt", followUpPrompt, "the template that asks for follow-up questions"),
			prompt("verdict_prompt", questionsVerdictPrompt, "the template that asks for the verdict"),
		),
		Build:    newQuestioner,
		MaxCalls: questionerCalls,
		Evidence: evidence.Use,
	}
}

func newQuestioner(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	set, err := labelsOf(env)
	if err != nil {
		return nil, err
	}
	m := &questioner{
		form:      questionForm{set, spec, spec.Int("questions"), spec.Text("reply") == "json"},
		followUps: spec.Int("follow_ups"), withClaim: spec.Text("query") != "question",
		ofDocument: env.EvidenceForm == datasets.DocumentVerdicts,
	}
	m.inquirer, err = evidence.NewInquirer(env, spec)
	if err != nil {
		return nil, err
	}
	if err := m.parseLaterPrompts(spec); err != nil {
		return nil, err
	}
	m.writer, err = prompting.New(env, spec, prompting.Question{
		Step: "questions", Schema: m.form.questionsSchema(), View: m.form.viewExamples, Answer: m.form.demonstrate, OfLabel: true,
		Complete:        func(_ context.Context, item datasets.Item) (datasets.Item, error) { return item, nil }, // it needs no evidence
		CompleteExample: needGoldQuestions,
	})
	if err != nil {
		return nil, err
	}
	if !m.form.json { // each question that has its question mark is whole
		m.writer.Asker.OnCutOff, m.follower.OnCutOff = noteCutQuestions, noteCutQuestions
	}
	return m, m.openLaterModels(env, spec)
}

func needGoldQuestions(_ context.Context, item datasets.Item) (datasets.Item, error) {
	if len(item.Gold.Questions) == 0 {
		return item, datasets.BadInputf(`training row %q has no gold questions to show as an example: `+
			`take examples from a dataset that has them, or set prompting = "zero-shot"`, item.Input.ID)
	}
	return item, nil
}

func noteCutQuestions(ctx context.Context) {
	trace.Warn(ctx, "a list of questions reached max_tokens, and those that were whole were kept")
}

// parseLaterPrompts checks the templates that follow the first, so that one that could not work costs no call.
func (m *questioner) parseLaterPrompts(spec *settings.Spec) error {
	f, claim := m.form, datasets.Input{Text: "a claim"}
	asking := func(question, passage string) inquiryView {
		return f.viewQuestion(claim, question, []datasets.Document{{Text: passage}})
	}
	after := func(answer string) inquiryView { return f.view(claim, []exchange{{Question: "Why?", Answer: answer}}) }
	showsAnswers := []ask.Part{{One: after("one"), Other: after("another"), Complaint: "never shows the answers: add {{json .Questions}}"}}

	var errs [3]error
	m.answerer, errs[0] = ask.Parse(spec, ask.Question{
		PromptKey: "answer_prompt", Schema: f.answerSchema(), Sample: asking("Why?", "one"),
		MustShow: []ask.Part{
			{One: asking("Why?", "one"), Other: asking("When?", "one"), Complaint: "never shows the question: add {{.Question}}"},
			{One: asking("Why?", "one"), Other: asking("Why?", "another"), Complaint: "never shows the evidence: add {{json .Passages}}"},
		},
	})
	m.follower, errs[1] = ask.Parse(spec, ask.Question{
		PromptKey: "follow_up_prompt", Schema: f.questionsSchema(), Sample: after("one"), MustShow: showsAnswers,
	})
	m.decider, errs[2] = ask.Parse(spec, ask.Question{
		Step: "verdict", PromptKey: "verdict_prompt", Schema: f.ifJSON(prompting.LabelSchema(f.labels)), Sample: after("one"),
		MustShow: showsAnswers,
	})
	return cmp.Or(errs[:]...)
}

// openLaterModels gives each later step its own model, or else that of the step before.
func (m *questioner) openLaterModels(env runners.Env, spec *settings.Spec) (err error) {
	m.answerer.Model = m.writer.Asker.Model
	if spec.Has("answer_model") {
		m.answerer.Model, err = env.ChatModel(spec.Spec("answer_model"), training.Objective{})
	}
	m.follower.Model, m.decider.Model = m.answerer.Model, m.answerer.Model
	if err == nil && spec.Has("verdict_model") {
		m.decider.Model, err = env.ChatModel(spec.Spec("verdict_model"), training.Objective{
			Examples: func(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
				return trainingdata.Examples(ctx, items, m.verdictExample)
			},
		})
	}
	return err
}

// verdictExample returns the chat that teaches an item's label from its gold questions and answers, if it has those.
func (m *questioner) verdictExample(ctx context.Context, item datasets.Item) (*models.Example, error) {
	var exchanges []exchange
	for _, question := range item.Gold.Questions {
		for _, pair := range question.Pairs() {
			exchanges = append(exchanges, exchange{Question: pair.Question, Answer: pair.Answer})
		}
	}
	if exchanges == nil || item.Gold.Label == "" {
		return nil, nil
	}
	example, err := m.decider.Example(ctx, m.form.view(item.Input, exchanges), prompting.Question{Schema: m.decider.Schema}.Label(item))
	return &example, err
}

// exchangeTokens is taken for the size of a question with its answer.
const exchangeTokens = 80

func questionerCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	followUps := spec.Int("follow_ups")
	questions := (1 + followUps) * spec.Int("questions")
	answerer := cmp.Or(spec.Spec("answer_model"), spec.Spec("model"))
	tokens := func(promptKey string, shown int) int {
		return models.EstimateTokens(spec.Source(promptKey).Text) + models.EstimateTokens(in.Text) + shown
	}
	return prompting.MaxCallsWith(env, spec, in, nil, 0).Plus(
		evidence.InquiryCalls(env, spec, in, questions),
		models.MaxChats(questions, answerer, tokens("answer_prompt", evidence.Tokens(spec, in))),
		models.MaxChats(followUps, answerer, tokens("follow_up_prompt", questions*exchangeTokens/2)),
		models.MaxChats(1, cmp.Or(spec.Spec("verdict_model"), answerer), tokens("verdict_prompt", questions*exchangeTokens)),
	)
}
