package datasets

import "github.com/claimgrid/claimgrid/internal/fault"

// BadInputf returns the error for data or settings that a component finds
// unusable while it works on an item. Any other error fails that one item, but
// this one stops the run with exit status 2. It should say where, what, and what to do.
func BadInputf(format string, args ...any) error { return fault.Inputf(format, args...) }
