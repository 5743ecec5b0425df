package relay

import (
	"slices"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/internal/secret"
)

// A FormerIdentity is the one that a model had while its base_url spelled out what is now a variable.
type FormerIdentity struct {
	Name    string
	Secrets []string // the values of the variables, which its replies may hold
}

// adopt returns the results that are stored for a job under the former identity.
// It clears them of secrets, and stores them under the job's own keys too.
func (f *FormerIdentity) adopt(stored *Cache, job Job) []Result {
	former := job.with(slices.Clone(job.Inputs))
	former.Identity = f.Name
	key := former.Keyer()
	for i, input := range former.Inputs {
		former.Inputs[i].Key = key(input.Text)
	}
	results := stored.lookUp(former)
	var adopted []cache.Entry
	for i := range results {
		answer := &results[i].Answer
		if cache.Provisional(*answer) {
			results[i] = notCached
		}
		if results[i].Err != nil {
			continue
		}
		answer.Text, answer.Reasoning = secret.FromReply(answer.Text, f.Secrets...), secret.FromReply(answer.Reasoning, f.Secrets...)
		answer.PromptCut = answer.PromptCut || job.ShowsCut(*answer)
		adopted = append(adopted, cache.Entry{Key: job.Inputs[i].Key, Model: job.Identity, Kind: job.Kind, Answer: *answer})
	}
	if err := stored.Put(adopted...); err != nil {
		return failAll(job, err)
	}
	return results
}
