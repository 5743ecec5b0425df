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
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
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

	building sync.WaitGroup
	mu       sync.Mutex
	nodes    map[Key]*node
	closers  []io.Closer
}

type node struct {
	done  chan struct{}
	value any
	err   error
}

// NewGraph returns an empty graph that keeps Stored stages under dir.
// Stages are built under ctx and not under the context of whichever caller
// asks first, so no item's trace or cancellation reaches shared work.
func NewGraph(ctx context.Context, dir string) *Graph {
	ctx, cancel := context.WithCancel(ctx)
	return &Graph{ctx: ctx, cancel: cancel, dir: dir, nodes: map[Key]*node{}}
}

// Get returns the stage's value, which the first call for a key builds.
// An error is shared like a value, so a stage that fails is tried once a run.
func Get[T any](ctx context.Context, g *Graph, key Key, build func(context.Context) (T, error)) (T, error) {
	g.mu.Lock()
	n, started := g.nodes[key]
	if !started {
		n = &node{done: make(chan struct{})}
		g.nodes[key] = n
		g.building.Go(func() {
			defer close(n.done)
			n.value, n.err = build(g.ctx)
			if closer, ok := n.value.(io.Closer); ok && n.err == nil {
				g.mu.Lock()
				defer g.mu.Unlock()
				g.closers = append(g.closers, closer)
			}
		})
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

// Close stops the stages being built, then closes each value that is an
// io.Closer, before those that it was built from.
func (g *Graph) Close() error {
	g.cancel()
	g.building.Wait()
	var errs []error
	for _, closer := range slices.Backward(g.closers) {
		errs = append(errs, closer.Close())
	}
	g.closers = nil
	return errors.Join(errs...)
}
