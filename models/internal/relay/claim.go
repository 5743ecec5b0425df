package relay

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/internal/filelock"
)

// Claim does for the processes that share a cache what a Merger does within
// one: an input is sent by the first to ask, and the others wait for it to be
// stored. It goes outside a Lookup, and inside Gather, which so bounds the claims held at once.
func (c *Cache) Claim(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		results, waiting := make([]Result, len(job.Inputs)), make([]int, len(job.Inputs))
		for i := range waiting {
			waiting[i] = i
		}
		// No claim is held during a wait for another, so processes cannot block each other for good.
		for len(waiting) > 0 {
			file, name := c.claims.of(job.Inputs[waiting[0]])
			if err := file.Wait(ctx, name); err != nil {
				return nil, err
			}
			own, others := c.claims.tryAll(job, waiting[1:])
			own = slices.Insert(own, 0, waiting[0])
			if err := c.sendClaimed(ctx, next, job, own, results); err != nil {
				return nil, err
			}
			waiting = others
		}
		return results, nil
	}
}

// keyClaims are the files that hold the claims on requests. There are several,
// because the system goes through all of a file's locks to take or release one.
type keyClaims [32]*filelock.File

func newKeyClaims(dir string) (files keyClaims) {
	for i := range files {
		files[i] = filelock.New(filepath.Join(dir, "requests", fmt.Sprint(i, ".claims")))
	}
	return files
}

// of returns the file and the name of an input's claim.
func (k *keyClaims) of(input Input) (*filelock.File, string) {
	return k[int(input.Key[0])%len(k)], string(input.Key[:])
}

func (k *keyClaims) close() {
	for _, file := range k {
		file.Close()
	}
}

// tryAll sorts the inputs at some places of a job into those that it could claim and the others.
func (k *keyClaims) tryAll(job Job, places []int) (own, others []int) {
	for _, place := range places {
		file, name := k.of(job.Inputs[place])
		if file.Try(name) {
			own = append(own, place)
		} else {
			others = append(others, place)
		}
	}
	return own, others
}

// sendClaimed fills in the results at the claimed places, and releases them.
func (c *Cache) sendClaimed(ctx context.Context, next Sender, job Job, places []int, results []Result) error {
	defer func() {
		for _, place := range places {
			file, name := c.claims.of(job.Inputs[place])
			file.Release(name)
		}
	}()
	if err := c.store.Refresh(); err != nil {
		return err
	}
	next.fill(ctx, job, places, results)
	return nil
}
