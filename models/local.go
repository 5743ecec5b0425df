package models

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
)

// openLocal readies a model whose weights are found at its first call, and loaded at its first cache miss.
func (m *Model) openLocal() {
	locate := relay.Once(m.hub.run.Life, m.locate)
	m.weights = func(ctx context.Context) (string, error) {
		weights, err := locate(ctx)
		return weights.Name, err
	}
	if m.spec.Has("identity") {
		m.weights = named(m.identity)
	}
	m.setRoute(nil, relay.Once(m.hub.run.Life, func(ctx context.Context) (*relay.Connection, error) {
		weights, err := locate(ctx)
		if err != nil {
			return nil, err
		}
		if m.spec.Has("identity") {
			weights.Name = m.identity
		}
		return m.hub.connectTo(m.spec, weights)
	}))
}

// locate finds the model's exact weights, and pins their name in the cache.
func (m *Model) locate(ctx context.Context) (endpoint.Weights, error) {
	stored, options := m.hub.run.Cache, m.hub.options
	key := cache.Key(sha256.Sum256(fmt.Appendf(nil, "%s\n%s", m.identity, endpoint.Pin)))
	pins, err := stored.Get([]cache.Key{key})
	if err != nil {
		return endpoint.Weights{}, err
	}
	search := endpoint.Search{Dir: options.Dir, Offline: options.Offline, Repeated: options.Repeated}
	if pins[0] != nil {
		search.Known = pins[0].Text
	}
	weights, err := m.endpoint.Local.Locate(ctx, search)
	switch {
	case ctx.Err() != nil:
		return weights, context.Cause(ctx)
	case err != nil:
		return weights, m.misuse(err)
	case weights.Name != search.Known:
		err = stored.Put(cache.Entry{Key: key, Model: weights.Name, Kind: endpoint.Pin, Answer: endpoint.Answer{Text: weights.Name}})
	}
	return weights, err
}

// connectLocal returns the connection to weights in the provider's engine, which all its models share.
func (m *Model) connectLocal(weights endpoint.Weights) (*relay.Connection, error) {
	h := m.hub
	engine := h.engines[m.spec.Type]
	if engine == nil {
		engine = m.endpoint.Local.NewEngine(h.notify)
		h.engines[m.spec.Type], h.closers = engine, append(h.closers, engine)
	}
	return m.newConnection(engine.Caller(m.spec, weights.Location), nil, weights.Name)
}
