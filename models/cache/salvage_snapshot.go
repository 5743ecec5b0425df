package cache

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
)

// verifySnapshot looks for damage in the newest snapshot of the shared cache in dir.
func verifySnapshot(dir, check string) error {
	found, err := list(dir)
	if err != nil {
		return failure("reading", dir, err)
	}
	base, err := openSnapshot(dir, found.generation)
	if errors.Is(err, fs.ErrNotExist) { // a compaction has just replaced it
		return nil
	}
	if err != nil {
		return failure("reading", dir, err)
	}
	defer base.close()
	if base.database == nil {
		return nil
	}
	return base.database.verify(check)
}

// salvageSnapshot does nothing if another process has salvaged the snapshot already.
func salvageSnapshot(dir string) (notice string, err error) {
	locks := upkeepLocks(dir)
	defer locks.Close()
	if err := locks.Wait(context.Background(), upkeep); err != nil {
		return "", err
	}
	if err := verifySnapshot(dir, fullCheck); !isDamage(err) {
		return "", err
	}
	d, err := newDraft(dir, filepath.Join(dir, sharedFolder), (*draft).rebuildSnapshot)
	if err != nil {
		return "", err
	}
	defer d.discard()
	replies, err := d.count()
	kept := keptPath(dir, databaseFile)
	if err == nil {
		err = copyFile(snapshotPath(dir, d.generation), kept)
	}
	if err == nil {
		err = d.publish()
	}
	if errors.Is(err, errRewritten) {
		return "", nil
	}
	return salvageNotice(dir, replies, kept), failure("repairing", dir, err)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return atomicfile.Write(to, func(target io.Writer) error {
		_, err := io.Copy(target, source)
		return err
	})
}
