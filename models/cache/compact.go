package cache

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// A compaction merges the journals into a new snapshot. That takes a copy of the whole cache,
// so it waits until the journals are large or many.
const (
	largeJournals = 0.25 // their new bytes, as a share of the snapshot's
	manyJournals  = 32
)

var errRewritten = errors.New("another process rewrote the cache meanwhile, so this one changed nothing: try again")

// A draft is the next snapshot while one process is still building it.
type draft struct {
	*database
	dir, scratch string
	generation   int        // that it was copied from
	journals     []*journal // as far as they are merged in
}

// newDraft gathers all the replies of the cache in dir, in a new folder under
// parent. Its database is begun from the newest snapshot by begin.
func newDraft(dir, parent string, begin func(*draft) (*snapshot, error)) (d *draft, err error) {
	for range attempts {
		d = &draft{dir: dir, scratch: atomicfile.Partial(filepath.Join(parent, "draft"))}
		err = d.collect(begin)
		if err == nil {
			return d, nil
		}
		d.discard()
		if fault.IsInput(err) {
			break
		}
	}
	return nil, failure("gathering", dir, err)
}

func (d *draft) collect(begin func(*draft) (*snapshot, error)) error {
	found, err := list(d.dir)
	if err != nil {
		return err
	}
	d.generation = found.generation
	if err := os.Mkdir(d.scratch, 0o777); err != nil {
		return err
	}
	base, err := begin(d)
	if err != nil {
		return err
	}
	for _, name := range found.journals {
		d.journals = append(d.journals, base.journal(name))
	}
	return d.transact(d.mergeJournals)
}

// copySnapshot begins a draft as a copy of its snapshot, which it returns closed.
func (d *draft) copySnapshot() (*snapshot, error) {
	base, err := openSnapshot(d.dir, d.generation)
	if err != nil {
		return nil, err
	}
	defer base.close()
	path := filepath.Join(d.scratch, databaseFile)
	if base.database != nil {
		if err := copyDatabase(base.database.path, path); err != nil {
			return nil, err
		}
	}
	d.database, err = openDatabase(path, private)
	return base, err
}

// rebuildSnapshot is copySnapshot for a damaged one. If that has lost its note
// of how far the journals are merged, they are read from their start.
func (d *draft) rebuildSnapshot() (*snapshot, error) {
	base, err := openSnapshot(d.dir, d.generation)
	if err != nil {
		base = &snapshot{dir: d.dir}
	}
	base.close()
	d.database, err = rebuild(snapshotPath(d.dir, d.generation), filepath.Join(d.scratch, databaseFile))
	return base, err
}

func copyDatabase(from, to string) error {
	if err := copyFile(from, to); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	// These bytes of SQLite's header say that the file has no write-ahead log, which needs locks.
	_, err = target.WriteAt([]byte{1, 1}, 18)
	return errors.Join(err, target.Close())
}

// mergeJournals adds the journals' entries, and notes in the table "folded" how much of each journal the draft holds.
func (d *draft) mergeJournals(tx *sql.Tx) error {
	const emptyTable = `CREATE TABLE IF NOT EXISTS folded (journal TEXT PRIMARY KEY, length INTEGER NOT NULL); DELETE FROM folded`
	if _, err := tx.Exec(emptyTable); err != nil {
		return err
	}
	put := tx.Stmt(d.put)
	for _, j := range d.journals {
		err := j.scan(func(entry Entry, created time.Time, _ span) error { return d.add(tx, put, &entry, created) })
		if err == nil {
			_, err = tx.Exec(`INSERT INTO folded VALUES (?, ?)`, filepath.Base(j.path), j.read)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) discard() {
	if d.database != nil {
		_ = d.close()
	}
	_ = os.RemoveAll(d.scratch)
}

// publish makes the draft the newest snapshot. Of two that were copied from one
// generation only the first can be, since a folder that holds a file is never replaced.
func (d *draft) publish() error {
	if err := errors.Join(d.close(), flush(d.path)); err != nil {
		return err
	}
	home := filepath.Dir(snapshotPath(d.dir, d.generation+1))
	renameErr := os.Rename(d.scratch, home)
	switch now, err := list(d.dir); {
	case err != nil:
		return err
	case renameErr != nil && now.generation == d.generation:
		return renameErr
	case renameErr != nil, now.generation != d.generation+1: // the name may have been free again, after two compactions
		return errRewritten
	}
	_ = flush(filepath.Dir(home)) // not every system can flush a folder
	d.removeSuperseded()
	return nil
}

func flush(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// removeSuperseded removes what the published draft makes needless. What it fails to
// remove does no harm, and the next compaction tries again.
func (d *draft) removeSuperseded() {
	for _, j := range d.journals {
		switch {
		case !j.ended && (!isAbandoned(j.path) || j.hasMore()): // it is still needed
		case j.damaged:
			_ = os.Rename(j.path, keptPath(d.dir, filepath.Base(j.path)))
		default:
			_ = os.Remove(j.path)
		}
	}
	_ = os.Remove(snapshotPath(d.dir, 0))
	folder := filepath.Join(d.dir, sharedFolder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path, generation := filepath.Join(folder, entry.Name()), generationOf(entry.Name())
		if 0 < generation && generation <= d.generation || atomicfile.IsPartial(entry.Name()) && isAbandoned(path) {
			_ = os.RemoveAll(path)
		}
	}
}

// rewrite merges the journals into a new snapshot, which work may change first.
func rewrite(dir string, work func(*database) error) error {
	locks := upkeepLocks(dir)
	defer locks.Close()
	if err := locks.Wait(context.Background(), upkeep); err != nil {
		return err
	}
	return rewriteLocked(dir, work)
}

func rewriteLocked(dir string, work func(*database) error) error {
	d, err := newDraft(dir, filepath.Join(dir, sharedFolder), (*draft).copySnapshot)
	if err != nil {
		return err
	}
	defer d.discard()
	if err := work(d.database); err != nil {
		return err
	}
	return failure("writing to", dir, d.publish())
}

// compactIfDue does nothing if another process is at it. A compaction that
// fails loses nothing, so it is no error.
func compactIfDue(dir string) {
	locks := upkeepLocks(dir)
	defer locks.Close()
	if locks.Try(upkeep) && compactionIsDue(dir) {
		_ = rewriteLocked(dir, func(*database) error { return nil })
	}
}

func compactionIsDue(dir string) bool {
	found, err := list(dir)
	if err != nil {
		return false
	}
	base, err := openSnapshot(dir, found.generation)
	if err != nil {
		return false
	}
	defer base.close()
	size := func(path string) int64 {
		if info, err := os.Stat(path); err == nil {
			return info.Size()
		}
		return 0
	}
	var added int64
	unseen := 0
	for _, name := range found.journals {
		j := base.journal(name)
		added += size(j.path) - j.read
		if _, seen := base.merged[name]; !seen {
			unseen++
		}
	}
	return float64(added) >= largeJournals*float64(size(snapshotPath(dir, found.generation))) || unseen >= manyJournals
}
