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
	selects   bool
	judge     judge
}

// A candidate is what came of one draft.
type candidate struct {
	draft   string // empty if the draft failed
	revised string // empty if the draft or a revision failed
	rounds  int
	stable  bool
	failure error
}

func (m *reflection) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	prompt, err := m.prompter.Prompt(ctx, in)
	if err != nil {
		return nil, err
	}

	candidates := m.withEachDrafter(ctx, func(ctx context.Context, drafter ask.Asker) candidate {
		draft := m.draft(ctx, drafter, prompt)
		return m.revise(ctx, in, draft)
	})
	best, err := m.choose(ctx, in, candidates)
	return m.outputs(ctx, candidates, best, err)
}

// withEachDrafter makes all the candidates at once.
func (m *reflection) withEachDrafter(ctx context.Context, write func(context.Context, ask.Asker) candidate) []candidate {
	candidates := make([]candidate, len(m.drafters))
	trace.Parallel(ctx, len(candidates), func(ctx context.Context, i int) error {
		candidates[i] = write(ctx, m.drafters[i])
		return nil
	})
	return candidates
}

func (m *reflection) draft(ctx context.Context, drafter ask.Asker, prompt []models.Message) candidate {
	// ini and ref come from the first candidate. EndOutput marks which calls belong to each.
	defer trace.EndOutput(ctx, initial)
	claim, err := m.claimIn(drafter.Send(ctx, prompt))
	return candidate{draft: claim, failure: err}
}

// revise has the model revise a draft until a revision leaves it as it is.
func (m *reflection) revise(ctx context.Context, in datasets.Input, c candidate) candidate {
	defer trace.EndOutput(ctx, revised)
	if c.failure != nil {
		return c
	}
	claim := c.draft
	for c.rounds < m.maxRounds {
		c.rounds++
		next, err := m.claimIn(m.reviser.Ask(ctx, m.reviseView(in, claim)))
		if err != nil {
			c.failure = err
			return c
		}
		if sameClaim(claim, next) {
			c.stable = true
			break
		}
		claim = next
	}
	c.revised = claim
	return c
}

// choose returns the best of the revised candidates, or "" without selection. A candidate with an
// unusable reply is skipped. If one failed in a way that a rerun could fix, the choice fails too.
func (m *reflection) choose(ctx context.Context, in datasets.Input, candidates []candidate) (string, error) {
	var failure error
	for _, c := range candidates {
		failure = models.Gravest(failure, c.failure)
	}
	if !m.selects || !models.StatusOf(failure).Final() {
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
