package retrievers

import (
	"context"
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
		return capped{retriever, spec.Int("depth")}, nil
	}
	return env
}

// capped holds a retriever's searches to its depth, which is also the limit
// of a query that sets none.
type capped struct {
	Retriever
	depth int
}

func (c capped) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	if query.Limit < 1 || query.Limit > c.depth {
		query.Limit = c.depth
	}
	hits, err := c.Retriever.Search(ctx, query)
	return hits[:min(len(hits), query.Limit)], err
}
