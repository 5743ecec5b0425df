package models

import (
	"cmp"
	"context"
	"crypto/sha256"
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
	name     string
	identity string
	spec     *settings.Spec
	endpoint endpoint.Endpoint
	prices   relay.Prices
	budgeted bool
	send     relay.Sender
	hub      *Hub
	caller   endpoint.Caller // nil offline, and if connected is set

	locate    func(context.Context) (endpoint.Weights, error) // set for a local model
	connected func(context.Context) (*Model, error)           // set online for a local or derived model
	base      *Model                                          // the configured model behind a derived one
}

func newModel(spec *settings.Spec, e endpoint.Endpoint) (*Model, error) {
	m := &Model{
		name:     cmp.Or(spec.Name, spec.Text("model")),
		identity: cmp.Or(spec.Text("identity"), defaultIdentity(spec, e)),
		spec:     spec,
		endpoint: e,
		prices:   pricesOf(spec),
	}
	switch window := spec.Int("context_window"); {
	case spec.Text("model") == "":
		return nil, errors.New(`key "model" is empty: give the model's name at the server`)
	case window > 0 && spec.Int("max_tokens") >= window:
		return nil, fmt.Errorf("max_tokens leaves no room for a prompt: set it below context_window, which is %d", window)
	}
	return m, cache.CheckIdentity(m.identity)
}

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

// Concurrency returns the most requests that the model has in flight.
func (m *Model) Concurrency() int { return max(1, m.spec.Int("concurrency")) }

// Identity returns the model's name in the cache: the identity that the config
// declares, or else "MODEL@ADDRESS". A spec's digest leaves out the address, so
// a stored stage made from the model's answers should be keyed by both.
func (m *Model) Identity() string { return m.identity }

// job words a request as the provider will send it.
func (m *Model) job(kind endpoint.Kind, body any, err error) (relay.Job, error) {
	job := relay.Job{Model: m.name, Identity: m.identity, Kind: kind, FixedWindow: m.endpoint.Local != nil}
	if err == nil {
		job.Body, err = json.Marshal(body)
	}
	if err != nil {
		return job, m.misuse(err)
	}
	return job, nil
}

func (m *Model) misuse(err error) error { return fault.Inputf("model %q: %w", m.name, err) }

// keyer returns the function that gives each of a job's texts its cache key.
// Stored replies are found by these bytes, so they change only with the
// cache's format version.
func (m *Model) keyer(job relay.Job, repeat int) func(text string) cache.Key {
	return keyerOf(m.identity, job, repeat)
}

func keyerOf(identity string, job relay.Job, repeat int) func(text string) cache.Key {
	shared := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d\n%s", identity, job.Kind, repeat, job.Body))
	return func(text string) cache.Key { return sha256.Sum256(append(shared[:], text...)) }
}

// outcome returns the error for a result that has no usable answer.
func (m *Model) outcome(ctx context.Context, result relay.Result) error {
	_, stopped := errors.AsType[*relay.Stop](result.Err)
	switch err := result.Err; {
	case fault.EndsRun(err), err != nil && errors.Is(err, context.Cause(ctx)):
		return err
	case stopped, errors.Is(err, relay.ErrClosed):
		return Failf(Stopped, "model %q is stopped: %v", m.name, err)
	case errors.Is(err, relay.ErrNotCached):
		return Failf(NotCached, "model %q: %v", m.name, err)
	case err != nil:
		return Failf(Errored, "model %q: %v", m.name, err)
	}
	if err := m.checkServed(result.Served); err != nil {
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
		return Failf(CutOff, "model %q: the reply ended before it was complete: %s", m.name, m.cutOffCure(result.Reason))
	case endpoint.TooLong:
		return Failf(TooLong, "model %q: the input exceeds the context window: shorten it, or raise the window (%s)", m.name, result.Text)
	}
	return nil
}

// cutOffCure says how to get a whole reply. A server's window is not in the cache's
// key, so after enlarging that, the stored reply has to be pruned.
func (m *Model) cutOffCure(reason string) string {
	if reason != "" {
		return fmt.Sprintf(`the server gave the finish reason %q; once its cause is gone, run "claimgrid cache prune --failed"`, reason)
	}
	if m.endpoint.SendsWindow || m.endpoint.Local != nil {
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
	usage := result.Usage()
	if result.Origin == trace.Missing || result.Origin == trace.Pending {
		usage = trace.Usage{InputTokens: input.Tokens, OutputTokens: job.ExpectedOutput()}
	}
	return trace.Call{
		Step: step, Model: m.name, Key: input.Key.String(), Served: result.Served, Status: string(StatusOf(err)),
		Usage: m.prices.Of(usage), Origin: result.Origin, Identity: m.identity,
	}
}
