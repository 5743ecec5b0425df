package models

import (
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
)

// A run may keep what an earlier one made of some replies. This file says whether those would be given again.

// checksum returns the trace.Call.Checksum of a result. A server is asked again
// for an input that it refused as too long, unless a shorter form takes its place.
func (m *Model) checksum(job relay.Job, input relay.Input, result relay.Result) uint64 {
	if result.Err != nil {
		return 0
	}
	if cache.Provisional(result.Answer) && !job.FixedWindow {
		if _, canShorten := m.shorter(job.Kind, input.Text); job.Kind == endpoint.Chat || !m.mayCut(job) || !canShorten {
			return 0
		}
	}
	return cache.Checksum(&result.Answer)
}

// Checksums returns the cache.Checksum of the reply that is stored under each key, or 0 where there is none.
func (h *Hub) Checksums(keys []cache.Key) ([]uint64, error) {
	answers, err := h.run.Cache.Get(keys)
	if err != nil {
		return nil, err
	}
	sums := make([]uint64, len(keys))
	for i, answer := range answers {
		if answer != nil {
			sums[i] = cache.Checksum(answer)
		}
	}
	return sums, nil
}

// NoteServed holds the run's replies from one identity to the name that kept ones gave. It reports false if they have given another.
func (h *Hub) NoteServed(identity, name string) bool { return h.served.note(identity, name) == name }
