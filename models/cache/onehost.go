package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/filelock"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// The names that the database has during a salvage, until the last step.
const (
	salvagingFile = databaseFile + ".salvaging"
	rebuiltFile   = databaseFile + ".rebuilt"
)

var errMoved = fault.Fatal(errors.New("another process replaced the cache's file meanwhile: try again"))

// A oneHost is the form of a cache for one machine: a database that processes write side by side.
//
// A salvage puts a new file in its place while other processes may have the old
// one open. It moves the old file before it reads it, and a writer checks after
// each commit that its file has not moved. So a reply is either salvaged or written again.
type oneHost struct {
	dir     string
	options string // how the database is opened

	mu       sync.RWMutex
	database *database // nil unless open
	file     fs.FileInfo
}

func (h *oneHost) path(name string) string { return filepath.Join(h.dir, name) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// open returns errMoved, which calls for repair, if the file is absent or a salvage has not ended.
func (h *oneHost) open() error {
	if exists(h.path(salvagingFile)) {
		return errMoved
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.connect()
}

func (h *oneHost) connect() (err error) {
	h.file, err = os.Stat(h.path(databaseFile))
	if errors.Is(err, fs.ErrNotExist) {
		return errMoved
	}
	if err != nil {
		return failure("opening", h.dir, err)
	}
	h.database, err = openDatabase(h.path(databaseFile), h.options)
	if h.options == toRead && cannotLock(err) {
		h.database, err = openDatabase(h.path(databaseFile), frozen)
	}
	if err != nil && h.moved() {
		return errMoved
	}
	return err
}

// moved reports whether the file that was opened is no longer the cache's.
func (h *oneHost) moved() bool {
	now, err := os.Stat(h.path(databaseFile))
	return err != nil || !os.SameFile(h.file, now)
}

func (h *oneHost) find(keys []Key) ([]*endpoint.Answer, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if h.database == nil {
		return nil, errMoved
	}
	answers, err := h.database.find(keys)
	if err != nil && h.moved() {
		return nil, errMoved
	}
	return answers, err
}

// edit fails if the work was done on a file that is no longer the cache's.
func (h *oneHost) edit(work func(*database) error) error {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if h.database == nil {
		return errMoved
	}
	err := work(h.database)
	if h.moved() {
		return errMoved
	}
	return err
}

func (h *oneHost) view(work func(*database) error) error { return h.edit(work) }

func (h *oneHost) keep(groups [][]Entry) error {
	return h.edit(func(d *database) error { return d.keep(groups) })
}

// refresh has only to notice a new file, since a reader sees each commit at once.
func (h *oneHost) refresh() error { return h.edit(func(*database) error { return nil }) }

func (h *oneHost) verify() error {
	return h.edit(func(d *database) error { return d.verify(quickCheck) })
}

// repair opens the file that is the cache's now. It makes one if there is none,
// and salvages one that is damaged.
func (h *oneHost) repair(damaged bool) (notice string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	locks := filelock.New(h.path(upkeepFile))
	defer locks.Close()
	if err := locks.Wait(context.Background(), upkeep); err != nil {
		return "", err
	}
	_ = h.disconnect() // a damaged file may not close well
	if damaged && !exists(h.path(salvagingFile)) {
		err = h.setAsideIfDamaged()
	}
	switch {
	case err != nil:
	case exists(h.path(salvagingFile)):
		notice, err = h.salvage()
	case h.options == toWrite:
		err = createEmpty(h.path(databaseFile))
	}
	if err != nil {
		return "", failure("repairing", h.dir, err)
	}
	return notice, h.connect()
}

// setAsideIfDamaged looks again, since another process may have salvaged the file already.
func (h *oneHost) setAsideIfDamaged() error {
	err := h.connect()
	if err == nil {
		err = h.database.verify(fullCheck)
		_ = h.disconnect()
	}
	if !isDamage(err) {
		return err
	}
	return os.Rename(h.path(databaseFile), h.path(salvagingFile))
}

// salvage can be killed at any step, and then called again.
func (h *oneHost) salvage() (notice string, err error) {
	path, damaged := h.path(databaseFile), h.path(salvagingFile)
	if !exists(path) {
		if err := h.replaceDamaged(); err != nil {
			return "", err
		}
	}
	if err := h.connect(); err != nil {
		return "", err
	}
	replies, err := h.database.count()
	if err := errors.Join(err, h.disconnect()); err != nil {
		return "", err
	}
	kept := keptPath(h.dir, databaseFile)
	if err := ifPresent(os.Rename(damaged+logSuffix, kept+logSuffix)); err != nil {
		return "", err
	}
	return salvageNotice(h.dir, replies, kept), os.Rename(damaged, kept)
}

func (h *oneHost) replaceDamaged() error {
	path, damaged, draft := h.path(databaseFile), h.path(salvagingFile), h.path(rebuiltFile)
	err := errors.Join(
		ifPresent(os.Rename(path+logSuffix, damaged+logSuffix)),
		ifPresent(os.Remove(path+"-shm")),
		ifPresent(os.Remove(draft)),
	)
	if err != nil {
		return err
	}
	rebuilt, err := rebuild(damaged, draft)
	if err != nil {
		return err
	}
	if err := errors.Join(rebuilt.close(), flush(draft)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// ifPresent drops the error of a file that is not there.
func ifPresent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// createEmpty leaves a file that exists unopened, since closing it would drop SQLite's locks.
func createEmpty(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (h *oneHost) disconnect() error {
	if h.database == nil {
		return nil
	}
	err := h.database.close()
	h.database = nil
	return err
}

// close keeps the closed database, which refuses any further use.
func (h *oneHost) close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.database == nil {
		return nil
	}
	return h.database.close()
}
