// Package filelock lets processes that share a folder tell each other what they
// are working on, so that costly work is done once.
//
// A claim is a lock on one byte of an empty file, at a place given by the hash
// of its name. The system drops it when its holder dies, so none goes stale,
// and network file systems honour it across hosts. Where there are no locks,
// every claim is granted: work may then be repeated, so the safety of stored
// data must never rest on a claim.
package filelock

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// The pause between two tries at a claim doubles from the first of these to the second.
const (
	shortestPause = 5 * time.Millisecond
	longestPause  = time.Second
)

// A File holds one process's claims. It keeps out other processes, and not
// other goroutines that use the same File.
type File struct {
	path    string
	opening sync.Once
	file    *os.File // nil if it could not be opened
}

// New returns the claims in the file at path, which is made when first needed.
func New(path string) *File { return &File{path: path} }

func (f *File) open() {
	if os.MkdirAll(filepath.Dir(f.path), 0o777) == nil {
		f.file, _ = os.OpenFile(f.path, os.O_RDWR|os.O_CREATE, 0o666) // without it, claims are granted
	}
}

// Try claims a name, and reports false if another process has it.
func (f *File) Try(name string) bool {
	f.opening.Do(f.open)
	return f.file == nil || lock(f.file, place(name))
}

// Wait claims a name as soon as no other process has it.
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

// Release gives up a name that was claimed.
func (f *File) Release(name string) {
	if f.file != nil {
		unlock(f.file, place(name))
	}
}

// Close gives up every claim.
func (f *File) Close() {
	if f.opening.Do(func() {}); f.file != nil {
		_ = f.file.Close() // nothing was written
	}
}

func place(name string) int64 {
	sum := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 2)
}
