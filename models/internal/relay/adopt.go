package relay

import (
	"context"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/internal/secret"
	"github.com/claimgrid/claimgrid/trace"
)

// Adopt returns a wrapper that answers the inputs which are stored under their former keys.
// It clears those answers of secrets and, unless the run is offline, stores them under
// today's keys too. It goes inside a Lookup.
func (c *Cache) Adopt(secrets []string, formerKeyer func(Job) func(text string) cache.Key) Wrapper {
	return func(next Sender) Sender {
		return func(ctx context.Context, job Job) ([]Result, error) {
			if c.store == nil {
				return next(ctx, job)
			}
			formerKey, keys := formerKeyer(job), make([]cache.Key, len(job.Inputs))
			for i, input := range job.Inputs {
				keys[i] = formerKey(input.Text)
			}
			stored, err := c.store.Get(keys)
			if err != nil {
				return nil, err
			}
			results := make([]Result, len(keys))
			var misses []int
			var adopted []cache.Entry
			for i, found := range stored {
				if found == nil || cache.Provisional(*found) {
					misses = append(misses, i)
					continue
				}
				answer := *found
				answer.Text = secret.FromReply(answer.Text, secrets...)
				answer.Reasoning = secret.FromReply(answer.Reasoning, secrets...)
				answer.PromptCut = answer.PromptCut || job.ShowsCut(answer)
				results[i] = Result{Answer: answer, Origin: trace.Cache}
				adopted = append(adopted, cache.Entry{Key: job.Inputs[i].Key, Model: job.Identity, Kind: job.Kind, Answer: answer})
			}
			if len(adopted) > 0 && !c.offline {
				if err := c.store.Put(adopted); err != nil {
					return nil, err
				}
			}
			next.fill(ctx, job, misses, results)
			return results, nil
		}
	}
}
