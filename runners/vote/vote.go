// Package vote holds the method that combines the predictions of other systems.
package vote

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Builtins returns the method "vote" of each task.
func Builtins() []runners.Definition {
	var defs []runners.Definition
	for _, task := range []struct {
		name  datasets.Task
		ranks bool
		help  string
	}{
		{datasets.Retrieve, true, "fuses the rankings of other systems' cells by reciprocal rank"},
		{datasets.Normalize, false, "answers with the claim, of those of other systems' cells, that is most like the rest"},
		{datasets.Classify, false, "answers with the label that most cells of other systems give"},
		{datasets.Verify, true, "answers with the label that most cells of other systems give"},
		{datasets.Justify, true, "answers with the verdict that most cells of other systems give, and the most typical justification of it"},
	} {
		keys := []settings.Key{{
			Name: "of", Kind: settings.Systems, Required: true,
			Help: "the systems whose cells vote; a tie goes to the one named first",
		}}
		if task.ranks {
			keys = append(keys, settings.Key{
				Name: "depth", Kind: settings.Int, Range: settings.AtLeast(1), FromFormat: settings.FormatDepth,
				Help: "the most documents in the fused ranking; without it, the format's official limit, or else as many as the longest voter's",
			})
		}
		defs = append(defs, runners.Definition{Task: task.name, Name: "vote", Help: task.help, Build: build, Keys: keys})
	}
	return defs
}

// A voter is a method with a vote for each of its outputs.
type voter struct {
	method  runners.Method
	outputs []string
}

type poll struct {
	voters []voter
	depth  int // 0 for no limit
}

func build(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	p := poll{depth: spec.Int("depth")}
	votes := 0
	for _, member := range spec.Specs("of") {
		method, outputs, err := env.Method(member)
		if err != nil {
			return nil, fmt.Errorf("voter %q: %w", member.Name, err)
		}
		p.voters, votes = append(p.voters, voter{method, outputs}), votes+len(outputs)
	}
	if votes < 2 {
		return nil, errors.New(`key "of": a vote needs two cells or more`)
	}
	return p, nil
}

// Predict lets a voter whose reply was of no use abstain, though what it kept
// of its answer, such as a ranking, takes part. A voter whose reply has yet to
// come fails the item, since the outcome could still change.
func (p poll) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	outputs := make([]runners.Outputs, len(p.voters))
	errs := trace.Parallel(ctx, len(p.voters), func(ctx context.Context, i int) (err error) {
		outputs[i], err = p.voters[i].method.Predict(ctx, in)
		return err
	})
	var ballots []answers.Prediction
	var pending error
	anyWhole, rankingsIn := false, true
	for i, v := range p.voters {
		if fault.EndsRun(errs[i]) {
			return nil, errs[i]
		}
		waits := !models.Answered(errs[i])
		if waits {
			pending = cmp.Or(pending, errs[i])
		}
		for _, name := range v.outputs {
			ballot, whole := outputs[i][name]
			if whole {
				ballots, anyWhole = append(ballots, ballot), true
				continue
			}
			trace.Count(ctx, "abstentions", 1)
			part, kept := runners.Kept(errs[i])[name]
			if kept {
				ballots = append(ballots, part)
			} else if waits {
				rankingsIn = false
			}
		}
	}
	switch {
	case !rankingsIn, len(ballots) == 0:
		return nil, runners.Keep(cmp.Or(pending, cmp.Or(errs...)), nil) // and not one voter's own parts
	case pending != nil:
		return nil, runners.Keep(pending, runners.One(answers.Prediction{Ranking: fuse(ballots, p.depth)}))
	case !anyWhole:
		return nil, runners.Keep(cmp.Or(errs...), runners.One(count(ballots, p.depth)))
	}
	return runners.One(count(ballots, p.depth)), nil
}
