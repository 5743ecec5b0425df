package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Model is one configured model of a Hub. It is safe for concurrent use.
//
// A call that gives no usable answer returns a *Failure. Two kinds of error are
// returned as they are: the context's, and those for which fault.EndsRun holds.
type Model struct {
	hub        *Hub
	name       string
	identity   string
	spec       *settings.Spec
	endpoint   endpoint.Endpoint
	prices     relay.Prices
	route      *relay.Route
	configured *Model // the model itself or, for a derived one, the one that it all began from

	// A hosted, a local and a derived model differ in these two, which hosted.go, local.go and derived.go set.
	weights func(context.Context) (string, error)            // returns the name under which answers are cached
	connect func(context.Context) (*relay.Connection, error) // never called offline
}

// named returns the weights of a model that need not be looked for.
func named(identity string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return identity, nil }
}

// RunsLocally reports whether the provider runs the weights itself.
func (m *Model) RunsLocally() bool { return m.endpoint.Local != nil }

func (m *Model) checkSettings() error {
	if m.spec.Text("model") == "" {
		return errors.New(`key "model" is empty: give the model's name at the server`)
	}
	if m.endpoint.Mistake != nil && !m.hub.options.Repeated {
		return m.endpoint.Mistake
	}
	if window := m.spec.Int("context_window"); window > 0 && m.spec.Int("max_tokens") >= window {
		return fmt.Errorf("max_tokens leaves no room for a prompt: set it below context_window, which is %d", window)
	}
	return cmp.Or(cache.CheckIdentity(m.identity), m.checkListed(), m.checkPrice("input_price"))
}

// checkPrice refuses a model that lacks a price under a budget.
func (m *Model) checkPrice(key string) error {
	if m.hub.run.Budget == nil || m.spec.Has(key) {
		return nil
	}
	return fmt.Errorf("a budget needs its prices: set %s to the price of a million tokens, or to 0 if it is free", key)
}

// Concurrency returns the most requests that the model has in flight.
func (m *Model) Concurrency() int { return max(1, m.spec.Int("concurrency")) }

// Identity returns the model's name in the cache: the identity that the config
// declares, or else "MODEL@ADDRESS". A spec's digest leaves out the address, so
// a stored stage made from the model's answers should be keyed by both.
func (m *Model) Identity() string { return m.identity }

// Address returns where the model is reached, without its name.
func (m *Model) Address() string { return m.endpoint.Address }

// Weights names the model's exact weights: "ID@COMMIT" or a folder's checksum
// for a local model, and Identity for any other. It starts no worker. The cache
// remembers the name, so that an offline run and a replay find it with no
// network and no folder. Offline, a model that the cache has never seen gets a
// name under which nothing is stored.
func (m *Model) Weights(ctx context.Context) (string, error) {
	weights, err := m.weights(ctx)
	return weights, m.failure(ctx, err)
}

// newJob returns a job, as yet without inputs, for the request that word returns.
func (m *Model) newJob(ctx context.Context, kind endpoint.Kind, word func() (any, error)) (relay.Job, error) {
	identity, err := m.Weights(ctx)
	if err != nil {
		return relay.Job{}, err
	}
	job := relay.Job{Model: m.name, Identity: identity, Kind: kind, FixedWindow: m.RunsLocally()}
	job.Worded, err = word()
	if err == nil {
		job.Body, err = json.Marshal(job.Worded)
	}
	if err != nil {
		return relay.Job{}, m.misuse(err)
	}
	return job, nil
}

// misuse marks an error as the config's fault, which ends the run.
func (m *Model) misuse(err error) error { return fault.Inputf("model %q: %w", m.name, err) }

// failure makes a Failure of an error from the relay, unless it ends the run or is the context's.
func (m *Model) failure(ctx context.Context, err error) error {
	if err == nil || fault.EndsRun(err) || errors.Is(err, context.Cause(ctx)) {
		return err
	}
	if _, stopped := errors.AsType[*relay.Stop](err); stopped || errors.Is(err, relay.ErrClosed) {
		return Failf(Stopped, "model %q is stopped: %v", m.name, err)
	}
	if errors.Is(err, relay.ErrNotCached) {
		return Failf(NotCached, "model %q: %v", m.name, err)
	}
	return Failf(Errored, "model %q: %v", m.name, err)
}

// outcome returns the error for a result that has no usable answer.
func (m *Model) outcome(ctx context.Context, job relay.Job, result relay.Result) error {
	if result.Err != nil {
		return m.failure(ctx, result.Err)
	}
	if err := m.checkServed(job.Identity, result.Served); err != nil {
		return err
	}
	switch result.Finish {
	case endpoint.Shortened:
		m.noteCut(ctx)
	case endpoint.Refused:
		return Failf(Refused, "model %q declined to answer", m.name)
	case endpoint.Filtered:
		return Failf(Filtered, "model %q: a content filter blocked the prompt or the reply", m.name)
	case endpoint.CutOff:
		return Failf(CutOff, "model %q: the reply ended before it was complete: %s", m.name, m.cutOffAdvice(result.Reason))
	case endpoint.TooLong:
		return Failf(TooLong, "model %q: the input exceeds the context window: shorten it, or raise the window (%s)", m.name, result.Text)
	}
	return nil
}

// cutOffAdvice says how to get a whole reply. A server's window is not in the cache's
// key, so after enlarging that, the stored reply has to be pruned.
func (m *Model) cutOffAdvice(reason string) string {
	if reason != "" {
		return fmt.Sprintf(`the server gave the finish reason %q; once its cause is gone, run "claimgrid cache prune --failed"`, reason)
	}
	if m.endpoint.SendsWindow || m.RunsLocally() {
		return "raise max_tokens or context_window"
	}
	return `raise max_tokens; or, if the server's window was full, enlarge that and run "claimgrid cache prune --failed"`
}

func (m *Model) noteCut(ctx context.Context) {
	trace.Count(ctx, "truncated", 1)
	trace.Warn(ctx, fmt.Sprintf("a text was cut to fit the context window of model %q", m.name))
}

// record returns the part of a call's record that all kinds of call have.
func (m *Model) record(step string, job relay.Job, input relay.Input, result relay.Result, err error) trace.Call {
	usage, prices := result.Usage(), m.prices
	if result.Origin == trace.Missing || result.Origin == trace.Pending {
		usage = trace.Usage{InputTokens: input.Tokens, OutputTokens: job.ExpectedOutput()}
		prices = prices.Times(m.priceFactor(job.Kind))
	}
	return trace.Call{
		Step: step, Model: m.name, Key: input.Key.String(), Served: result.Served, Status: string(StatusOf(err)),
		Usage: prices.Of(usage), Origin: result.Origin, Identity: job.Identity, Checksum: m.checksum(job, input, result),
	}
}
