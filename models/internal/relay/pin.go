package relay

import (
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// Pinned returns the name of the weights that was last stored under key, or "".
func (c *Cache) Pinned(key cache.Key) (string, error) {
	if c.opening.Do(c.open); c.err != nil || c.store == nil {
		return "", c.err
	}
	stored, err := c.store.Get([]cache.Key{key})
	if err != nil || stored[0] == nil {
		return "", err
	}
	return stored[0].Text, nil
}

// Pin stores the name of some weights under key. It follows a call to Pinned,
// and does nothing offline.
func (c *Cache) Pin(key cache.Key, weights string) error {
	if c.offline {
		return nil
	}
	return c.store.Put([]cache.Entry{{Key: key, Model: weights, Kind: endpoint.Pin, Answer: endpoint.Answer{Text: weights}}})
}
