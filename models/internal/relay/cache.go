package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/internal/filelock"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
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

	// There are several files of locks, because the system goes through all of a file's locks to take or release one.
	locks  [32]*filelock.File
	closed atomic.Bool
	broken atomic.Pointer[error] // the first write that failed

	missing sync.Mutex
	missed  map[[8]byte]struct{} // the starts of the keys that an offline run has lacked
}

// NewCache returns the cache in dir, which tells notify if it has to be salvaged. Offline, no reply is stored.
func NewCache(dir string, offline bool, notify func(string)) *Cache {
	c := &Cache{dir: dir, offline: offline, notify: notify}
	for i := range c.locks {
		c.locks[i] = filelock.New(filepath.Join(dir, "requests", fmt.Sprint(i, ".claims")))
	}
	return c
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

// get returns the answer stored under each key, or nil where there is none.
func (c *Cache) get(keys []cache.Key) ([]*endpoint.Answer, error) {
	if c.closed.Load() {
		return nil, ErrClosed
	}
	c.opening.Do(c.open)
	if c.replies == nil {
		return make([]*endpoint.Answer, len(keys)), c.err
	}
	return c.replies.Get(keys)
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
	stored, err := c.get(keys)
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
	if c.offline || answer.PromptCut || !job.ShowsCut(answer) {
		return nil
	}
	answer.PromptCut = true
	return c.replies.Put([]cache.Entry{{Key: key, Model: job.Identity, Kind: job.Kind, Answer: answer}})
}

// A FormerIdentity is the one that a model had while its base_url spelled out what is now a variable.
type FormerIdentity struct {
	Name    string
	Secrets []string // the values of the variables, which its replies may hold
}

// adopt is lookUp under a former identity. It clears the answers of secrets and,
// unless the run is offline, stores them under the job's own keys too.
func (c *Cache) adopt(job Job, former *FormerIdentity) []Result {
	renamed := job
	renamed.Identity = former.Name
	formerKey, keys := renamed.Keyer(), make([]cache.Key, len(job.Inputs))
	for i, input := range job.Inputs {
		keys[i] = formerKey(input.Text)
	}
	stored, err := c.get(keys)
	if err != nil {
		return failAll(job, err)
	}
	results := make([]Result, len(keys))
	var adopted []cache.Entry
	for i, found := range stored {
		if found == nil || cache.Provisional(*found) {
			results[i] = notCached
			continue
		}
		answer := *found
		answer.Text = secret.FromReply(answer.Text, former.Secrets...)
		answer.Reasoning = secret.FromReply(answer.Reasoning, former.Secrets...)
		answer.PromptCut = answer.PromptCut || job.ShowsCut(answer)
		results[i] = Result{Answer: answer, Origin: trace.Cache}
		adopted = append(adopted, cache.Entry{Key: job.Inputs[i].Key, Model: job.Identity, Kind: job.Kind, Answer: answer})
	}
	if len(adopted) > 0 && !c.offline {
		if err := c.replies.Put(adopted); err != nil {
			return failAll(job, err)
		}
	}
	return results
}

// store commits the results of a job. Where another process has stored an answer first, the result becomes that one.
func (c *Cache) store(job Job, identity string, results []Result) error {
	entries := make([]cache.Entry, len(results))
	for i, result := range results {
		entries[i] = cache.Entry{Key: job.Inputs[i].Key, Model: identity, Kind: job.Kind, Answer: result.Answer}
	}
	if err := c.replies.Put(entries); err != nil {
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

// errLocked marks the inputs that another process has locked.
var errLocked = errors.New("another process is sending the request")

// whileLocked calls send with the inputs that it has locked, until all have had their turn. So of the
// processes that share a cache, the first to ask for an input sends it, and the others wait for it to be stored.
// No lock is held during a wait for another, so processes cannot block each other for good.
func (c *Cache) whileLocked(ctx context.Context, job Job, send func(Job) []Result) []Result {
	file, name := c.lockOf(job.Inputs[0])
	if err := file.Wait(ctx, name); err != nil {
		return failAll(job, err)
	}
	results := failAll(job, ErrNotCached)
	for i, input := range job.Inputs[1:] {
		if file, name := c.lockOf(input); !file.Try(name) {
			results[1+i].Err = errLocked
		}
	}
	redo(job, results, ErrNotCached, func(locked Job) []Result {
		defer c.release(locked)
		if err := c.replies.Refresh(); err != nil {
			return failAll(locked, err)
		}
		return send(locked)
	})
	return redo(job, results, errLocked, func(rest Job) []Result { return c.whileLocked(ctx, rest, send) })
}

func (c *Cache) lockOf(input Input) (file *filelock.File, name string) {
	return c.locks[int(input.Key[0])%len(c.locks)], string(input.Key[:])
}

func (c *Cache) release(job Job) {
	for _, input := range job.Inputs {
		file, name := c.lockOf(input)
		file.Release(name)
	}
}

// RememberMisses has an offline run tell the first miss of an input from the later ones,
// which would not be paid for. It precedes any call.
func (c *Cache) RememberMisses() { c.missed = map[[8]byte]struct{}{} }

func (c *Cache) markRepeatedMisses(job Job, results []Result) {
	for i, input := range job.Inputs {
		if c.missed == nil || results[i].Origin != trace.Missing {
			continue
		}
		c.missing.Lock()
		if _, repeated := c.missed[[8]byte(input.Key[:])]; repeated {
			results[i].Origin = trace.Pending
		}
		c.missed[[8]byte(input.Key[:])] = struct{}{}
		c.missing.Unlock()
	}
}

// Pinned returns the name of the weights that was last stored under key, or "".
func (c *Cache) Pinned(key cache.Key) (string, error) {
	stored, err := c.get([]cache.Key{key})
	if err != nil || stored[0] == nil {
		return "", err
	}
	return stored[0].Text, nil
}

// Pin stores the name of some weights under key. It follows a call to Pinned, and does nothing offline.
func (c *Cache) Pin(key cache.Key, weights string) error {
	if c.offline {
		return nil
	}
	return c.replies.Put([]cache.Entry{{Key: key, Model: weights, Kind: endpoint.Pin, Answer: endpoint.Answer{Text: weights}}})
}

// Close closes the cache. It also reports a write that failed, whose caller may have gone.
func (c *Cache) Close() error {
	c.closed.Store(true)
	c.opening.Do(func() { c.err = ErrClosed })
	if c.replies == nil {
		return nil
	}
	for _, file := range c.locks {
		file.Close()
	}
	return cmp.Or(c.failedWrite(), c.replies.Close())
}
