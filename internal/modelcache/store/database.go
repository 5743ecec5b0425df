package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/claimgrid/claimgrid/internal/fault"
)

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

// A database is one SQLite file of replies. It is safe for concurrent use.
type database struct {
	path     string
	db       *sql.DB
	get, put *sql.Stmt
}

// The ways to open a database.
const (
	toWrite = "mode=rwc"                      // beside other processes of this host
	toRead  = "mode=rw&_pragma=query_only(1)" // the same

	// These take no locks and keep no log, so they work on any file system.
	frozen  = "mode=ro&immutable=1"                         // a file that nobody changes
	private = "mode=rwc&nolock=1&_pragma=journal_mode(OFF)" // a file that nobody else opens, and that is dropped on failure
)

// openDatabase opens the file at path. If it has no replies yet and is not to
// be written, the error is fs.ErrNotExist.
func openDatabase(path, options string) (*database, error) {
	s := &database{path: path}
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
	connections := 3
	if options == private {
		connections = 1
	}
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)

	// Processes that create the file together are refused without the usual wait.
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		if err = s.prepare(options); !hasCode(err, sqlite3.SQLITE_BUSY) || time.Now().After(deadline) {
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
func (s *database) prepare(options string) (err error) {
	var found int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&found); err != nil {
		return err
	}
	switch {
	case found > version:
		return errNewer(s.path, found)
	case found == 0 && options != toWrite && options != private:
		return fs.ErrNotExist
	case found == 0:
		if err := s.create(options == toWrite); err != nil {
			return err
		}
	}
	if s.get, err = s.db.Prepare(`SELECT finish, text, reasoning, vector, input_tokens, output_tokens FROM replies WHERE key = ?`); err != nil {
		return err
	}
	s.put, err = s.db.Prepare(`INSERT INTO replies (` + columns + `) VALUES (` + slots + `) ON CONFLICT (key) DO NOTHING`)
	return err
}

func (s *database) create(withLog bool) error {
	if withLog {
		if _, err := s.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
			return err
		}
	}
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf(`CREATE TABLE IF NOT EXISTS replies %s; PRAGMA user_version = %d`, layout, version))
		return err
	})
}

// transact runs work in a transaction that holds the write lock.
func (s *database) transact(work func(*sql.Tx) error) error {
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

func (s *database) close() error { return s.failure("closing", s.db.Close()) }

func (s *database) failure(doing string, err error) error { return failure(doing, s.path, err) }

// failure names a file in an error, and marks it as one that ends the run.
func failure(doing, path string, err error) error {
	switch {
	case err == nil || fault.EndsRun(err):
		return err
	case hasCode(err, sqlite3.SQLITE_NOTADB), hasCode(err, sqlite3.SQLITE_CORRUPT):
		return fault.Fatal(fmt.Errorf("the cache %s is damaged: %w: move it aside, or name another folder with --cache", path, err))
	}
	return fault.Fatal(fmt.Errorf("%s the cache %s: %w", doing, path, err))
}

func hasCode(err error, code int) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code()&0xff == code
}
