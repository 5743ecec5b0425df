package normalize

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/owncalls"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed revise.tmpl
var revisePrompt string

// The outputs of "reflect".
const (
	initial  = "ini" // the first candidate as drafted
	revised  = "ref" // the same, after self-reflection
	selected = "sel" // the judge's choice among all revised candidates
)

const draftStep, reviseStep = "normalize", "revise"

// reflectMethod follows Sawiński, Węcel and Księżniak (2025): draft several
// candidates, revise each until it is stable, and choose.
func reflectMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Normalize,
		Name: "reflect",
		Help: "drafts a claim (output ini), revises it until it is stable (ref), and has a judge choose among several such (sel)",
		Keys: reflectKeys(),
		Outputs: func(spec *settings.Spec) []string {
			if spec.Bool("select") {
				return []string{initial, revised, selected}
			}
			return []string{initial, revised}
		},
		Build: newReflection,
	}
}

func reflectKeys() []settings.Key {
	selecting := settings.When{Key: "select", Is: []string{"true"}}
	return slices.Concat(
		directKeys(),
		[]settings.Key{
			{Name: "max_rounds", Kind: settings.Int, Default: 10, Range: settings.Between(0, 100), Help: "the most revisions of one candidate"},
		},
		models.PromptKeys(settings.Key{Name: "revise_prompt", Kind: settings.Prompt, Default: revisePrompt, Help: "the template of a revision"}),
		[]settings.Key{
			{Name: "select", Kind: settings.Bool, Default: true, Help: "whether to make several candidates and choose; if not, there is no output sel"},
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

type reflection struct {
	*direct
	reviser   *prompting.Step
	maxRounds int

	judge        *judge // nil without selection
	candidates   int
	seed         int
	temperatures []float64
}

type reviseView struct {
	Post, Language, Guidelines, Claim string
	JSON                              bool
}

func newReflection(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	first, err := newDirect(env, spec)
	if err != nil {
		return nil, err
	}
	m := &reflection{
		direct: first, maxRounds: spec.Int("max_rounds"),
		candidates: max(1, spec.Int("candidates")), seed: spec.Spec("model").Int("seed"), temperatures: spec.Floats("temperatures"),
	}
	source, sample := spec.Source("revise_prompt"), reviseView{JSON: m.schema != nil}
	if err := prompting.CheckShows(source, sample, reviseView{JSON: sample.JSON, Claim: "a draft"}, "the draft", "{{.Claim}}"); err != nil {
		return nil, err
	}
	if m.reviser, err = first.prompter.Then(reviseStep, "revise_prompt", m.schema, sample); err != nil {
		return nil, err
	}
	m.reviser.Temperature = new(0.0)
	if !spec.Bool("select") {
		return m, nil
	} else if len(m.temperatures) == 0 {
		return nil, errors.New(`key "temperatures": give one or more`)
	}
	m.judge, err = newJudge(env, spec, first)
	return m, err
}

// A candidate is one claim on its way. Either text is empty if it failed before that.
type candidate struct {
	draft, final string
	rounds       int
	stable       bool
}

func (m *reflection) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	posed, err := m.prompter.Pose(ctx, in)
	if err != nil {
		return nil, err
	}
	candidates := make([]candidate, m.candidates)
	errs := trace.Parallel(ctx, len(candidates), func(ctx context.Context, i int) error {
		return m.develop(ctx, in, m.varied(posed, i), &candidates[i], i == 0)
	})

	owncalls.Confine(ctx, initial, throughDraft)
	if m.judge != nil {
		owncalls.Confine(ctx, revised, throughRevisions)
	}

	first, outputs := candidates[0], runners.Outputs{}
	if first.draft != "" {
		outputs[initial] = answers.Prediction{Text: first.draft}
	}
	if first.final != "" {
		outputs[revised] = answers.Prediction{Text: first.final}
	}
	trace.Count(ctx, "rounds", first.rounds)
	countIf(ctx, "changed-by-ref", first.final != "" && !sameClaim(first.draft, first.final))
	countIf(ctx, "unstable", first.final != "" && !first.stable && m.maxRounds > 0)
	if m.judge == nil {
		return outputs, errs[0]
	}

	best, err := m.choose(ctx, in, candidates, errs)
	if err == nil {
		outputs[selected] = answers.Prediction{Text: best}
	}
	countIf(ctx, "changed-by-sel", err == nil && first.final != "" && !sameClaim(first.final, best))
	return outputs, gravest(errs[0], err)
}

// throughDraft returns an item's calls up to the first candidate's draft.
func throughDraft(calls []trace.Call) []trace.Call {
	if i := slices.IndexFunc(calls, func(call trace.Call) bool { return call.Step == draftStep }); i >= 0 {
		return calls[:i+1]
	}
	return calls
}

// throughRevisions adds that candidate's revisions, which the trace has next.
func throughRevisions(calls []trace.Call) []trace.Call {
	n := len(throughDraft(calls))
	for n < len(calls) && calls[n].Step == reviseStep {
		n++
	}
	return calls[:n]
}

// varied returns the question for candidate i. The first is asked as "direct"
// asks, and so shares its reply.
func (m *reflection) varied(posed prompting.Posed, i int) prompting.Posed {
	if i > 0 {
		posed.Repeat, posed.Seed, posed.Temperature = i, new(m.seed+i), &m.temperatures[min(i, len(m.temperatures))-1]
	}
	return posed
}

// develop drafts a candidate, and revises it until a revision leaves it as it is.
func (m *reflection) develop(ctx context.Context, in datasets.Input, posed prompting.Posed, c *candidate, first bool) error {
	claim, err := m.claimIn(posed.Ask(ctx))
	c.draft = claim
	if first {
		trace.EndOutput(ctx, initial)
		defer trace.EndOutput(ctx, revised)
	}
	for err == nil && !c.stable && c.rounds < m.maxRounds {
		var next string
		next, err = m.claimIn(m.revise(ctx, in, claim))
		c.rounds++
		if c.stable = err == nil && sameClaim(claim, next); !c.stable {
			claim = next
		}
	}
	if err == nil {
		c.final = claim
	} else if prompting.Awaited(err) {
		for range m.maxRounds - c.rounds {
			trace.Guess(ctx)
			_, _ = m.revise(ctx, in, standIn(in)) // only counted
		}
	}
	return err
}

func (m *reflection) revise(ctx context.Context, in datasets.Input, claim string) (models.Reply, error) {
	return m.reviser.Ask(ctx, reviseView{in.Text, languages.Name(in.Language), m.guidelines, claim, m.schema != nil})
}

// choose returns the best of the revised candidates. One whose reply was of no
// use drops out, but one that a rerun may yet bring fails the choice.
func (m *reflection) choose(ctx context.Context, in datasets.Input, candidates []candidate, errs []error) (string, error) {
	failure := gravest(errs...)
	if prompting.Awaited(failure) && len(candidates) > 1 {
		trace.Guess(ctx)
		_, _ = m.judge.choose(ctx, in, slices.Repeat([]string{standIn(in)}, len(candidates))) // only counted
	}
	if !models.Answered(failure) {
		return "", failure
	}
	var claims []string
	for _, c := range candidates {
		countIf(ctx, "failed-candidates", c.final == "")
		if c.final != "" && !slices.ContainsFunc(claims, func(claim string) bool { return sameClaim(claim, c.final) }) {
			claims = append(claims, c.final)
		}
	}
	switch len(claims) {
	case 0:
		return "", failure
	case 1:
		return claims[0], nil
	}
	return m.judge.choose(ctx, in, claims)
}

// gravest returns the error that an item should report of several: one that ends
// the run, else one that a rerun may mend, else the first.
func gravest(errs ...error) error {
	for _, grave := range []func(error) bool{fault.EndsRun, func(err error) bool { return !models.Answered(err) }} {
		if i := slices.IndexFunc(errs, grave); i >= 0 {
			return errs[i]
		}
	}
	return cmp.Or(errs...)
}

// sameClaim ignores spacing.
func sameClaim(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// standIn is about as long as a claim.
func standIn(in datasets.Input) string {
	runes := []rune(in.Text)
	return string(runes[:min(len(runes), 150)])
}

// countIf counts an event, and a zero otherwise, so that every cell has the count.
func countIf(ctx context.Context, name string, happened bool) {
	n := 0
	if happened {
		n = 1
	}
	trace.Count(ctx, name, n)
}
