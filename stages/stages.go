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
	"maps"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/internal/filelock"
	"github.com/claimgrid/claimgrid/trace"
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

// Kind returns the kind that the key was made with.
func (k Key) Kind() string {
	end := strings.LastIndexByte(string(k), '-')
	if end < 0 {
		return string(k)
	}
	return string(k[:end])
}

// A Graph holds the stages of one run.
type Graph struct {
	ctx    context.Context
	cancel context.CancelFunc
	dir    string
	locks  *filelock.File // on the Stored stages that are being built

	building sync.WaitGroup
	mu       sync.Mutex
	nodes    map[Key]*node
	closers  []io.Closer
	spare    *spareStages // nil before Settle
}

type node struct {
	done  chan struct{}
	value any
	err   error

	// These are set under the graph's lock.
	failed bool
	users  big.Int      // those who asked for it themselves; see Users
	inputs map[Key]bool // the stages that its building asked for
}

// NewGraph returns an empty graph that keeps Stored stages under dir.
// Stages are built under ctx and not under the context of whichever caller
// asks first, so no item's trace or cancellation reaches shared work.
func NewGraph(ctx context.Context, dir string) *Graph {
	ctx, cancel := context.WithCancel(ctx)
	return &Graph{ctx: ctx, cancel: cancel, dir: dir, locks: filelock.New(filepath.Clean(dir) + ".claims"), nodes: map[Key]*node{}}
}

// Settle bounds the graph's memory, for a process that goes on for good. The stages started so far
// stay, as do later ones that are Stored or an io.Closer. Of the others it keeps at most spare, and
// prefers those that were slow to build or were used lately. A stage that has failed is tried again.
func (g *Graph) Settle(spare int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.spare = &spareStages{most: spare, stages: map[Key]*spareStage{}}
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
		mayDrop := g.spare != nil && !stored
		g.building.Go(func() {
			defer close(n.done)
			defer Begin(g.ctx, fmt.Sprintf("the stage %q", key.Kind())).End()
			began := time.Now()
			n.value, n.err = build(trace.InStage(context.WithValue(g.ctx, askerKey{}, asker{stage: n}), string(key)))
			g.finish(key, n, mayDrop, time.Since(began))
		})
	} else if g.spare != nil {
		g.spare.use(key)
	}
	noteAsker(ctx, key, n)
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
func (g *Graph) finish(key Key, n *node, mayDrop bool, took time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	n.failed = n.err != nil
	closer, closes := n.value.(io.Closer)
	switch {
	case n.failed && g.spare != nil:
		delete(g.nodes, key)
	case !n.failed && closes:
		g.closers = append(g.closers, closer)
	case mayDrop:
		if dropped, ok := g.spare.add(key, took); ok {
			delete(g.nodes, dropped)
		}
	}
}

// Close stops the stages being built, then closes each value that is an
// io.Closer, before those that it was built from.
func (g *Graph) Close() error {
	g.cancel()
	g.building.Wait()
	g.locks.Close()
	var errs []error
	for _, closer := range slices.Backward(g.closers) {
		errs = append(errs, closer.Close())
	}
	g.closers = nil
	return errors.Join(errs...)
}
