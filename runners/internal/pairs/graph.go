package pairs

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/runners/internal/knowledge"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// GraphKeys returns the keys of the graph branch. None has a default, so a cell
// without a graph lists none.
func GraphKeys() []settings.Key {
	return []settings.Key{
		{
			Name: "graph", Kind: settings.File,
			Help: "a knowledge graph for the encoder's graph-attention branch: lines of head, relation and tail ids, " +
				"parted by tabs",
		},
		{Name: "graph_aliases", Kind: settings.File, Help: "lines of an entity's id and its aliases, parted by tabs; needed with graph"},
		{Name: "graph_relations", Kind: settings.File, Help: "the same for relations; if unset, their ids are their names"},
		{
			Name: "graph_entities", Kind: settings.Int, Range: settings.Between(1, 100),
			Help: "the most entities taken from each text, the longest mentions first; 8 if unset",
		},
		{
			Name: "graph_neighbours", Kind: settings.Int, Range: settings.Between(1, 100),
			Help: "the most triples followed from each entity; 8 if unset",
		},
		{
			Name: "graph_hops", Kind: settings.Int, Range: settings.Between(1, 2),
			Help: "how far triples are followed from a mentioned entity; 1 if unset",
		},
		{
			Name: "graph_rate", Kind: settings.Float, Range: settings.Above(0),
			Help: "the peak learning rate of the graph branch; 0.001 if unset",
		},
	}
}

// A graph is a knowledge graph that is read when first needed. A nil one has no neighbourhoods.
type graph struct {
	load   func(context.Context) (*knowledge.Graph, error)
	limits knowledge.Limits
	rate   float64
}

func newGraph(shared *stages.Graph, spec *settings.Spec) (*graph, error) {
	if !spec.Has("graph") {
		for _, key := range GraphKeys() {
			if spec.Has(key.Name) {
				return nil, fmt.Errorf(`key %q has no use without "graph", the file of triples`, key.Name)
			}
		}
		return nil, nil
	}
	files := knowledge.Files{Triples: spec.Source("graph"), Aliases: spec.Source("graph_aliases"), Relations: spec.Source("graph_relations")}
	if !spec.Has("graph_aliases") || files.Aliases.SHA256 == files.Triples.SHA256 {
		return nil, errors.New(`key "graph" needs "graph_aliases": a second file, with the names by which texts mention each entity`)
	}
	key := stages.NewKey("knowledge", files.Triples.SHA256, files.Aliases.SHA256, files.Relations.SHA256)
	return &graph{
		load: func(ctx context.Context) (*knowledge.Graph, error) {
			return stages.Get(ctx, shared, key, func(ctx context.Context) (*knowledge.Graph, error) { return knowledge.Read(ctx, files) })
		},
		limits: knowledge.Limits{
			Entities:   cmp.Or(spec.Int("graph_entities"), 8),
			Neighbours: cmp.Or(spec.Int("graph_neighbours"), 8),
			Hops:       cmp.Or(spec.Int("graph_hops"), 1),
		},
		rate: cmp.Or(spec.Float("graph_rate"), 1e-3),
	}, nil
}

// around returns the part of the graph that is read with a claim and its summary.
func (g *graph) around(ctx context.Context, claim, summary string) (*endpoint.Graph, error) {
	if g == nil {
		return nil, nil
	}
	whole, err := g.load(ctx)
	if err != nil {
		return nil, err
	}
	for _, warning := range whole.Warnings {
		trace.Warn(ctx, warning)
	}
	return whole.Around(claim, summary, g.limits), nil
}

// record counts what the branch reads for an item.
func record(ctx context.Context, part *endpoint.Graph) {
	mentioned := 0
	for _, node := range part.Nodes {
		if node.First || node.Second {
			mentioned++
		}
	}
	trace.Count(ctx, "linked entities", mentioned)
	trace.Count(ctx, "triples", len(part.Edges))
	if mentioned == 0 {
		trace.Warn(ctx, "no entity of the knowledge graph was found in the claim or its summary, so the encoder alone gave the verdict")
	}
}
