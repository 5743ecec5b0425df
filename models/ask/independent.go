package ask

import (
	"cmp"
	"iter"
	"slices"

	"github.com/claimgrid/claimgrid/models"
)

// Each does some work for each of the items in turn, where the work for one item
// needs no reply of another's. It stops at the first failure, except that a reply
// which the cache lacks is reported only at the end. A run that makes no calls
// thereby meets every call that could be made at once.
func Each[T any](items iter.Seq[T], work func(item T) error) error {
	var missing error
	for item := range items {
		err := work(item)
		if err != nil && models.StatusOf(err) != models.NotCached {
			return err
		}
		missing = cmp.Or(missing, err)
	}
	return missing
}

// All is Each for a few different pieces of work.
func All(pieces ...func() error) error {
	return Each(slices.Values(pieces), func(piece func() error) error { return piece() })
}
