package relay

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/filelock"
)

// requestLocks keep the processes that share a cache from sending the same input. The first
// to ask for an input sends it, and the others wait until its reply is stored.
//
// There are several files, because the system goes through all of a file's locks to take or release one.
type requestLocks [32]*filelock.File

func newRequestLocks(cacheDir string) *requestLocks {
	var l requestLocks
	for i := range l {
		l[i] = filelock.New(filepath.Join(cacheDir, "requests", fmt.Sprint(i, ".claims")))
	}
	return &l
}

// errLocked marks the inputs that another process has locked.
var errLocked = errors.New("another process is sending the request")

// whileHeld locks those of a job's inputs that it can and calls send with them, until every input has been sent.
// No lock is held during a wait for another, so processes cannot block each other for good.
func (l *requestLocks) whileHeld(ctx context.Context, job Job, send func(Job) []Result) []Result {
	file, name := l.of(job.Inputs[0])
	if err := file.Wait(ctx, name); err != nil {
		return failAll(job, err)
	}
	results := failAll(job, ErrNotCached)
	for i, input := range job.Inputs[1:] {
		file, name := l.of(input)
		if !file.Try(name) {
			results[1+i].Err = errLocked
		}
	}
	redo(job, results, ErrNotCached, func(locked Job) []Result {
		defer l.release(locked)
		return send(locked)
	})
	return redo(job, results, errLocked, func(rest Job) []Result { return l.whileHeld(ctx, rest, send) })
}

func (l *requestLocks) of(input Input) (file *filelock.File, name string) {
	return l[int(input.Key[0])%len(l)], string(input.Key[:])
}

func (l *requestLocks) release(job Job) {
	for _, input := range job.Inputs {
		file, name := l.of(input)
		file.Release(name)
	}
}

func (l *requestLocks) close() {
	for _, file := range l {
		file.Close()
	}
}
