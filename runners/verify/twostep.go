package verify

import (
	"context"
	_ "embed"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

var (
	//go:embed extract.tmpl
	extractPrompt string

	//go:embed verdict.tmpl
	verdictPrompt string
)

// twoStepMethod follows Acosta, Morales and Gómez-Adorno (2025): extract
// sentences and label each, then aggregate the labels.
func twoStepMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Verify,
		Name: "two-step",
		Help: "has a model extract and label sentences of the evidence, and aggregates their labels",
		Keys: readerKeys(extractPrompt, append([]settings.Key{
			{Name: "sentences", Kind: settings.Int, Default: 3, Range: settings.Between(1, 100), Help: "the most sentences to extract"},
			{
				Name: "ungrounded", Kind: settings.Text, Default: "keep", Choices: []string{"keep", "ignore"},
				Help: "whether a sentence that is not in the evidence has a part in the verdict; it is flagged either way",
			},
		}, aggregationKeys()...)...),
		Build: newTwoStep,
	}
}

type twoStep struct {
	reader
	form             extraction
	extractor        *prompting.Prompter
	ignoreUngrounded bool
	noEvidence       string

	// One of these gives the verdict.
	rule    rule
	decider *prompting.Step
}

func newTwoStep(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	r, err := newReader(env, spec)
	if err != nil {
		return nil, err
	}
	m := &twoStep{reader: r, form: extraction{r.labels, spec.Int("sentences")}, ignoreUngrounded: spec.Text("ungrounded") == "ignore"}
	if m.noEvidence, err = noEvidenceLabel(spec, r.labels); err != nil {
		return nil, err
	}
	answer := func(item datasets.Item) string { return m.form.demonstrate(item, m.noEvidence) }
	view := func(in datasets.Input, examples []datasets.Item) any {
		v := r.view(in, examples, answer)
		v.Sentences = m.form.most
		return v
	}
	m.extractor, err = prompting.New(env, spec, prompting.Question{
		Step: "extract", Schema: m.form.schema(), View: view, Answer: answer, OfLabel: true, Complete: r.complete,
	})
	if err != nil {
		return nil, err
	}
	if spec.Text("aggregation") != byModel {
		m.rule, err = newRule(spec, r.labels, m.noEvidence)
		return m, err
	}

	sample := func(text string) verdictView { return m.verdictView(datasets.Input{}, []finding{{text, r.labels[0]}}) }
	source := spec.Source("verdict_prompt")
	if err := prompting.CheckShows(source, sample("one"), sample("another"), "the sentences", "{{json .Sentences}}"); err != nil {
		return nil, err
	}
	m.decider, err = m.extractor.Then("verdict", "verdict_prompt", labels.Schema(r.labels), sample("one"))
	return m, err
}

func (m *twoStep) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	found, err := m.finder.Find(ctx, in)
	if err != nil {
		return nil, err
	}
	in.Evidence = found.Documents
	findings, err := m.extract(ctx, in)
	if found.Missing != nil && !fault.EndsRun(err) {
		err = found.Missing // any reply was about stand-ins
	}
	if prompting.Awaited(err) && m.decider != nil {
		trace.Guess(ctx)
		_, _ = m.aggregate(ctx, in, slices.Repeat([]finding{{in.Text, m.noEvidence}}, m.form.most)) // only counted
	}
	if found.Missing != nil {
		return nil, err
	}
	if err != nil {
		return nil, runners.Keep(err, runners.One(answers.Prediction{Ranking: found.Ranking}))
	}
	premises, counted := m.ground(ctx, findings, in.Evidence)
	label, err := m.aggregate(ctx, in, counted)
	if err != nil {
		return nil, runners.Keep(err, runners.One(answers.Prediction{Ranking: found.Ranking, Premises: premises}))
	}
	return runners.One(answers.Prediction{Label: label, Ranking: found.Ranking, Premises: premises}), nil
}

func (m *twoStep) extract(ctx context.Context, in datasets.Input) ([]finding, error) {
	if len(in.Evidence) == 0 {
		return nil, nil // any sentence would be invented
	}
	reply, err := m.extractor.Ask(ctx, in)
	if err != nil {
		return nil, err
	}
	findings, err := m.form.read(reply)
	if len(findings) > m.form.most {
		trace.Warn(ctx, "the model gave more sentences than were asked for, and the rest were left out")
		findings = findings[:m.form.most]
	}
	return findings, err
}

// ground looks each finding up in the evidence, and returns those that count for the verdict too.
func (m *twoStep) ground(ctx context.Context, findings []finding, documents []datasets.Document) (premises []answers.Premise, counted []finding) {
	ungrounded := 0
	for _, f := range findings {
		source, ok := evidence.Quoted(f.Text, documents)
		premises = append(premises, answers.Premise{Text: f.Text, Relation: f.Label, Source: source, Ungrounded: !ok})
		if !ok {
			ungrounded++
			trace.Warn(ctx, "an extracted sentence is not in the evidence")
		}
		if ok || !m.ignoreUngrounded {
			counted = append(counted, f)
		}
	}
	trace.Count(ctx, "sentences", len(findings))
	trace.Count(ctx, "ungrounded", ungrounded)
	return premises, counted
}

func (m *twoStep) aggregate(ctx context.Context, in datasets.Input, findings []finding) (string, error) {
	switch {
	case len(findings) == 0:
		trace.Count(ctx, "no-evidence", 1)
		return m.noEvidence, nil
	case m.decider != nil:
		reply, err := m.decider.Ask(ctx, m.verdictView(in, findings))
		if err != nil {
			return "", err
		}
		return reply.Label(m.labels)
	}
	votes := make([]string, len(findings))
	for i, f := range findings {
		votes[i] = f.Label
	}
	return m.rule(votes), nil
}

type verdictView struct {
	Claim, Language string
	Labels          []string
	Meanings        map[string]string
	Sentences       []finding
}

func (m *twoStep) verdictView(in datasets.Input, findings []finding) verdictView {
	return verdictView{in.Text, languages.Name(in.Language), m.labels, glosses(m.labels), findings}
}
