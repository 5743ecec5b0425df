package relay

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/internal/rehearsal"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A Cache answers from a store and writes to it. It opens the store when first needed.
type Cache struct {
	dir     string
	offline bool
	notify  func(string)

	opening sync.Once
	store   *cache.Cache // nil if an offline run has none
	err     error

	claims keyClaims
	closed atomic.Bool
	broken atomic.Pointer[error] // the first write that failed

	missing sync.Mutex
	missed  map[[8]byte]struct{} // the starts of the keys that an offline run has lacked
}

// NewCache returns the cache in dir, which tells notify if it has to be salvaged. Offline, no reply is stored.
func NewCache(dir string, offline bool, notify func(string)) *Cache {
	return &Cache{dir: dir, offline: offline, notify: notify, claims: newKeyClaims(dir)}
}

func (c *Cache) open() {
	if !c.offline {
		c.store, c.err = cache.Open(c.dir, c.notify)
	} else if c.store, c.err = cache.OpenToRead(c.dir, c.notify); errors.Is(c.err, fs.ErrNotExist) {
		c.err = nil
	}
}

// Lookup answers the inputs that are stored and passes on the others.
//
// An input refused as too long is passed on too, unless the run is offline: that
// verdict cost nothing, and the server may have been given a larger window since.
func (c *Cache) Lookup(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		if c.closed.Load() {
			return nil, ErrClosed
		}
		if c.opening.Do(c.open); c.err != nil {
			return nil, c.err
		}
		if c.store == nil {
			return next(ctx, job)
		}
		keys := make([]cache.Key, len(job.Inputs))
		for i, input := range job.Inputs {
			keys[i] = input.Key
		}
		stored, err := c.store.Get(keys)
		if err != nil {
			return nil, err
		}
		results := make([]Result, len(keys))
		var misses []int
		for i, answer := range stored {
			if answer == nil || cache.Provisional(*answer) && !c.offline && !job.FixedWindow {
				misses = append(misses, i)
			} else {
				results[i] = Result{Answer: *answer, Origin: trace.Cache, Err: c.markIfCut(job, keys[i], *answer)}
			}
		}
		next.fill(ctx, job, misses, results)
		return results, nil
	}
}

// markIfCut marks a reply that was stored before its prompt was known to be cut, so that it can be pruned as failed.
func (c *Cache) markIfCut(job Job, key cache.Key, answer endpoint.Answer) error {
	if c.offline || answer.PromptCut || !job.ShowsCut(answer) {
		return nil
	}
	answer.PromptCut = true
	return c.store.Put([]cache.Entry{{Key: key, Model: job.Identity, Kind: job.Kind, Answer: answer}})
}

// Record commits a model's answers before it returns them. Once a write has
// failed it sends nothing more, since the replies would be lost.
func (c *Cache) Record(identity string) Wrapper {
	return func(next Sender) Sender {
		return func(ctx context.Context, job Job) ([]Result, error) {
			if err := c.broken.Load(); err != nil {
				return nil, *err
			}
			results, err := next(ctx, job)
			if err != nil {
				return nil, err
			}
			entries := make([]cache.Entry, len(results))
			for i, result := range results {
				entries[i] = cache.Entry{Key: job.Inputs[i].Key, Model: identity, Kind: job.Kind, Answer: result.Answer}
			}
			if err := c.store.Put(entries); err != nil {
				c.broken.CompareAndSwap(nil, &err)
				return nil, err
			}
			for i, entry := range entries {
				results[i].Answer = entry.Answer
			}
			return results, nil
		}
	}
}

// Miss stands in for the server in an offline run. It tells the first request
// for an input from the later ones, which would not be paid for.
func (c *Cache) Miss(_ context.Context, job Job) ([]Result, error) {
	results := failAll(job, ErrNotCached)
	c.missing.Lock()
	defer c.missing.Unlock()
	for i, input := range job.Inputs {
		results[i].Origin = trace.Missing
		if _, counted := c.missed[[8]byte(input.Key[:])]; counted {
			results[i].Origin = trace.Pending
		} else if c.missed != nil {
			c.missed[[8]byte(input.Key[:])] = struct{}{}
		}
	}
	return results, nil
}

// Withhold fails the calls of an item that is only rehearsed, as an offline run would.
func Withhold(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		if rehearsal.In(ctx) {
			return slices.Repeat([]Result{{Err: ErrNotCached, Origin: trace.Missing}}, len(job.Inputs)), nil
		}
		return next(ctx, job)
	}
}

// CountMisses makes Miss remember the inputs that it has seen. It precedes any call.
func (c *Cache) CountMisses() { c.missed = map[[8]byte]struct{}{} }

// Close closes the store. It also reports a write that failed, whose caller may have gone.
func (c *Cache) Close() error {
	c.closed.Store(true)
	if c.opening.Do(func() { c.err = ErrClosed }); c.store == nil {
		return nil
	}
	c.claims.close()
	err := c.store.Close()
	if broken := c.broken.Load(); broken != nil {
		return *broken
	}
	return err
}
