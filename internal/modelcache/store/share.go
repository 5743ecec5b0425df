package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/claims"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// The entries of the shared form.
const (
	sharedFolder   = "shared" // in the cache's folder; the others are in this one
	formatFile     = "format" // holds the version, and marks the cache as shared
	upkeepFile     = "upkeep.claims"
	journalPrefix  = "journal-"
	snapshotPrefix = "snapshot-"
)

// upkeep is the claim of the process that is rewriting the cache.
const upkeep = "upkeep"

func isShared(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, sharedFolder, formatFile))
	return err == nil
}

func checkFormat(dir string) error {
	path := filepath.Join(dir, sharedFolder, formatFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return failure("opening", path, err)
	}
	switch found, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil:
		return fault.Fatal(fmt.Errorf("the cache %s is damaged: it should hold the number of a format", path))
	case found > version:
		return errNewer(dir, found)
	}
	return nil
}

func upkeepClaims(dir string) *claims.File {
	return claims.New(filepath.Join(dir, sharedFolder, upkeepFile))
}

// Share gives the cache in dir the shared form, for good. Its database stays
// where it is, as the first snapshot.
func Share(dir string) error {
	if err := CheckVersion(dir); err != nil || isShared(dir) {
		return err
	}
	held := upkeepClaims(dir)
	defer held.Close()
	if err := held.Wait(context.Background(), upkeep); err != nil || isShared(dir) {
		return err
	}
	if err := dropLog(filepath.Join(dir, databaseFile)); err != nil {
		return err
	}
	return failure("sharing", dir, atomicfile.WriteFile(filepath.Join(dir, sharedFolder, formatFile), fmt.Appendln(nil, version)))
}

// dropLog moves into a database the write-ahead log that a killed run has left.
func dropLog(path string) error {
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	d, err := openDatabase(path, toWrite)
	if err != nil {
		return err
	}
	if _, err = d.db.Exec(`PRAGMA journal_mode = DELETE`); hasCode(err, sqlite3.SQLITE_BUSY) {
		err = fault.Inputf("the cache %s must change its form before several hosts can use it, and another process has it open: "+
			"wait for that one to end, or name another folder with --cache", filepath.Dir(path))
	}
	return errors.Join(d.failure("sharing", err), d.close())
}
