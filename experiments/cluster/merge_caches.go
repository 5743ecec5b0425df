package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/results/folders"
)

// joinCaches returns the cache that holds the replies of all the shards.
func (m *merger) joinCaches() (string, error) {
	var caches []string
	for _, from := range m.sources {
		if cache := folders.ReadPlaces(from.dir).Cache; len(from.Models) > 0 && cache != "" {
			caches = lists.AppendNew(caches, cache)
		}
	}
	if len(caches) < 2 {
		return cmp.Or(append(caches, folders.ReadPlaces(m.shards.first.dir).Cache)...), nil
	}
	for _, dir := range caches {
		if sameFolder(dir, m.cache) {
			continue
		}
		if !cache.Exists(dir) {
			m.summary.Warnings = lists.AppendNew(m.summary.Warnings,
				"a shard's cache was not at hand for the merge: import its replies before you bundle the run")
			continue
		}
		if err := copyReplies(dir, m.cache); err != nil {
			return "", fmt.Errorf("copying the replies in %s to %s: %w", dir, m.cache, err)
		}
	}
	return paths.Absolute(m.cache), nil
}

func copyReplies(from, to string) error {
	source, err := cache.OpenToRead(from, nil)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := cache.Open(to, nil)
	if err != nil {
		return err
	}
	r, w := io.Pipe()
	exported := make(chan struct{})
	go func() {
		defer close(exported)
		_, err := source.Export(w, nil)
		w.CloseWithError(err)
	}()
	_, _, err = target.Import(r)
	r.CloseWithError(err)
	<-exported
	return errors.Join(err, target.Close())
}
