package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A commons is the shared form of a cache: a snapshot, which is an SQLite file
// that nobody changes, and a journal for each process that has written since.
// Now and then one process folds the journals into a new snapshot. No step
// relies on a lock.
type commons struct {
	dir    string // the cache's folder
	writer journalWriter

	mu       sync.RWMutex
	base     *snapshot
	journals []*journal
	known    map[string]*journal // by name
	index    map[shortKey]place  // of the entries that the snapshot lacks

	refreshing sync.Mutex
	began      time.Time // the last refresh that succeeded
	restUntil  time.Time
}

// A shortKey is the first half of a Key, which takes less memory and is still unique.
type shortKey [len(Key{}) / 2]byte

// A place is where an entry stands among the journals.
type place struct {
	span
	journal int32
}

// attempts is how often a reading is tried, since a fold may take its files away.
const attempts = 5

func newCommons(dir string) *commons {
	return &commons{dir: dir, writer: journalWriter{dir: filepath.Join(dir, sharedFolder)}}
}

func (c *commons) open() error {
	if _, err := readFormat(c.dir); err != nil {
		return err
	}
	return c.refresh()
}

// refresh catches up with the folder. Callers that wait together share one
// pass, and passes take at most a fifth of the time, to spare the file server.
func (c *commons) refresh() error {
	asked := time.Now()
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if c.began.After(asked) {
		return nil
	}
	time.Sleep(min(time.Until(c.restUntil), time.Second))
	began := time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.catchUp()
	for try := 1; err != nil && !fault.IsInput(err) && try < attempts; try++ {
		c.forget()
		err = c.catchUp()
	}
	if err == nil {
		c.began, c.restUntil = began, time.Now().Add(4*time.Since(began))
	}
	return failure("reading", c.dir, err)
}

func (c *commons) catchUp() error {
	found, err := list(c.dir)
	if err != nil {
		return err
	}
	if c.base == nil || c.base.generation != found.generation {
		c.forget()
		if c.base, err = openSnapshot(c.dir, found.generation); err != nil {
			return err
		}
		c.known, c.index = map[string]*journal{}, map[shortKey]place{}
	}
	for _, name := range found.journals {
		if err := c.follow(name); err != nil {
			return err
		}
	}
	return nil
}

// follow adds to the index what is new in a journal.
func (c *commons) follow(name string) error {
	j := c.known[name]
	if j == nil {
		j = c.base.journal(name)
		c.known[name], c.journals = j, append(c.journals, j)
	}
	number := -1
	return j.scan(func(entry Entry, _ time.Time, at span) (err error) {
		if number < 0 {
			number = slices.Index(c.journals, j)
		}
		if j.file == nil {
			if j.file, err = os.Open(j.path); err != nil {
				return err
			}
		}
		earlier, err := c.journaled(entry.Key)
		if err == nil && (earlier == nil || entry.replaces(&earlier.Answer)) {
			c.index[shortKey(entry.Key[:])] = place{at, int32(number)}
		}
		return err
	})
}

// journaled returns the entry that the journals have under a key, or nil.
func (c *commons) journaled(key Key) (*Entry, error) {
	at, found := c.index[shortKey(key[:])]
	if !found {
		return nil, nil
	}
	entry, err := c.journals[at.journal].fetch(at.span)
	return &entry, err
}

// forget closes all that has been read.
func (c *commons) forget() {
	for _, j := range c.journals {
		if j.file != nil {
			_ = j.file.Close()
		}
	}
	if c.base != nil {
		c.base.close()
	}
	c.base, c.journals, c.known, c.index = nil, nil, nil, nil
}

func (c *commons) find(keys []Key) ([]*endpoint.Answer, error) {
	answers, err := c.lookUp(keys)
	for try := 1; err != nil && !isDamage(err) && try < attempts; try++ {
		if err := c.refresh(); err != nil {
			return nil, err
		}
		answers, err = c.lookUp(keys)
	}
	return answers, failure("reading", c.dir, err)
}

func (c *commons) lookUp(keys []Key) ([]*endpoint.Answer, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.base == nil {
		return nil, fs.ErrClosed
	}
	answers, err := c.base.find(keys)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		entry, err := c.journaled(key)
		if err != nil {
			return nil, err
		}
		if entry != nil && entry.replaces(answers[i]) {
			answers[i] = &entry.Answer
		}
	}
	return answers, nil
}

// keep is called by one goroutine at a time.
func (c *commons) keep(groups [][]Entry) error {
	var fresh []*Entry
	for _, entries := range groups {
		keys := make([]Key, len(entries))
		for i, entry := range entries {
			keys[i] = entry.Key
		}
		earlier, err := c.find(keys)
		if err != nil {
			return err
		}
		for i := range entries {
			if entries[i].replaces(earlier[i]) {
				fresh = append(fresh, &entries[i])
			} else {
				entries[i].Answer = *earlier[i]
			}
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if err := c.writer.append(fresh); err != nil {
		return failure("writing to", c.dir, err)
	}
	c.mu.Lock()
	followed := c.base != nil && c.follow(filepath.Base(c.writer.file.Name())) == nil
	c.mu.Unlock()
	if !followed {
		return c.refresh()
	}
	return nil
}

// close ends this process's journal, and folds the journals if that is due.
func (c *commons) close() error {
	wrote := !c.writer.last.IsZero()
	err := c.writer.end()
	c.mu.Lock()
	c.forget()
	c.mu.Unlock()
	if wrote && err == nil {
		foldIfDue(c.dir)
	}
	return failure("closing", c.dir, err)
}

func (c *commons) verify() error { return verifySnapshot(c.dir, quickCheck) }

// repair replaces a damaged snapshot by one with the replies that are whole.
func (c *commons) repair(bool) (notice string, err error) {
	if notice, err = salvageSnapshot(c.dir); err != nil {
		return "", err
	}
	return notice, c.refresh()
}

func (c *commons) view(work func(*database) error) error {
	// The copy is made in the cache, which is known to have room, unless that is read-only.
	d, err := newDraft(c.dir, filepath.Join(c.dir, sharedFolder), (*draft).copySnapshot)
	if err != nil && !fault.IsInput(err) {
		d, err = newDraft(c.dir, os.TempDir(), (*draft).copySnapshot)
	}
	if err != nil {
		return err
	}
	defer d.discard()
	return work(d.database)
}

func (c *commons) edit(work func(*database) error) error {
	if err := rewrite(c.dir, work); err != nil {
		return err
	}
	return c.refresh()
}
