package cache

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"
	sqlite3 "modernc.org/sqlite/lib"
)

// errDamaged is the cause of the damage that SQLite does not report as an error of its own.
var errDamaged = errors.New("a part of it cannot be read")

func isDamage(err error) bool {
	return errors.Is(err, errDamaged) || hasCode(err, sqlite3.SQLITE_NOTADB) || hasCode(err, sqlite3.SQLITE_CORRUPT)
}

// SQLite's two checks of a whole file. Only the slower one compares the index with the rows.
const (
	quickCheck = "quick_check"
	fullCheck  = "integrity_check"
)

// verify reads every page, and the end of every row.
func (d *database) verify(check string) error {
	var verdict string
	var broken bool
	err := d.db.QueryRow(`PRAGMA ` + check + `(1)`).Scan(&verdict)
	if err == nil && verdict == "ok" {
		err = d.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM `+d.rows+` WHERE seal != ? OR created < 1)`, seal).Scan(&broken)
	}
	if err == nil && (verdict != "ok" || broken) {
		err = errDamaged
	}
	return d.failure("reading", err)
}

// rebuild makes a new database of the replies that are whole in a damaged one.
func rebuild(damaged, path string) (*database, error) {
	pages, err := openPages(damaged)
	if err != nil {
		return nil, err
	}
	defer pages.close()
	rebuilt, err := openDatabase(path, private)
	if err != nil {
		return nil, err
	}
	err = rebuilt.transact(func(tx *sql.Tx) error {
		put := tx.Stmt(rebuilt.put)
		for values := range pages.rows {
			entry, created, whole := entryOf(values)
			if !whole {
				continue
			}
			if err := rebuilt.add(tx, put, &entry, created); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		_ = rebuilt.close()
		return nil, err
	}
	return rebuilt, nil
}

func (d *database) count() (replies int, err error) {
	err = d.db.QueryRow(`SELECT count(*) FROM replies`).Scan(&replies)
	return replies, err
}

// entryOf reads the values of a row, in the order of columns. A row that format 1
// wrote ends early, even in a file that has been migrated.
func entryOf(values []any) (entry Entry, created time.Time, whole bool) {
	var key []byte
	r := answerRow{seal: seal}
	targets := append([]any{&key, &entry.Model, (*string)(&entry.Kind)}, r.targets()...)
	if len(values) > len(targets) {
		return entry, created, false
	}
	for i, value := range values {
		if !assign(targets[i], value) {
			return entry, created, false
		}
	}
	answer, err := r.answer()
	if err != nil || len(key) != len(Key{}) {
		return entry, created, false
	}
	entry.Key, entry.Answer = Key(key), *answer
	return entry, time.Unix(r.created, 0), CheckIdentity(entry.Model) == nil && Check(entry.Kind, entry.Answer) == nil
}

// assign reports whether the value is of the target's kind.
func assign(target, value any) (ok bool) {
	number, isNumber := value.(int64)
	switch target := target.(type) {
	case *string:
		*target, ok = value.(string)
	case *[]byte:
		*target, ok = value.([]byte)
		ok = ok || value == nil
	case *int:
		*target, ok = int(number), isNumber
	case *int64:
		*target, ok = number, isNumber
	case *bool:
		*target, ok = number != 0, isNumber
	}
	return ok
}

// keptPath returns a new name under which the cache in dir keeps a damaged file.
func keptPath(dir, name string) string {
	return filepath.Join(dir, name+damagedMark+time.Now().UTC().Format("20060102T150405.000"))
}

func salvageNotice(dir string, replies int, kept string) string {
	return fmt.Sprintf("the cache %s was damaged: %s salvaged, and a run asks again for any that were lost. The damaged file is kept as %s",
		dir, english.Plural(replies, "reply was", "replies were"), kept)
}
