package cache

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// busyTimeout is how long to wait for another process's write.
const busyTimeout = 2 * time.Minute

const mostConnections = 3

// Each format adds its columns at the end of a row.
const (
	answerColumns1 = `finish, text, reasoning, vector, input_tokens, output_tokens, created`
	answerColumns  = answerColumns1 + `, served, reason, cache_read_tokens, cache_write_tokens, prompt_cut, seal`
	columns        = `key, model, kind, ` + answerColumns
	slots          = `?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?`
)

// seal is the last value of every row. SQLite cannot see damage to the last page of a long
// row, but the seal is then wrong. A row of format 1 has only its date there, which zeros make 0.
const seal = 0x5ea1ed01

// migrations holds, for each format, the statements that make a table of the one before into it.
// Only the schema changes, so a migration is as quick for a large cache as for a small one.
var migrations = [version]string{
	`CREATE TABLE %[1]s (
		key BLOB PRIMARY KEY NOT NULL, model TEXT NOT NULL, kind TEXT NOT NULL, finish TEXT NOT NULL,
		text TEXT NOT NULL, reasoning TEXT NOT NULL, vector BLOB,
		input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, created INTEGER NOT NULL);`,

	`ALTER TABLE %[1]s ADD served TEXT NOT NULL DEFAULT '';
	ALTER TABLE %[1]s ADD reason TEXT NOT NULL DEFAULT '';
	ALTER TABLE %[1]s ADD cache_read_tokens INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE %[1]s ADD cache_write_tokens INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE %[1]s ADD prompt_cut INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE %[1]s ADD seal INTEGER NOT NULL DEFAULT ` + strconv.Itoa(seal) + `;`,
}

// migration returns the statements that bring a table from a format to today's. From 0, they create it.
func migration(table string, from int) string {
	return fmt.Sprintf(strings.Join(migrations[from:], "\n"), table)
}

// A database is one SQLite file of replies. It is safe for concurrent use.
type database struct {
	path                 string
	db                   *sql.DB
	get, getSeveral, put *sql.Stmt
	rows                 string // the table, or for a file of format 1 that is only read, a query that adds the later columns
}

// The ways to open a database.
const (
	toWrite = "mode=rw"                       // beside other processes of this host
	toRead  = "mode=rw&_pragma=query_only(1)" // the same

	// These take no locks and keep no log, so they work on any file system.
	frozen  = "mode=ro&immutable=1"                         // a file that nobody changes
	private = "mode=rwc&nolock=1&_pragma=journal_mode(OFF)" // a file that nobody else opens, and that is dropped on failure
)

// openDatabase opens the file at path. If it has no replies yet and is not to
// be written, the error is fs.ErrNotExist.
func openDatabase(path, options string) (*database, error) {
	d := &database{path: path}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, d.failure("opening", err)
	}
	// With a write-ahead log, NORMAL survives the death of the process and
	// spares each commit a flush to the disk. A checkpoint does flush, and
	// holds up every reply meanwhile, so checkpoints are made rarer.
	const pragmas = "&_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=synchronous(NORMAL)&_pragma=wal_autocheckpoint(8000)"
	source := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: options + fmt.Sprintf(pragmas, busyTimeout.Milliseconds()),
	}
	d.db, err = sql.Open("sqlite", source.String())
	if err != nil {
		return nil, d.failure("opening", err)
	}
	connections := mostConnections
	if options == private {
		connections = 1
	}
	d.db.SetMaxOpenConns(connections)
	d.db.SetMaxIdleConns(connections)

	// Processes that create the file together are refused without the usual wait.
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(5 * time.Millisecond) {
		err = d.prepare(options)
		if !hasCode(err, sqlite3.SQLITE_BUSY) || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		_ = d.db.Close()
		return nil, d.failure("opening", err)
	}
	return d, nil
}

// prepare checks the version before it writes anything. A file that may be
// written is migrated, and any other is read as it is.
func (d *database) prepare(options string) error {
	found, err := d.version(d.db.QueryRow)
	if err != nil {
		return err
	}
	if options == toWrite {
		if _, err := d.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
			return err
		}
	}
	d.rows = `replies`
	switch {
	case found == version:
	case options == toWrite, options == private:
		err = d.transact(d.migrate)
	case found == 0:
		err = fs.ErrNotExist
	default:
		d.rows = fmt.Sprintf(`(SELECT key, model, kind, %s, '' AS served, '' AS reason,
			0 AS cache_read_tokens, 0 AS cache_write_tokens, 0 AS prompt_cut, %d AS seal FROM replies)`, answerColumns1, seal)
	}
	if err != nil {
		return err
	}
	selectWhere := func(more string) string { return `SELECT ` + answerColumns + more + ` FROM ` + d.rows + ` WHERE ` }
	d.get, err = d.db.Prepare(selectWhere(``) + `key = ?`)
	if err == nil {
		d.getSeveral, err = d.db.Prepare(selectWhere(`, key`) + `key IN (?` + strings.Repeat(`, ?`, keysAtOnce-1) + `)`)
	}
	if err == nil && (options == toWrite || options == private) {
		d.put, err = d.db.Prepare(`INSERT INTO replies (` + columns + `) VALUES (` + slots + `) ON CONFLICT (key) DO NOTHING`)
	}
	return err
}

// version returns the file's format, which is 0 if it is empty, and refuses a newer one.
func (d *database) version(query func(string, ...any) *sql.Row) (found int, err error) {
	err = query(`PRAGMA user_version`).Scan(&found)
	switch {
	case err == nil && found > version:
		err = errNewer(d.path, found)
	case err == nil && found < 0:
		err = errDamaged
	}
	return found, err
}

// migrate reads the version again under the write lock, since another process may have come first.
func (d *database) migrate(tx *sql.Tx) error {
	found, err := d.version(tx.QueryRow)
	if err != nil || found == version {
		return err
	}
	_, err = tx.Exec(migration("replies", found) + fmt.Sprint(`PRAGMA user_version = `, version))
	return err
}

// transact runs work in a transaction that holds the write lock.
func (d *database) transact(work func(*sql.Tx) error) error {
	tx, err := d.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

func (d *database) close() error { return d.failure("closing", d.db.Close()) }

func (d *database) failure(doing string, err error) error { return failure(doing, d.path, err) }

// failure names a file in an error, and marks it as one that ends the run.
func failure(doing, path string, err error) error {
	switch {
	case err == nil || fault.EndsRun(err):
		return err
	case isDamage(err):
		return fault.Fatal(fmt.Errorf("the cache %s is damaged: %w", path, err))
	}
	return fault.Fatal(fmt.Errorf("%s the cache %s: %w", doing, path, err))
}

// cannotLock reports the error of a read-only folder, which has no room for the index of the write-ahead log.
func cannotLock(err error) bool {
	return hasCode(err, sqlite3.SQLITE_CANTOPEN) || hasCode(err, sqlite3.SQLITE_READONLY)
}

func hasCode(err error, code int) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code()&0xff == code
}
