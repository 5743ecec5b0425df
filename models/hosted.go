package models

import (
	"context"
	"errors"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/models/internal/secret"
)

// openHosted readies a model at a server. It reads the credentials at once, so that a missing key stops a run before any work.
func (m *Model) openHosted() (err error) {
	var connection *relay.Connection
	if !m.hub.options.Offline {
		connection, err = m.connectHosted(m.identity)
	}
	m.weights = named(m.identity)
	m.setRoute(m.formerIdentity(), func(context.Context) (*relay.Connection, error) { return connection, nil })
	return err
}

// connectHosted returns the connection to the model's server. Only that learns the values of the variables
// in base_url: to the cache and the results, the model's address is as the config spells it.
func (m *Model) connectHosted(identity string) (*relay.Connection, error) {
	c, err := m.credentials()
	if err != nil {
		return nil, err
	}
	reached := m.endpoint
	if c.address != m.spec.Text("base_url") {
		reached, err = m.endpointAt(c.address)
		if err != nil {
			return nil, errors.New(secret.FromError(err.Error(), c.secrets...))
		}
	}
	caller, err := reached.Connect(c.key)
	if err != nil {
		return nil, err
	}
	return m.newConnection(caller, c.secrets, identity)
}

// endpointAt describes the model as if it had another base_url.
func (m *Model) endpointAt(address string) (endpoint.Endpoint, error) {
	provider, err := m.hub.provider(m.spec.Type)
	if err != nil {
		return endpoint.Endpoint{}, err
	}
	moved, err := provider.changed(m.spec, map[string]any{"base_url": address})
	if err != nil {
		return endpoint.Endpoint{}, err
	}
	return provider.Open(moved)
}

// formerIdentity returns the identity that the model had while its base_url spelled out what is now
// a variable, or nil. It is known only if the variable is set, which an offline run does not need.
//
// A repeated run does not use it, since a bundle must hold each reply under the key that a replay seeks.
func (m *Model) formerIdentity() *relay.FormerIdentity {
	address, values, _ := fillAddress(m.spec.Text("base_url"))
	if values == nil || m.hub.options.Repeated || m.identity != defaultIdentity(m.spec, m.endpoint) {
		return nil
	}
	former, err := m.endpointAt(address)
	if err != nil { // nothing was ever stored under such an address
		return nil
	}
	return &relay.FormerIdentity{Name: defaultIdentity(m.spec, former), Secrets: values}
}
