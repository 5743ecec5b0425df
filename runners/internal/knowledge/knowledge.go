// Package knowledge finds the entities of texts in a knowledge graph, and the
// part of the graph around them.
package knowledge

import (
	"slices"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A Graph is a set of triples whose entities have aliases. It is safe for concurrent use.
type Graph struct {
	Warnings []string // about its files

	entities, relations []string // their names
	triples             []triple
	out, in             adjacency
	aliases             []alias // sorted by hash, one for each
}

type triple struct{ head, relation, tail int32 }

// An adjacency lists each entity's triples, in the order of their file.
type adjacency struct{ starts, triples []int32 }

func newAdjacency(entities int, triples []triple, end func(triple) int32) adjacency {
	a := adjacency{make([]int32, entities+1), make([]int32, len(triples))}
	for _, t := range triples {
		a.starts[end(t)]++
	}
	for i := range entities {
		a.starts[i+1] += a.starts[i]
	}
	for i, t := range slices.Backward(triples) {
		a.starts[end(t)]--
		a.triples[a.starts[end(t)]] = int32(i)
	}
	return a
}

func (a adjacency) of(entity int32) []int32 { return a.triples[a.starts[entity]:a.starts[entity+1]] }

func (g *Graph) degree(entity int32) int { return len(g.out.of(entity)) + len(g.in.of(entity)) }

// Limits bound a neighbourhood.
type Limits struct {
	Entities   int // of each text
	Neighbours int // triples followed from each entity
	Hops       int
}

// Around returns the entities that two texts mention, every triple between two
// of them, and the triples within reach. Of an entity's triples, those that it
// heads come first, since a country is the tail of a million.
func (g *Graph) Around(first, second string, limits Limits) *endpoint.Graph {
	n := neighbourhood{Graph: g, places: map[int32]int{}, taken: map[triple]bool{}}
	for _, entity := range g.link(first, limits.Entities) {
		place := n.place(entity)
		n.part.Nodes[place].First = true
	}
	for _, entity := range g.link(second, limits.Entities) {
		place := n.place(entity)
		n.part.Nodes[place].Second = true
	}
	for _, entity := range n.order {
		for _, i := range g.out.of(entity) {
			if _, mentioned := n.places[g.triples[i].tail]; mentioned {
				n.take(g.triples[i])
			}
		}
	}
	expanded := 0
	for range limits.Hops {
		frontier := n.order[expanded:]
		expanded = len(n.order)
		for _, entity := range frontier {
			n.expand(entity, limits.Neighbours)
		}
	}
	return &n.part
}

// A neighbourhood is a part of a graph as it is gathered.
type neighbourhood struct {
	*Graph
	part   endpoint.Graph
	order  []int32 // the entity of each node
	places map[int32]int
	taken  map[triple]bool
}

func (n *neighbourhood) place(entity int32) int {
	place, known := n.places[entity]
	if !known {
		place = len(n.order)
		n.places[entity] = place
		n.order = append(n.order, entity)
		n.part.Nodes = append(n.part.Nodes, endpoint.Node{Name: n.entities[entity]})
	}
	return place
}

// take adds a triple, and reports whether it is new.
func (n *neighbourhood) take(t triple) bool {
	if n.taken[t] {
		return false
	}
	n.taken[t] = true
	n.part.Edges = append(n.part.Edges, endpoint.Edge{Head: n.place(t.head), Relation: n.relations[t.relation], Tail: n.place(t.tail)})
	return true
}

func (n *neighbourhood) expand(entity int32, room int) {
	for _, list := range [][]int32{n.out.of(entity), n.in.of(entity)} {
		for ; len(list) > 0 && room > 0; list = list[1:] {
			if n.take(n.triples[list[0]]) {
				room--
			}
		}
	}
}
