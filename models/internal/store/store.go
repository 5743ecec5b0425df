// Package store keeps model replies in an SQLite file that several processes may share.
package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// File is the name of the database in the cache folder.
const File = "replies.db"

// version covers the schema and the way in which keys are made.
const version = 1

// patience is how long to wait for another process's write.
const patience = 2 * time.Minute

const (
	columns = `key, model, kind, finish, text, reasoning, vector, input_tokens, output_tokens, created`
	slots   = `?, ?, ?, ?, ?, ?, ?, ?, ?, ?`
	layout  = `(
		key BLOB PRIMARY KEY NOT NULL, model TEXT NOT NULL, kind TEXT NOT NULL, finish TEXT NOT NULL,
		text TEXT NOT NULL, reasoning TEXT NOT NULL, vector BLOB,
		input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, created INTEGER NOT NULL)`
)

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

// A Store is an open cache. It is safe for concurrent use.
type Store struct {
	path     string
	db       *sql.DB
	get, put *sql.Stmt

	mu      sync.Mutex
	waiting *commit // the entries that the next transaction will write
	writing sync.Mutex
}

// Open opens the cache in dir, and creates it if need be.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fault.Fatal(fmt.Errorf("creating the cache: %w", err))
	}
	return open(filepath.Join(dir, File), "mode=rwc", true)
}

// OpenToRead opens the cache in dir without changing it. If there is none, the
// error is fs.ErrNotExist.
func OpenToRead(dir string) (*Store, error) {
	path := filepath.Join(dir, File)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s, err := open(path, "mode=rw&_pragma=query_only(1)", false)
	if hasCode(err, sqlite3.SQLITE_CANTOPEN) || hasCode(err, sqlite3.SQLITE_READONLY) {
		// A read-only folder has no room for the index of the write-ahead log.
		return open(path, "mode=ro&immutable=1", false)
	}
	return s, err
}

func open(path, options string, create bool) (*Store, error) {
	s := &Store{path: path}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, s.failure("opening", err)
	}
	// With a write-ahead log, NORMAL survives the death of the process and
	// spares each commit a flush to the disk. A checkpoint does flush, and
	// holds up every reply meanwhile, so checkpoints are made rarer.
	const pragmas = "&_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=synchronous(NORMAL)&_pragma=wal_autocheckpoint(8000)"
	source := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: options + fmt.Sprintf(pragmas, patience.Milliseconds()),
	}
	if s.db, err = sql.Open("sqlite", source.String()); err != nil {
		return nil, s.failure("opening", err)
	}
	s.db.SetMaxOpenConns(3)
	s.db.SetMaxIdleConns(3)

	// Processes that create the file together are refused without the usual wait.
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		if err = s.prepare(create); !hasCode(err, sqlite3.SQLITE_BUSY) || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		_ = s.db.Close()
		return nil, s.failure("opening", err)
	}
	return s, nil
}

// prepare checks the version before it writes anything.
func (s *Store) prepare(create bool) (err error) {
	var found int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&found); err != nil {
		return err
	}
	switch {
	case found > version:
		return fault.Inputf("the cache %s has format %d, and this claimgrid reads format %d: upgrade claimgrid, or name another folder with --cache", s.path, found, version)
	case found == 0 && !create:
		return fs.ErrNotExist
	case found == 0:
		if err := s.create(); err != nil {
			return err
		}
	}
	if s.get, err = s.db.Prepare(`SELECT finish, text, reasoning, vector, input_tokens, output_tokens FROM replies WHERE key = ?`); err != nil {
		return err
	}
	s.put, err = s.db.Prepare(`INSERT INTO replies (` + columns + `) VALUES (` + slots + `) ON CONFLICT (key) DO NOTHING`)
	return err
}

func (s *Store) create() error {
	if _, err := s.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf(`CREATE TABLE IF NOT EXISTS replies %s; PRAGMA user_version = %d`, layout, version))
		return err
	})
}

// transact runs work in a transaction that holds the write lock.
func (s *Store) transact(work func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// Close closes the file.
func (s *Store) Close() error { return s.failure("closing", s.db.Close()) }

// failure names the file in an error, and marks it as one that ends the run.
func (s *Store) failure(doing string, err error) error {
	switch {
	case err == nil || fault.EndsRun(err):
		return err
	case hasCode(err, sqlite3.SQLITE_NOTADB), hasCode(err, sqlite3.SQLITE_CORRUPT):
		return fault.Fatal(fmt.Errorf("the cache %s is damaged: %w: move it aside, or name another folder with --cache", s.path, err))
	}
	return fault.Fatal(fmt.Errorf("%s the cache %s: %w", doing, s.path, err))
}

func hasCode(err error, code int) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code()&0xff == code
}
