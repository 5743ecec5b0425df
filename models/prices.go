package models

import (
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// cacheWriteFactor is how much dearer than plain input Anthropic makes a write to its prompt cache.
const cacheWriteFactor = 1.25

func pricesOf(spec *settings.Spec) relay.Prices {
	price := func(key string, unset float64) float64 {
		if spec.Has(key) {
			return spec.Float(key)
		}
		return unset
	}
	input := spec.Float("input_price")
	return relay.Prices{
		Input: input, Output: spec.Float("output_price"),
		CacheRead: price("cache_read_price", input), CacheWrite: price("cache_write_price", cacheWriteFactor*input),
		NoInput: !spec.Has("input_price"), NoOutput: !spec.Has("output_price"),
	}
}

// EstimateChat returns the usage that a plan expects of a chat whose prompt has so many tokens.
// The spec may be that of a derived model.
func EstimateChat(spec *settings.Spec, inputTokens int) trace.Usage {
	job := relay.Job{Kind: endpoint.Chat, MaxOutput: spec.Int("max_tokens")}
	return pricesOf(spec).Of(trace.Usage{InputTokens: inputTokens, OutputTokens: job.ExpectedOutput()})
}
