package relay

import (
	"cmp"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A Cache is the stored replies as one run uses them. It opens them when first needed.
type Cache struct {
	dir     string
	offline bool
	notify  func(string)

	opening sync.Once
	replies *cache.Cache // nil if an offline run has none
	err     error

	locks  *requestLocks
	closed atomic.Bool
	broken atomic.Pointer[error] // the first write that failed
}

// NewCache returns the cache in dir, which tells notify if it has to be salvaged. Offline, no reply is stored.
func NewCache(dir string, offline bool, notify func(string)) *Cache {
	return &Cache{dir: dir, offline: offline, notify: notify, locks: newRequestLocks(dir)}
}

func (c *Cache) open() {
	if !c.offline {
		c.replies, c.err = cache.Open(c.dir, c.notify)
		return
	}
	c.replies, c.err = cache.OpenToRead(c.dir, c.notify)
	if errors.Is(c.err, fs.ErrNotExist) {
		c.err = nil
	}
}

// Get returns the answer stored under each key, or nil where there is none.
func (c *Cache) Get(keys []cache.Key) ([]*endpoint.Answer, error) {
	if c.closed.Load() {
		return nil, ErrClosed
	}
	c.opening.Do(c.open)
	if c.replies == nil {
		return make([]*endpoint.Answer, len(keys)), c.err
	}
	return c.replies.Get(keys)
}

// Put stores entries, and does nothing offline. It follows a call to Get that has succeeded.
func (c *Cache) Put(entries ...cache.Entry) error {
	if c.offline || len(entries) == 0 {
		return nil
	}
	return c.replies.Put(entries)
}

// lookUp returns the stored result of each input, or notCached.
//
// An input that was refused as too long counts as not stored, unless the run is offline.
// That refusal cost nothing, and the server may have been given a larger window since.
func (c *Cache) lookUp(job Job) []Result {
	keys := make([]cache.Key, len(job.Inputs))
	for i, input := range job.Inputs {
		keys[i] = input.Key
	}
	stored, err := c.Get(keys)
	if err != nil {
		return failAll(job, err)
	}
	results := make([]Result, len(keys))
	for i, answer := range stored {
		results[i] = notCached
		if answer != nil && (!cache.Provisional(*answer) || c.offline || job.FixedWindow) {
			results[i] = Result{Answer: *answer, Origin: trace.Cache, Err: c.markIfCut(job, keys[i], *answer)}
		}
	}
	return results
}

// markIfCut marks a reply that was stored before its prompt was known to be cut, so that it can be pruned as failed.
func (c *Cache) markIfCut(job Job, key cache.Key, answer endpoint.Answer) error {
	if answer.PromptCut || !job.ShowsCut(answer) {
		return nil
	}
	answer.PromptCut = true
	return c.Put(cache.Entry{Key: key, Model: job.Identity, Kind: job.Kind, Answer: answer})
}

// store commits the results of a job. Where another process has stored an answer first, the result becomes that one.
func (c *Cache) store(job Job, identity string, results []Result) error {
	entries := make([]cache.Entry, len(results))
	for i, result := range results {
		entries[i] = cache.Entry{Key: job.Inputs[i].Key, Model: identity, Kind: job.Kind, Answer: result.Answer}
	}
	if err := c.Put(entries...); err != nil {
		c.broken.CompareAndSwap(nil, &err)
		return err
	}
	for i, entry := range entries {
		results[i].Answer = entry.Answer
	}
	return nil
}

// failedWrite returns the error of the first store that failed, or nil.
func (c *Cache) failedWrite() error {
	if err := c.broken.Load(); err != nil {
		return *err
	}
	return nil
}

// Close closes the cache. It also reports a write that failed, whose caller may have gone.
func (c *Cache) Close() error {
	c.closed.Store(true)
	c.opening.Do(func() { c.err = ErrClosed })
	if c.replies == nil {
		return nil
	}
	c.locks.close()
	return cmp.Or(c.failedWrite(), c.replies.Close())
}
