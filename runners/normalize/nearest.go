package normalize

import (
	"context"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

func nearestMethod() runners.Definition {
	return runners.Definition{
		Task:     datasets.Normalize,
		Name:     "nearest",
		Help:     "answers with the claim of the most similar training post, or the most typical claim of the k most similar",
		Keys:     neighbours.Keys(1),
		MaxCalls: neighbours.MaxCalls,
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			finder, err := neighbours.NewFinder(env, spec)
			return nearest{finder, spec.Int("k")}, err
		},
	}
}

type nearest struct {
	finder *neighbours.Finder
	k      int
}

func (m nearest) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	found, err := m.finder.Nearest(ctx, in, m.k)
	if err != nil {
		return nil, err
	}
	neighbours.Record(ctx, in, found)
	if len(found) == 0 {
		trace.Warn(ctx, "no training post was found, so the answer is empty")
	}
	return runners.One(answers.Prediction{Text: mostTypical(found)}), nil
}

// mostTypical returns the claim whose words overlap most with the other claims',
// by the sum of Dice coefficients; of several, that of the nearest post.
func mostTypical(found []neighbours.Neighbour) string {
	words := make([][]string, len(found))
	for i, n := range found {
		words[i] = wording.Set(strings.Fields(strings.ToLower(n.Gold.Text)))
	}
	claim, highest := "", -1.0
	for i, n := range found {
		overlap := 0.0
		for j := range found {
			if j != i {
				overlap += wording.Dice(words[i], words[j])
			}
		}
		if overlap > highest {
			claim, highest = n.Gold.Text, overlap
		}
	}
	return claim
}
