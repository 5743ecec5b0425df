package retrievers

import (
	"context"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// NewEnv returns an Env whose Retriever builds the method of defs that a
// spec's Type names.
func NewEnv(defs []Definition, graph *stages.Graph, hub *models.Hub) Env {
	env := Env{Stages: graph, Models: hub}
	env.Retriever = func(spec *settings.Spec) (Retriever, error) {
		names := make([]string, len(defs))
		for i, def := range defs {
			names[i] = def.Name
		}
		i := slices.Index(names, spec.Type)
		if i < 0 {
			return nil, fault.Input(suggest.Unknown("retriever", spec.Type, names))
		}
		retriever, err := defs[i].Build(env, spec)
		if err != nil {
			return nil, err
		}
		return capped{retriever, env, spec.Int("depth")}, nil
	}
	return env
}

// capped holds a retriever's searches to its depth, which is also the limit
// of a query that sets none. It keeps a query from finding itself.
type capped struct {
	Retriever
	env   Env
	depth int
}

func (c capped) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	wanted := query.Limit
	if wanted < 1 || wanted > c.depth {
		wanted = c.depth
	}
	query.Limit = min(wanted, math.MaxInt32) + 1 // one of the hits may be the query
	hits, missing := c.Retriever.Search(ctx, query)
	hits, err := withoutQuery(ctx, c.env, query, hits)
	return hits[:min(len(hits), wanted)], gravest(err, missing)
}
