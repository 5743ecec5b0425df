// Package cache keeps model replies in a folder that several processes may share, and exports, imports and prunes them.
//
// On one machine that is an SQLite file with a write-ahead log. Such a file is
// unsafe across hosts, so a cache that hosts share takes another form, in which
// no file has two writers. The first reply to a request stands, and is deleted only on request.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/netfs"
)

// databaseFile is the name of the database in the cache folder, and in a snapshot.
const databaseFile = "replies.db"

// version covers the schema, the shared form and the way in which keys are made.
const version = 2

func errNewer(path string, found int) error {
	return fault.Inputf("the cache %s has format %d, and this claimgrid reads format %d: "+
		"upgrade claimgrid, or name another folder with --cache", path, found, version)
}

// A Key identifies a request to a model.
type Key [sha256.Size]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// MarshalText writes the key as String does.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (k *Key) UnmarshalText(text []byte) (err error) {
	*k, err = parseKey(string(text))
	return err
}

// parseKey reads what String writes.
func parseKey(text string) (Key, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, fmt.Errorf("the key %.70q is not 64 hexadecimal digits", text)
	}
	return Key(raw), nil
}

// An Entry is one stored answer.
type Entry struct {
	Key   Key
	Model string // its identity
	Kind  endpoint.Kind
	endpoint.Answer
}

// A form is one way to keep replies: a oneHost or a manyHosts.
type form interface {
	open() error
	find(keys []Key) ([]*endpoint.Answer, error)
	keep(groups [][]Entry) error
	refresh() error

	// verify looks for damage everywhere.
	verify() error

	// repair is called after damage or errMoved. Its notice says what it has salvaged, if anything.
	repair(damaged bool) (notice string, err error)

	// view and edit hand work a database with every reply.
	view(work func(*database) error) error
	edit(work func(*database) error) error

	close() error
}

// A Cache is the replies in one folder. It is safe for concurrent use, and other processes may use the folder too.
//
// Whichever method meets a damaged file salvages its replies, keeps the file,
// says so and goes on.
type Cache struct {
	dir     string
	replies form
	notify  func(string) // may be nil

	repairing sync.Mutex
	repairs   atomic.Int64
	unusable  error // why the last repair failed, or that the cache is closed

	reads  *grouper[lookup]
	writes *grouper[[]Entry]
}

func newCache(dir string, replies form, notify func(string)) (*Cache, error) {
	c := &Cache{dir: dir, replies: replies, notify: notify, reads: newGrouper[lookup](mostConnections), writes: newGrouper[[]Entry](1)}
	err := replies.open()
	if needsRepair(err) {
		err = c.repair(0, err)
	}
	if err != nil {
		_ = replies.close()
		return nil, err
	}
	return c, nil
}

// Open opens the cache in dir, and creates or migrates it if need be. On a network
// file system it first gives it the shared form. It tells notify, if that is not nil, of a salvage.
func Open(dir string, notify func(string)) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fault.Fatal(fmt.Errorf("creating the cache: %w", err))
	}
	if !isShared(dir) && !netfs.Of(dir).Network {
		return newCache(dir, &oneHost{dir: dir, options: toWrite}, notify)
	}
	if err := convertToShared(dir, notify); err != nil {
		return nil, err
	}
	return newCache(dir, newManyHosts(dir), notify)
}

// OpenToRead opens the cache in dir, and changes it only to salvage it. If there
// is none, the error is fs.ErrNotExist.
func OpenToRead(dir string, notify func(string)) (*Cache, error) {
	switch {
	case isShared(dir):
		return newCache(dir, newManyHosts(dir), notify)
	case !Exists(dir):
		return nil, fs.ErrNotExist
	}
	return newCache(dir, readOnly(dir), notify)
}

func readOnly(dir string) *oneHost {
	if netfs.Of(dir).Network {
		return &oneHost{dir: dir, options: frozen}
	}
	return &oneHost{dir: dir, options: toRead}
}

// Exists reports whether dir holds a cache.
func Exists(dir string) bool {
	path := filepath.Join(dir, databaseFile) // it is looked for twice, since a salvage may end in between
	return exists(path) || exists(filepath.Join(dir, salvagingFile)) || exists(path) || isShared(dir)
}

