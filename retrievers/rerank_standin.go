package retrievers

import (
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
)

// A plan, or an offline run, makes no calls: one that the cache lacks fails
// with models.NotCached. On that status alone a retriever carries on, so that
// every missing call is counted, and returns stand-in hits beside the error.

// failed reports whether err is a reason to stop searching.
func failed(err error) bool {
	return err != nil && models.StatusOf(err) != models.NotCached
}

// gravest returns the first error of the gravest kind: one that ends the run,
// then one that fails the item, then a call that is not cached.
func gravest(errs ...error) error {
	var worst error
	for _, err := range errs {
		if fault.EndsRun(err) {
			return err
		}
		if worst == nil || failed(err) && !failed(worst) {
			worst = err
		}
	}
	return worst
}
