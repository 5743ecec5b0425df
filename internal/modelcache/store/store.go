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

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/netfs"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// databaseFile is the name of the database in the cache folder, and in a snapshot.
const databaseFile = "replies.db"

// version covers the schema, the shared form and the way in which keys are made.
const version = 1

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

// A form is one way to keep replies: a database or a commons.
type form interface {
	find(keys []Key) ([]*endpoint.Answer, error)
	keep(groups [][]Entry) error
	refresh() error

	// view and edit hand work a database with every reply.
	view(work func(*database) error) error
	edit(work func(*database) error) error

	close() error
}

// A Store is an open cache. It is safe for concurrent use.
type Store struct {
	replies form

	mu      sync.Mutex
	waiting *commit // the entries that the next transaction will write
	writing sync.Mutex
}

func newStore(replies form, err error) (*Store, error) {
	if err != nil {
		return nil, err
	}
	return &Store{replies: replies}, nil
}

// Open opens the cache in dir, and creates it if need be. On a network file
// system it first gives it the shared form.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fault.Fatal(fmt.Errorf("creating the cache: %w", err))
	}
	if netfs.Of(dir).Network {
		if err := Share(dir); err != nil {
			return nil, err
		}
	}
	if isShared(dir) {
		return newStore(openCommons(dir))
	}
	return newStore(openDatabase(filepath.Join(dir, databaseFile), toWrite))
}

// OpenToRead opens the cache in dir without changing it. If there is none, the
// error is fs.ErrNotExist.
func OpenToRead(dir string) (*Store, error) {
	if isShared(dir) {
		return newStore(openCommons(dir))
	}
	path := filepath.Join(dir, databaseFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !netfs.Of(dir).Network {
		// A read-only folder has no room for the index of the write-ahead log.
		if d, err := openDatabase(path, toRead); !hasCode(err, sqlite3.SQLITE_CANTOPEN) && !hasCode(err, sqlite3.SQLITE_READONLY) {
			return newStore(d, err)
		}
	}
	return newStore(openDatabase(path, frozen))
}

// Exists reports whether dir holds a cache.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, databaseFile))
	return err == nil || isShared(dir)
}

// CheckVersion refuses a cache of a newer format, and changes nothing. Any other
// fault is left for whoever needs a reply.
func CheckVersion(dir string) error {
	if isShared(dir) {
		return checkFormat(dir)
	}
	s, err := OpenToRead(dir)
	if err == nil {
		return s.Close()
	} else if fault.IsInput(err) {
		return err
	}
	return nil
}

// Shared reports whether the cache has the shared form.
func (s *Store) Shared() bool {
	_, shared := s.replies.(*commons)
	return shared
}

// Get returns the answer stored under each key, or nil where there is none.
func (s *Store) Get(keys []Key) ([]*endpoint.Answer, error) { return s.replies.find(keys) }

// Refresh makes Get see all that other processes have stored so far.
func (s *Store) Refresh() error { return s.replies.refresh() }

// A commit is the entries of all the callers that share one transaction.
type commit struct {
	groups [][]Entry
	done   chan struct{}
	err    error
}

// Put returns once the entries are committed. Callers that arrive during one
// transaction share the next.
//
// The first answer to a key stands, unless it is TooLong or a Pin. If another process
// stored one meanwhile, Put copies it over the caller's, so that this run and
// every later one see the same.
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
		c.err = s.replies.keep(c.groups)
		s.writing.Unlock()
		close(c.done)
	}
	<-c.done
	return c.err
}

// Close closes the cache.
func (s *Store) Close() error { return s.replies.close() }