// CheckVersion refuses a cache of a newer format, and changes nothing. Any other
// fault is left for whoever needs a reply.
func CheckVersion(dir string) error {
	if isShared(dir) {
		_, err := readFormat(dir)
		return err
	}
	replies := readOnly(dir)
	if err := replies.open(); fault.IsInput(err) {
		return err
	}
	return replies.close()
}

func needsRepair(err error) bool { return isDamage(err) || errors.Is(err, errMoved) }

// repairedIfNeeded runs work, and again after each repair that it needs. A file
// that is salvaged by one process has moved for the others, so it may need two.
func (c *Cache) repairedIfNeeded(work func() error) error {
	const mostRepairs = 3
	for try := 0; ; try++ {
		repairs := c.repairs.Load()
		err := work()
		if !needsRepair(err) || try == mostRepairs {
			return err
		}
		if err := c.repair(repairs, err); err != nil {
			return err
		}
	}
}

// repair does nothing if there has been a repair since the given count, so that
// all the goroutines that meet one fault share one.
func (c *Cache) repair(since int64, cause error) error {
	c.repairing.Lock()
	defer c.repairing.Unlock()
	if c.unusable != nil || c.repairs.Load() != since {
		return c.unusable
	}
	notice, err := c.replies.repair(isDamage(cause))
	if isDamage(err) && !isDamage(cause) {
		cause = err
		notice, err = c.replies.repair(true)
	}
	if err != nil && isDamage(cause) {
		err = fmt.Errorf("%w, and cannot be salvaged (%w): copy it to a folder that you can write, and name that with --cache", cause, err)
	}
	if notice != "" && err == nil && c.notify != nil {
		c.notify(notice)
	}
	c.unusable = err
	c.repairs.Add(1)
	return err
}

// A lookup is some keys, and the places for their answers.
type lookup struct {
	keys    []Key
	answers []*endpoint.Answer
}

// Get returns the answer stored under each key, or nil where there is none. Callers that arrive together share their queries.
func (c *Cache) Get(keys []Key) ([]*endpoint.Answer, error) {
	answers := make([]*endpoint.Answer, len(keys))
	return answers, c.reads.do(lookup{keys, answers}, c.find)
}

func (c *Cache) find(lookups []lookup) error {
	var keys []Key
	for _, l := range lookups {
		keys = append(keys, l.keys...)
	}
	return c.repairedIfNeeded(func() error {
		found, err := c.replies.find(keys)
		if err != nil {
			return err
		}
		for _, l := range lookups {
			found = found[copy(l.answers, found):]
		}
		return nil
	})
}

// Refresh makes Get see all that other processes have stored so far.
func (c *Cache) Refresh() error { return c.repairedIfNeeded(c.replies.refresh) }

// verify looks for damage everywhere, and salvages what has any.
func (c *Cache) verify() error { return c.repairedIfNeeded(c.replies.verify) }

// view and edit look for damage first, since their work cannot be done twice.
func (c *Cache) view(work func(*database) error) error {
	if err := c.verify(); err != nil {
		return err
	}
	return c.replies.view(work)
}

func (c *Cache) edit(work func(*database) error) error {
	if err := c.verify(); err != nil {
		return err
	}
	return c.replies.edit(work)
}

// Put returns once the entries are committed. Callers that arrive during one
// transaction share the next.
//
// The first answer to a key stands, unless it is Provisional or a Pin, or is now
// marked PromptCut. If another process stored one meanwhile, Put copies it over
// the caller's, so that this run and every later one see the same.
func (c *Cache) Put(entries []Entry) error {
	return c.writes.do(entries, func(groups [][]Entry) error {
		return c.repairedIfNeeded(func() error { return c.replies.keep(groups) })
	})
}

// Close closes the cache.
func (c *Cache) Close() error {
	c.repairing.Lock()
	defer c.repairing.Unlock()
	c.unusable = fault.Fatal(errors.New("the cache is closed"))
	return c.replies.close()
}
