package relay

import (
	"context"
	"fmt"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// longReply is the length in tokens set aside for a reply that has no cap.
const longReply = 4096

// A Budget limits what a run spends on all its models. Each attempt sets aside
// the most that it can cost before it is sent, and settles when it ends.
type Budget struct {
	limit  float64
	notify func(string)

	mu        sync.Mutex
	spent     float64
	reserved  float64
	inFlight  int
	settled   chan struct{} // closed and replaced when a call ends
	exhausted *Stop
}

// NewBudget returns a Budget that calls notify when it runs out.
func NewBudget(limit float64, notify func(string)) *Budget {
	return &Budget{limit: limit, notify: notify, settled: make(chan struct{})}
}

// An account is what has been learnt of how one model is billed.
type account struct {
	prices   Prices
	ledger   *Ledger
	inFlight int
	billed   bool // a reply has shown how the server counts
	excess   int  // the most by which it has counted above the estimate of an input
	longest  int  // its longest reply
}

// quote returns the most that a job can cost, and what it is likely to. They
// differ only for a chat without a cap.
func (a *account) quote(job Job) (most, likely trace.Usage) {
	input := job.inputTokens() + a.excess
	if job.Kind == endpoint.Chat && job.MaxOutput == 0 {
		output := 2 * a.longest
		if !a.billed {
			output = typicalReply
		}
		return a.usage(input, max(longReply, output)), a.usage(input, output)
	}
	most = a.usage(input, max(job.MaxOutput, a.longest))
	return most, most
}

// Charge returns the wrapper for a model with the given prices, which enters
// each attempt in the ledger. A nil Budget stops nothing, and none stops a free model.
func (b *Budget) Charge(prices Prices, ledger *Ledger) Wrapper {
	return func(next Sender) Sender {
		a := &account{prices: prices, ledger: ledger}
		if b == nil || prices == (Prices{}) {
			return a.unlimited(next)
		}
		return func(ctx context.Context, job Job) ([]Result, error) {
			amount, err := b.reserve(ctx, a, job)
			if err != nil {
				return nil, err
			}
			results, err := next(ctx, job)
			b.settle(a, job, amount, results, err)
			return results, err
		}
	}
}

// reserve waits until the job fits beside the calls in flight, and stops the
// run's spending if it does not fit alone. A model's first call goes by itself,
// in case the server bills tokens that the request does not show.
func (b *Budget) reserve(ctx context.Context, a *account, job Job) (float64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.exhausted == nil {
		most, likely := a.quote(job)
		left := b.limit - b.spent - b.reserved
		switch {
		case most.Cost <= left && (a.billed || a.inFlight == 0), likely.Cost <= left && b.inFlight == 0:
			b.reserved += most.Cost
			b.inFlight++
			a.inFlight++
			return most.Cost, nil
		case b.inFlight == 0:
			b.exhausted = &Stop{fmt.Sprintf("the budget of %g does not cover another call", b.limit)}
			b.notify(fmt.Sprintf("the budget of %g is reached: %.4g is spent, and the next call to model %q could cost %.4g. Stored replies are kept, and a rerun makes the remaining calls",
				b.limit, b.spent, job.Model, likely.Cost))
		default:
			if err := b.await(ctx); err != nil {
				return 0, err
			}
		}
	}
	return 0, b.exhausted
}

// await lets go of the lock until a call ends.
func (b *Budget) await(ctx context.Context) error {
	settled := b.settled
	b.mu.Unlock()
	defer b.mu.Lock()
	select {
	case <-settled:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (b *Budget) settle(a *account, job Job, reserved float64, results []Result, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += a.bill(job, results, err)
	a.inFlight--
	b.inFlight--
	if b.reserved -= reserved; b.inFlight == 0 {
		b.reserved = 0 // drop the rounding errors
	}
	close(b.settled)
	b.settled = make(chan struct{})
}
