// Package stages does shared work once.
//
// A stage is a value that is costly to make: a loaded split, an index, a
// matrix of embeddings. Its key is made of its settings and the keys of its
// inputs, so the keys form the run's graph. Nothing is built ahead of need: a
// stage is built when the first caller asks for it, and asks in turn for its
// inputs. Callers with the same key share the one value, which must be safe
// for concurrent use.
package stages

import (
	"container/list"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/internal/filelock"
)

// A Key identifies a stage by all that its value depends on.
type Key string

// NewKey makes the key of a stage of some kind, such as "index", from its
// settings and the keys of its inputs. Parts are compared as JSON.
func NewKey(kind string, parts ...any) Key {
	canonical, err := json.Marshal(parts)
	if err != nil {
		panic(fmt.Sprintf("stages: key of %s: %v", kind, err))
	}
	sum := sha256.Sum256(canonical)
	return Key(fmt.Sprintf("%s-%x", kind, sum[:16]))
}

// A Graph holds the stages of one run.
type Graph struct {
	ctx    context.Context
	cancel context.CancelFunc
	dir    string
	claims *filelock.File // on the Stored stages that are being built

	building sync.WaitGroup
	mu       sync.Mutex
	nodes    map[Key]*node
	closers  []io.Closer
	passing  *list.List // the keys that may be dropped, least recently asked for first; nil before Settle
	spare    int        // how many of them are kept
}

type node struct {
	done  chan struct{}
	value any
	err   error

	// Under the graph's lock:
	failed bool
	place  *list.Element // in the graph's passing, if it is there
}

// NewGraph returns an empty graph that keeps Stored stages under dir.
// Stages are built under ctx and not under the context of whichever caller
// asks first, so no item's trace or cancellation reaches shared work.
func NewGraph(ctx context.Context, dir string) *Graph {
	ctx, cancel := context.WithCancel(ctx)
	return &Graph{ctx: ctx, cancel: cancel, dir: dir, claims: filelock.New(filepath.Clean(dir) + ".claims"), nodes: map[Key]*node{}}
}

// Settle readies the graph for a process that goes on for good. The stages
// started so far stay. Of later ones it keeps the spare that were last asked
// for, beside those that are Stored or an io.Closer. It forgets every failure,
// earlier or later.
func (g *Graph) Settle(spare int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.spare = spare; g.passing == nil {
		g.passing = list.New()
	}
	maps.DeleteFunc(g.nodes, func(_ Key, n *node) bool { return n.failed })
}

// Get returns the stage's value, which the first call for a key builds.
// An error is shared like a value, so a stage that fails is tried once a run.
func Get[T any](ctx context.Context, g *Graph, key Key, build func(context.Context) (T, error)) (T, error) {
	return get(ctx, g, key, false, build)
}

func get[T any](ctx context.Context, g *Graph, key Key, stored bool, build func(context.Context) (T, error)) (T, error) {
	g.mu.Lock()
	n, started := g.nodes[key]
	if !started {
		n = &node{done: make(chan struct{})}
		g.nodes[key] = n
		late := g.passing != nil
		g.building.Go(func() {
			defer close(n.done)
			n.value, n.err = build(g.ctx)
			g.finish(key, n, late, stored)
		})
	} else if n.place != nil {
		g.passing.MoveToBack(n.place)
	}
	g.mu.Unlock()

	select {
	case <-n.done:
		value, _ := n.value.(T)
		return value, n.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// finish decides how long a stage that has just been built is kept.
func (g *Graph) finish(key Key, n *node, late, stored bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	n.failed = n.err != nil
	switch closer, closes := n.value.(io.Closer); {
	case n.failed && g.passing != nil:
		delete(g.nodes, key)
	case !n.failed && closes:
		g.closers = append(g.closers, closer)
	case late && !stored:
		n.place = g.passing.PushBack(key)
		for g.passing.Len() > max(g.spare, 0) {
			delete(g.nodes, g.passing.Remove(g.passing.Front()).(Key))
		}
	}
}

// Close stops the stages being built, then closes each value that is an
// io.Closer, before those that it was built from.
func (g *Graph) Close() error {
	g.cancel()
	g.building.Wait()
	g.claims.Close()
	var errs []error
	for _, closer := range slices.Backward(g.closers) {
		errs = append(errs, closer.Close())
	}
	g.closers = nil
	return errors.Join(errs...)
}
