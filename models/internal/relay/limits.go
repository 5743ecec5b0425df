package relay

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// LimitSettings are the values from which Limits are made.
type LimitSettings struct {
	Concurrency, Retries               int
	RequestsPerMinute, TokensPerMinute float64 // zero sets no limit
	Sharers                            int     // the processes that divide those two rates
	BatchTexts, BatchTokens            int     // the most in one batch
}

// Limits are shared by all the configured models that reach one model in one way.
type Limits struct {
	backoff *backoff
	pacer   *pacer
	batch   batchLimits
}

// NewLimits returns limits of which nothing is used yet.
func NewLimits(s LimitSettings, stops Stops) *Limits {
	batch := batchLimits{texts: s.BatchTexts, tokens: s.BatchTokens}
	if s.TokensPerMinute > 0 {
		batch.tokens = min(batch.tokens, int(math.Ceil(s.TokensPerMinute/float64(s.Sharers))))
	}
	return &Limits{newBackoff(s.Concurrency, s.Retries, stops), newPacer(s.RequestsPerMinute, s.TokensPerMinute, s.Sharers), batch}
}

// A pacer spreads requests and tokens evenly over the minute, because services
// enforce a limit per minute over shorter spans.
type pacer struct {
	requests, tokens *rate.Limiter // nil for no limit

	shared   bool
	starting sync.Once
}

// newPacer takes limits per minute, where zero sets none, and keeps to this
// process's part of them if it is one of several sharers.
func newPacer(requests, tokens float64, sharers int) *pacer {
	p := &pacer{shared: sharers > 1}
	requests, tokens = requests/float64(sharers), tokens/float64(sharers)
	if requests > 0 {
		p.requests = rate.NewLimiter(rate.Limit(requests/60), 1)
	}
	if tokens > 0 {
		p.tokens = rate.NewLimiter(rate.Limit(tokens/60), int(min(max(1, tokens/60), 1<<30)))
	}
	return p
}

// wait delays a request until both limits allow it. As services do, it counts
// the reply's cap as well as the prompt.
func (p *pacer) wait(ctx context.Context, job Job) error {
	p.starting.Do(p.stagger)
	if !draw(ctx, p.tokens, job.inputTokens()+job.ExpectedOutput()) || !draw(ctx, p.requests, 1) {
		return context.Cause(ctx)
	}
	return nil
}

// stagger puts a sharer's first request at a random place in its interval.
// Otherwise a hundred tasks that start together would send a hundred at once.
func (p *pacer) stagger() {
	if p.shared && p.requests != nil {
		interval := float64(time.Second) / float64(p.requests.Limit())
		p.requests.AllowN(time.Now().Add(-time.Duration(rand.Float64()*interval)), 1)
	}
}

// draw waits for n units, a bucketful at a time. It fails only when ctx ends,
// as the contexts of a Lifetime have no deadline.
func draw(ctx context.Context, limiter *rate.Limiter, n int) bool {
	for ; limiter != nil && n > 0; n -= limiter.Burst() {
		if limiter.WaitN(ctx, min(n, limiter.Burst())) != nil {
			return false
		}
	}
	return true
}
