package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/filelock"
)

// The files and folders of the shared form.
const (
	sharedFolder   = "shared" // in the cache's folder; the others are in this one
	formatFile     = "format" // holds the version, and marks the cache as shared
	upkeepFile     = "upkeep.claims"
	journalPrefix  = "journal-"
	snapshotPrefix = "snapshot-"
)

// upkeep names the lock of the process that is rewriting the cache.
const upkeep = "upkeep"

func isShared(dir string) bool { return exists(filepath.Join(dir, sharedFolder, formatFile)) }

// readFormat returns the format of a shared cache, and refuses a newer one.
func readFormat(dir string) (int, error) {
	path := filepath.Join(dir, sharedFolder, formatFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, failure("opening", path, err)
	}
	found, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil:
		return 0, fault.Fatal(fmt.Errorf("the cache %s is damaged: it should hold the number of a format", path))
	case found > version:
		return 0, errNewer(dir, found)
	}
	return found, nil
}

func upkeepLocks(dir string) *filelock.File {
	return filelock.New(filepath.Join(dir, sharedFolder, upkeepFile))
}

// Share gives the cache in dir, for good, the form that is safe for several hosts. One on a network
// file system takes it when first opened. If it is damaged, it is salvaged and notify is told.
func Share(dir string, notify func(string)) error {
	if err := convertToShared(dir, notify); err != nil {
		return err
	}
	shared, err := Open(dir, notify)
	if err != nil {
		return err
	}
	return errors.Join(shared.verify(), shared.Close())
}

// convertToShared leaves the database where it is, as the first snapshot. Snapshots and journals
// of an earlier format are read as they are, until they are next compacted.
func convertToShared(dir string, notify func(string)) error {
	if err := CheckVersion(dir); err != nil {
		return err
	}
	if found, _ := readFormat(dir); found == version {
		return nil
	}
	locks := upkeepLocks(dir)
	defer locks.Close()
	if err := locks.Wait(context.Background(), upkeep); err != nil {
		return err
	}
	if !isShared(dir) {
		if err := dropLog(dir, notify); err != nil {
			return err
		}
	}
	return failure("sharing", dir, atomicfile.WriteFile(filepath.Join(dir, sharedFolder, formatFile), fmt.Appendln(nil, version)))
}

// dropLog moves into the database what a killed run has left beside it: a write-ahead log, or half a salvage.
func dropLog(dir string, notify func(string)) error {
	if !exists(filepath.Join(dir, databaseFile+logSuffix)) && !exists(filepath.Join(dir, salvagingFile)) {
		return nil
	}
	s, err := newCache(dir, &oneHost{dir: dir, options: toWrite}, notify)
	if err != nil {
		return err
	}
	err = s.edit(func(d *database) error {
		_, err := d.db.Exec(`PRAGMA journal_mode = DELETE`)
		return err
	})
	if hasCode(err, sqlite3.SQLITE_BUSY) {
		err = fault.Inputf("the cache %s must change its form before several hosts can use it, and another process has it open: "+
			"wait for that one to end, or name another folder with --cache", dir)
	}
	return errors.Join(failure("sharing", dir, err), s.Close())
}
