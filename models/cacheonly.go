package models

import (
	"context"

	"github.com/claimgrid/claimgrid/internal/rehearsal"
)

// CacheOnly returns a context under which calls are answered from the cache, or fail with NotCached.
func CacheOnly(ctx context.Context) context.Context { return rehearsal.Begin(ctx) }
