package models

import (
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/internal/relay"
)

// formerReplies returns the wrapper that finds a model's replies from the time when its
// base_url spelled out what is now a variable. It finds none unless the variable is set.
//
// A repeated run does not look for them: a bundle must hold each reply under the key that a replay seeks.
func (h *Hub) formerReplies(m *Model) relay.Wrapper {
	none := func(next relay.Sender) relay.Sender { return next }
	address, values, _ := fillAddress(m.spec.Text("base_url")) // an offline run needs no variable
	if values == nil || h.options.Repeated || m.identity != defaultIdentity(m.spec, m.endpoint) {
		return none
	}
	provider, err := h.provider(m.spec.Type)
	if err != nil {
		return none
	}
	former, err := provider.openAt(m.spec, address)
	if err != nil { // nothing was ever stored under such an address
		return none
	}
	identity := defaultIdentity(m.spec, former)
	return h.cache.Adopt(values, func(job relay.Job) func(text string) cache.Key { return keyerOf(identity, job, job.Repeat) })
}
