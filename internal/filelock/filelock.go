// Package filelock keeps processes that share a folder from doing the same work at once.
//
// A lock has a name, and is held on one byte of a file, at a place given by the name's hash.
// The system drops it when its holder dies, so none goes stale, and network file systems honour
// it across hosts. Where a file system has no locks, every one is granted: work may then be
// repeated, so the safety of stored data must never rest on a lock.
package filelock

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// The pause between two tries at a lock doubles from the first of these to the second.
const (
	shortestPause = 5 * time.Millisecond
	longestPause  = time.Second
)

var errTaken = errors.New("another process has the lock")

// A File holds one process's locks. It keeps out other processes, and not
// other goroutines that use the same File.
type File struct {
	path    string
	opening sync.Once
	file    *os.File
	err     error // why file is nil
}

// New returns the locks in the file at path, which is made when first needed.
func New(path string) *File { return &File{path: path} }

func (f *File) open() {
	f.err = os.MkdirAll(filepath.Dir(f.path), 0o777)
	if f.err == nil {
		f.file, f.err = os.OpenFile(f.path, os.O_RDWR|os.O_CREATE, 0o666)
	}
}

func (f *File) take(name string) error {
	f.opening.Do(f.open)
	if f.file == nil {
		return f.err
	}
	return lock(f.file, place(name))
}

// Check returns an error if the file can hold no locks, so that every one will be granted.
func (f *File) Check() error {
	const unused = ""
	err := f.take(unused)
	if err == nil {
		f.Release(unused)
	}
	if errors.Is(err, errTaken) {
		return nil
	}
	return err
}

// Try takes a lock, and reports false if another process has it.
func (f *File) Try(name string) bool { return !errors.Is(f.take(name), errTaken) }

// Wait takes a lock as soon as no other process has it.
func (f *File) Wait(ctx context.Context, name string) error {
	for pause := shortestPause; !f.Try(name); pause = min(2*pause, longestPause) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Release gives up a lock that was taken.
func (f *File) Release(name string) {
	if f.file != nil {
		unlock(f.file, place(name))
	}
}

// Close gives up every lock.
func (f *File) Close() {
	f.opening.Do(func() { f.err = os.ErrClosed })
	if f.file != nil {
		unlockAll(f.file)
		_ = f.file.Close() // nothing was written
	}
}

func place(name string) int64 {
	sum := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 2)
}
