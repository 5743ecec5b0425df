// Package store keeps model replies in a folder that several processes may share.
//
// On one machine that is an SQLite file with a write-ahead log. Such a file is
// unsafe across hosts, so a cache that hosts share takes another form, in which
// no file has two writers.
package store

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
	return fault.Inputf("the cache %s has format %d, and this claimgrid reads format %d: upgrade claimgrid, or name another folder with --cache", path, found, version)
}

// A Key identifies a request to a model.
type Key [sha256.Size]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// ParseKey reads what String writes.
func ParseKey(text string) (Key, error) {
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

// A form is one way to keep replies: a oneHost or a commons.
type form interface {
	open() error
	find(keys []Key) ([]*endpoint.Answer, error)
	keep(groups [][]Entry) error
	refresh() error

	// verify looks for damage everywhere. repair follows an error that is damage
	// or else errMoved, and says what it has salvaged, if anything.
	verify() error
	repair(damaged bool) (notice string, err error)

	// view and edit hand work a database with every reply.
	view(work func(*database) error) error
	edit(work func(*database) error) error

	close() error
}

// A Store is an open cache. It is safe for concurrent use.
//
// Whichever method meets a damaged file salvages its replies, keeps the file,
// says so and goes on.
type Store struct {
	replies form
	notify  func(string)

	repairing sync.Mutex
	repairs   atomic.Int64
	unusable  error // why the last repair failed, or that the store is closed

	mu      sync.Mutex
	waiting *commit // the entries that the next transaction will write
	writing sync.Mutex
}

func newStore(replies form, notify func(string)) (*Store, error) {
	s := &Store{replies: replies, notify: notify}
	err := replies.open()
	if needsRepair(err) {
		err = s.repair(0, err)
	}
	if err != nil {
		_ = replies.close()
		return nil, err
	}
	return s, nil
}

// Open opens the cache in dir, and creates or migrates it if need be. On a network
// file system it first gives it the shared form. It tells notify of a salvage.
func Open(dir string, notify func(string)) (*Store, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fault.Fatal(fmt.Errorf("creating the cache: %w", err))
	}
	if !isShared(dir) && !netfs.Of(dir).Network {
		return newStore(&oneHost{dir: dir, options: toWrite}, notify)
	}
	if err := Share(dir, notify); err != nil {
		return nil, err
	}
	return newStore(newCommons(dir), notify)
}

// OpenToRead opens the cache in dir, and changes it only to salvage it. If there
// is none, the error is fs.ErrNotExist.
func OpenToRead(dir string, notify func(string)) (*Store, error) {
	switch {
	case isShared(dir):
		return newStore(newCommons(dir), notify)
	case !Exists(dir):
		return nil, fs.ErrNotExist
	}
	return newStore(readOnly(dir), notify)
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
func (s *Store) repairedIfNeeded(work func() error) error {
	const mostRepairs = 3
	for try := 0; ; try++ {
		repairs := s.repairs.Load()
		err := work()
		if !needsRepair(err) || try == mostRepairs {
			return err
		}
		if err := s.repair(repairs, err); err != nil {
			return err
		}
	}
}

// repair does nothing if there has been a repair since the given count, so that
// all the goroutines that meet one fault share one.
func (s *Store) repair(since int64, cause error) error {
	s.repairing.Lock()
	defer s.repairing.Unlock()
	if s.unusable != nil || s.repairs.Load() != since {
		return s.unusable
	}
	notice, err := s.replies.repair(isDamage(cause))
	if isDamage(err) && !isDamage(cause) {
		cause = err
		notice, err = s.replies.repair(true)
	}
	if err != nil && isDamage(cause) {
		err = fmt.Errorf("%w, and cannot be salvaged (%w): copy it to a folder that you can write, and name that with --cache", cause, err)
	}
	if notice != "" && err == nil {
		s.notify(notice)
	}
	s.unusable = err
	s.repairs.Add(1)
	return err
}

// Get returns the answer stored under each key, or nil where there is none.
func (s *Store) Get(keys []Key) (answers []*endpoint.Answer, err error) {
	err = s.repairedIfNeeded(func() (err error) {
		answers, err = s.replies.find(keys)
		return err
	})
	return answers, err
}

// Refresh makes Get see all that other processes have stored so far.
func (s *Store) Refresh() error { return s.repairedIfNeeded(s.replies.refresh) }

// Verify looks for damage everywhere, and salvages what has any.
func (s *Store) Verify() error { return s.repairedIfNeeded(s.replies.verify) }

// view and edit look for damage first, since their work cannot be done twice.
func (s *Store) view(work func(*database) error) error {
	if err := s.Verify(); err != nil {
		return err
	}
	return s.replies.view(work)
}

func (s *Store) edit(work func(*database) error) error {
	if err := s.Verify(); err != nil {
		return err
	}
	return s.replies.edit(work)
}

// A commit is the entries of all the callers that share one transaction.
type commit struct {
	groups [][]Entry
	done   chan struct{}
	err    error
}

// Put returns once the entries are committed. Callers that arrive during one
// transaction share the next.
//
// The first answer to a key stands, unless it is Provisional or a Pin, or is now
// marked PromptCut. If another process stored one meanwhile, Put copies it over
// the caller's, so that this run and every later one see the same.
func (s *Store) Put(entries []Entry) error {
	s.mu.Lock()
	c, leads := s.waiting, s.waiting == nil
	if leads {
		c = &commit{done: make(chan struct{})}
		s.waiting = c
	}
	c.groups = append(c.groups, entries)
	s.mu.Unlock()

	if leads {
		s.writing.Lock()
		s.mu.Lock()
		s.waiting = nil
		s.mu.Unlock()
		c.err = s.repairedIfNeeded(func() error { return s.replies.keep(c.groups) })
		s.writing.Unlock()
		close(c.done)
	}
	<-c.done
	return c.err
}

// Close closes the cache.
func (s *Store) Close() error {
	s.repairing.Lock()
	defer s.repairing.Unlock()
	s.unusable = fault.Fatal(errors.New("the cache is closed"))
	return s.replies.close()
}
