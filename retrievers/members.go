package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A member is one of the retrievers that another combines.
type member struct {
	Retriever
	depth int
}

// membersOf builds the retrievers of the key "of".
func membersOf(env Env, spec *settings.Spec) ([]member, error) {
	var members []member
	for _, of := range spec.Specs("of") {
		retriever, err := env.Retriever(of)
		if err != nil {
			return nil, err
		}
		members = append(members, member{retriever, of.Int("depth")})
	}
	return members, nil
}

// memberCalls returns the most calls of one search by each retriever of the key "of".
func memberCalls(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
	var calls models.MaxCalls
	for _, of := range spec.Specs("of") {
		calls = calls.Plus(env.SearchCalls(of, scope))
	}
	return calls
}

// searchEach returns each member's ranking. Members go to their own depth, so the best hits do not depend on how many are wanted.
func searchEach(ctx context.Context, members []member, query Query) ([][]answers.Hit, error) {
	rankings := make([][]answers.Hit, len(members))
	errs := trace.Parallel(ctx, len(members), func(ctx context.Context, i int) (err error) {
		whole := query
		whole.Limit = members[i].depth
		rankings[i], err = members[i].Search(ctx, whole)
		return err
	})
	return rankings, models.Gravest(errs...)
}

// weightsOf returns the key "weights", with one for each of n things.
func weightsOf(spec *settings.Spec, n int, things string) ([]float64, error) {
	weights := spec.Floats("weights")
	switch {
	case !spec.Has("weights"):
		return slices.Repeat([]float64{1}, n), nil
	case len(weights) != n:
		return nil, fault.Inputf(`key "weights": want one for each of the %d %s, not %d`, n, things, len(weights))
	case slices.Max(weights) == 0:
		return nil, fault.Inputf(`key "weights": at least one must be above 0`)
	}
	return weights, nil
}
