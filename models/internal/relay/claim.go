package relay

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/internal/claims"
)

// Claim does for the processes that share a cache what a Merger does within
// one: an input is sent by the first to ask, and the others wait for it to be
// stored. It goes outside a Lookup, and inside Gather, which so bounds the claims
// held at once: the system takes longer over each the more there are.
func (c *Cache) Claim(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		results, waiting := make([]Result, len(job.Inputs)), make([]int, len(job.Inputs))
		for i := range waiting {
			waiting[i] = i
		}
		// No claim is held during a wait for another, so processes cannot block each other for good.
		for len(waiting) > 0 {
			if err := c.claims.Wait(ctx, claimName(job.Inputs[waiting[0]])); err != nil {
				return nil, err
			}
			own, others := claimAll(c.claims, job, waiting[1:])
			own = slices.Insert(own, 0, waiting[0])
			if err := c.sendClaimed(ctx, next, job, own, results); err != nil {
				return nil, err
			}
			waiting = others
		}
		return results, nil
	}
}

func claimName(input Input) string { return string(input.Key[:]) }

// claimAll sorts the inputs at some places of a job into those that it could claim and the others.
func claimAll(file *claims.File, job Job, places []int) (own, others []int) {
	for _, place := range places {
		if file.Try(claimName(job.Inputs[place])) {
			own = append(own, place)
		} else {
			others = append(others, place)
		}
	}
	return own, others
}

// sendClaimed fills in the results at the claimed places, and releases them.
func (c *Cache) sendClaimed(ctx context.Context, next Sender, job Job, places []int, results []Result) error {
	defer func() {
		for _, place := range places {
			c.claims.Release(claimName(job.Inputs[place]))
		}
	}()
	if err := c.store.Refresh(); err != nil {
		return err
	}
	for i, result := range next.Each(ctx, job.only(places)) {
		results[places[i]] = result
	}
	return nil
}
