package retrievers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

func randomDefinition() Definition {
	return Definition{
		Name: "random",
		Help: "draws documents by chance, whatever the query says: the floor that a retriever must beat",
		Keys: []settings.Key{{Name: "seed", Kind: settings.Int, Default: 1, Help: "seeds the draws"}},
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			return random{env.Stages, spec.Int("seed")}, nil
		},
	}
}

type random struct {
	stages *stages.Graph
	seed   int
}

// Search takes the first steps of a Fisher-Yates shuffle, so its cost follows
// the number of hits and not the size of the corpus.
func (r random) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	ids := slices.Sorted(slices.Values(query.Among))
	if query.Among == nil {
		var err error
		ids, err = r.ids(ctx, query.Corpus)
		if err != nil {
			return nil, err
		}
	}
	draws := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, r.seed, " ", query.ID, " ", query.Text))))
	hits := make([]answers.Hit, min(query.Limit, len(ids)))
	moved := make(map[int]string, len(hits))
	for i := range hits {
		j := i + draws.IntN(len(ids)-i)
		hits[i] = answers.Hit{ID: cmp.Or(moved[j], ids[j]), Score: float64(-i)}
		moved[j] = cmp.Or(moved[i], ids[i])
	}
	return hits, nil
}

func (r random) ids(ctx context.Context, corpus *datasets.Corpus) ([]string, error) {
	return stages.Get(ctx, r.stages, stages.NewKey("ids", corpus.Key), func(ctx context.Context) (ids []string, _ error) {
		for document, err := range corpus.Documents {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			ids = append(ids, strings.Clone(document.ID)) // not the row that it was cut from
		}
		slices.Sort(ids)
		return ids, nil
	})
}
