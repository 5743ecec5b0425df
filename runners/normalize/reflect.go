package normalize

import (
	"context"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/trace"
)

// reflection follows Sawiński, Węcel and Księżniak (2025): draft several
// candidates, revise each until it is stable, and choose the best.
type reflection struct {
	*direct
	drafters  []ask.Asker // one for each candidate
	reviser   ask.Asker
	maxRounds int
	judge     *judge // nil without selection
}

// A candidate is what came of one draft.
type candidate struct {
	draft   string // empty if the draft failed
	revised string // empty if the draft or a revision failed
	rounds  int
	stable  bool
}

func (m *reflection) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	prompt, err := m.prompter.Prompt(ctx, in)
	if err != nil {
		return nil, err
	}

	candidates := make([]candidate, len(m.drafters))
	errs := trace.Parallel(ctx, len(candidates), func(ctx context.Context, i int) error {
		// The outputs ini and ref are those of the first candidate, which the trace has first.
		err := m.draft(ctx, m.drafters[i], prompt, &candidates[i])
		trace.EndOutput(ctx, initial)
		if err == nil {
			err = m.revise(ctx, in, &candidates[i])
		}
		trace.EndOutput(ctx, revised)
		return err
	})
	if m.judge == nil {
		return m.outputs(ctx, candidates[0], ""), errs[0]
	}

	best, err := m.choose(ctx, in, candidates, models.Gravest(errs...))
	return m.outputs(ctx, candidates[0], best), models.Gravest(errs[0], err)
}

func (m *reflection) draft(ctx context.Context, drafter ask.Asker, prompt []models.Message, c *candidate) (err error) {
	c.draft, err = m.claimIn(drafter.Send(ctx, prompt))
	return err
}

// revise has the model revise a draft until a revision leaves it as it is.
func (m *reflection) revise(ctx context.Context, in datasets.Input, c *candidate) error {
	claim := c.draft
	for c.rounds < m.maxRounds {
		c.rounds++
		next, err := m.claimIn(m.reviser.Ask(ctx, m.reviseView(in, claim)))
		if err != nil {
			return err
		}
		if sameClaim(claim, next) {
			c.stable = true
			break
		}
		claim = next
	}
	c.revised = claim
	return nil
}

// choose returns the best of the revised candidates, given their gravest failure. A candidate
// whose reply was of no use drops out, but one that a rerun may yet bring fails the choice.
func (m *reflection) choose(ctx context.Context, in datasets.Input, candidates []candidate, failure error) (string, error) {
	if !models.StatusOf(failure).Final() {
		return "", failure
	}
	var claims []string
	for _, c := range candidates {
		countIf(ctx, "failed-candidates", c.revised == "")
		if c.revised != "" && !slices.ContainsFunc(claims, func(claim string) bool { return sameClaim(claim, c.revised) }) {
			claims = append(claims, c.revised)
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

// sameClaim ignores spacing.
func sameClaim(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
