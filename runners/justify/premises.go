package justify

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/argument"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

func premisesKey(most int) settings.Key {
	return settings.Key{
		Name: "premises", Kind: settings.Int, Default: most, Range: settings.Between(1, 100), Help: "the most premises in a summary",
	}
}

// structured returns the summary that premises make, and counts them.
func structured(ctx context.Context, premises []answers.Premise, showUngrounded bool) answers.Prediction {
	grounded := slices.DeleteFunc(slices.Clone(premises), func(p answers.Premise) bool { return p.Ungrounded })
	trace.Count(ctx, "premises", len(premises))
	trace.Count(ctx, "ungrounded premises", len(premises)-len(grounded))
	if len(grounded) < len(premises) {
		trace.Warn(ctx, "a premise is not grounded in the evidence")
	} else if len(premises) == 0 {
		trace.Warn(ctx, "no premise was found, so the summary is empty")
	}
	if showUngrounded {
		return answers.Prediction{Text: argument.Text(premises), Premises: premises}
	}
	return answers.Prediction{Text: argument.Text(grounded), Premises: premises}
}

func groundingKeys() []settings.Key {
	return []settings.Key{
		premisesKey(5),
		{
			Name: "grounding", Kind: settings.Text, Default: "words", Choices: []string{"quote", "words", "nli"},
			Help: "what grounds a premise that is no quotation: nothing, its words, or entailment",
		},
		{
			Name: "grounded_from", Kind: settings.Float, Default: 0.8, Range: &settings.Range{Max: 1, OpenMin: true},
			When: settings.When{Key: "grounding", Is: []string{"words", "nli"}},
			Help: "the share of its words that the source must hold, or the least probability of entailment",
		},
		{
			Name: "grounder", Kind: settings.Model, Required: true, When: settings.When{Key: "grounding", Is: []string{"nli"}},
			Help: "the NLI model that judges it",
		},
		{
			Name: "ungrounded", Kind: settings.Text, Default: "mark", Choices: []string{"mark", "omit"},
			Help: "whether the text, which the verifier reads, marks an ungrounded premise or omits it; the record flags it either way",
		},
	}
}

// A grounder checks the premises that a model wrote against the evidence.
type grounder struct {
	most int           // premises
	from float64       // 0 accepts only quotations
	nli  *models.Model // nil goes by words
	show bool          // ungrounded premises in the text
}

func newGrounder(env runners.Env, spec *settings.Spec) (g grounder, err error) {
	g.most, g.from, g.show = spec.Int("premises"), spec.Float("grounded_from"), spec.Text("ungrounded") == "mark"
	if spec.Has("grounder") {
		g.nli, err = env.Models.Model(spec.Spec("grounder"))
	}
	return g, err
}

// groundingCalls returns the most calls of a grounder, which are two for each premise.
func groundingCalls(spec *settings.Spec) models.MaxCalls {
	return models.MaxTexts(2*spec.Int("premises"), spec.Spec("grounder"), 3*sentenceTokens)
}

// summary takes premises whose Source is a passage's number, or is empty. It drops
// repeats and those beyond the limit, and points each to the passage that holds it.
func (g grounder) summary(ctx context.Context, written []answers.Premise, passages []datasets.Document) (answers.Prediction, error) {
	var premises []answers.Premise
	err := ask.Each(slices.Values(written), func(p answers.Premise) error {
		repeats := func(q answers.Premise) bool { return q.Relation == p.Relation && strings.EqualFold(q.Text, p.Text) }
		switch {
		case slices.ContainsFunc(premises, repeats):
			trace.Count(ctx, "repeated premises", 1)
		case len(premises) == g.most:
			trace.Count(ctx, "surplus premises", 1)
		default:
			premises = append(premises, p)
			return g.ground(ctx, &premises[len(premises)-1], passages)
		}
		return nil
	})
	if err != nil {
		return answers.Prediction{}, err
	}
	return structured(ctx, premises, g.show), nil
}

// ground sets a premise's Source to the id of the passage that holds it, and looks in
// the cited passage first. An ungrounded premise keeps pointing to the cited one.
func (g grounder) ground(ctx context.Context, p *answers.Premise, passages []datasets.Document) error {
	number, _ := strconv.Atoi(p.Source)
	cites := p.Source != ""
	p.Source = ""
	if 1 <= number && number <= len(passages) {
		p.Source = passages[number-1].ID
		passages = slices.Concat(passages[number-1:number], passages[:number-1], passages[number:])
	}
	source, grounded := evidence.Quoted(p.Text, passages)
	if !grounded && g.from > 0 {
		closest, score, err := g.support(ctx, p.Text, passages)
		if err != nil {
			return err
		}
		source, grounded = closest, score >= g.from
	}
	p.Ungrounded = !grounded
	if grounded && source != p.Source {
		p.Source = source
		if cites {
			trace.Count(ctx, "corrected sources", 1)
		}
	}
	return nil
}

// support returns the passage that best supports a statement in other words, and how well it does.
func (g grounder) support(ctx context.Context, statement string, passages []datasets.Document) (source string, score float64, err error) {
	if g.nli != nil {
		return g.entailment(ctx, statement, passages)
	}
	source, score = evidence.Closest(statement, passages)
	return source, score, nil
}

// entailment asks whether a statement follows from the sentence most like it,
// or from that passage's three sentences most like it. A whole article would
// not fit an NLI model.
func (g grounder) entailment(ctx context.Context, statement string, passages []datasets.Document) (source string, p float64, err error) {
	all := sentencesOf(passages)
	nearest := best(1, all, evidence.Likeness(statement, evidence.Texts(all)))[0]
	all = slices.DeleteFunc(all, func(sentence datasets.Document) bool { return sentence.ID != nearest.ID })
	around := strings.Join(best(3, evidence.Texts(all), evidence.Likeness(statement, evidence.Texts(all))), " ")
	pairs := []models.Pair{{First: nearest.Text, Second: statement}, {First: around, Second: statement}}
	entailments, err := g.nli.Entail(ctx, "ground", pairs)
	if err != nil {
		return "", 0, err
	}
	return nearest.ID, max(entailments[0].Entails, entailments[1].Entails), nil
}
