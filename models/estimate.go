package models

import (
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// EstimateChat returns the usage that a plan expects of a chat whose prompt has so many tokens.
// The spec may be that of a derived model.
func EstimateChat(spec *settings.Spec, inputTokens int) trace.Usage {
	job := relay.Job{Kind: endpoint.Chat, MaxOutput: spec.Int("max_tokens")}
	return pricesOf(spec).Of(trace.Usage{InputTokens: inputTokens, OutputTokens: job.ExpectedOutput()})
}
