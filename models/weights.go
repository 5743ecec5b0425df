package models

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/settings"
)

// Weights names the model's exact weights: "ID@COMMIT" or a folder's checksum
// for a local model, and Identity for any other. It starts no worker. The cache
// remembers the name, so that an offline run and a replay find it with no
// network and no folder. Offline, a model that the cache has never seen gets a
// name under which nothing is stored.
func (m *Model) Weights(ctx context.Context) (string, error) {
	if m.locate == nil || m.spec.Has("identity") {
		return m.identity, nil
	}
	weights, err := m.locate(ctx)
	return weights.Name, m.outcome(ctx, relay.Result{Err: err})
}

// Address returns where the model is reached, without its name.
func (m *Model) Address() string { return m.endpoint.Address }

// pinned returns the model under the identity that its answers are cached by.
func (m *Model) pinned(ctx context.Context) (*Model, error) {
	if m.locate == nil {
		return m, nil
	}
	exact := *m
	var err error
	exact.identity, err = m.Weights(ctx)
	return &exact, err
}

// openLocal readies a model whose weights are found at its first call, and
// loaded at its first cache miss.
func (h *Hub) openLocal(m *Model) {
	m.locate = relay.Once(h.life, func(ctx context.Context) (endpoint.Weights, error) {
		key := cache.Key(sha256.Sum256(fmt.Appendf(nil, "%s\n%s", m.identity, endpoint.Pin)))
		known, err := h.cache.Pinned(key)
		if err != nil {
			return endpoint.Weights{}, err
		}
		weights, err := m.endpoint.Local.Locate(ctx, endpoint.Search{Dir: h.options.Dir, Known: known, Offline: h.options.Offline, Repeated: h.options.Repeated})
		switch {
		case ctx.Err() != nil:
			return weights, context.Cause(ctx)
		case err != nil:
			return weights, m.misuse(err)
		case weights.Name != known:
			err = h.cache.Pin(key, weights.Name)
		}
		return weights, err
	})
	h.postpone(m, func(ctx context.Context) (*Model, error) {
		weights, err := m.locate(ctx)
		if err != nil {
			return nil, err
		}
		if m.spec.Has("identity") {
			weights.Name = m.identity
		}
		return h.reach(m.spec, weights)
	})
}

// Derive returns a model that is reached like m, has other weights, and is
// known to the cache as identity. build returns their folder or hosted id. It
// runs once, at the first cache miss, outside timeouts, retries and limits, and
// under a context that ends with the run. Offline it never runs.
func (m *Model) Derive(name, identity string, build func(context.Context) (model string, err error)) (*Model, error) {
	derived := *m
	derived.name, derived.identity, derived.locate = name, identity, nil
	if err := cache.CheckIdentity(identity); err != nil {
		return nil, derived.misuse(err)
	}
	if derived.base == nil {
		derived.base = m
	}
	m.hub.postpone(&derived, func(ctx context.Context) (*Model, error) {
		model, err := build(ctx)
		if err != nil {
			return nil, err
		}
		spec, err := m.hub.respell(m.spec, name, model)
		if err != nil {
			return nil, derived.misuse(err)
		}
		weights := endpoint.Weights{Name: identity, Location: model}
		if derived.base.locate != nil {
			base, err := derived.base.Weights(ctx)
			if err != nil {
				return nil, err
			}
			weights.Name += cache.From + base
		}
		return m.hub.reach(spec, weights)
	})
	return &derived, nil
}

// postpone has m answer from the cache, and from what connect returns once the cache falls short.
func (h *Hub) postpone(m *Model, connect func(context.Context) (*Model, error)) {
	if h.options.Offline {
		m.send = h.cache.Lookup(h.cache.Miss)
		return
	}
	m.connected = relay.Once(h.life, connect)
	m.send = h.cache.Lookup(func(ctx context.Context, job relay.Job) ([]relay.Result, error) {
		connected, err := m.connected(ctx)
		if err != nil {
			return nil, err
		}
		return connected.send(ctx, job)
	})
}

// respell returns a spec with another name and model.
func (h *Hub) respell(spec *settings.Spec, name, model string) (*settings.Spec, error) {
	provider, err := h.provider(spec.Type)
	if err != nil {
		return nil, err
	}
	keys, table := provider.AllKeys(), map[string]any{}
	for key, value := range spec.All() {
		if _, ok := settings.Find(keys, key.Name); ok && key.Name != "revision" {
			table[key.Name] = value
		}
	}
	table["model"] = model
	other, err := settings.Decode(spec.Type, keys, table, nil)
	if err == nil {
		other.Name = name
	}
	return other, err
}

// reach returns a connected model that stores its answers as those of weights.
func (h *Hub) reach(spec *settings.Spec, weights endpoint.Weights) (*Model, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m, err := h.describe(spec)
	if err != nil {
		return nil, openError(spec, err)
	}
	m.identity = weights.Name
	if local := m.endpoint.Local; local != nil {
		if h.engines[spec.Type] == nil {
			h.engines[spec.Type] = local.NewEngine(h.notify)
			h.closers = append(h.closers, h.engines[spec.Type])
		}
		m.endpoint.Connect = func(string) (endpoint.Caller, error) { return h.engines[spec.Type].Caller(spec, weights.Location), nil }
	}
	if m.send, err = h.connect(m); err != nil {
		return nil, openError(spec, err)
	}
	return m, nil
}
