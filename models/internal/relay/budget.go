package relay

import (
	"context"
	"fmt"
	"sync"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A Budget limits what a run spends on all its models. Each attempt sets aside
// the most that it can cost before it is sent, and settles when it ends.
type Budget struct {
	limit     float64
	notify    func(string)
	committed func(amount float64) error

	mu       sync.Mutex
	spent    float64
	reserved float64
	inFlight int
	settled  chan struct{}   // closed and replaced when a call ends
	reached  bool            // a call has not fitted, and that has been announced
	told     map[string]bool // the refusals that have been announced
}

// NewBudget returns a Budget of which some may be spent already. It calls notify when a call first does not fit,
// or it refuses a model. If committed is not nil, it is told each change in the sum that is spent or set aside.
func NewBudget(limit, spent float64, notify func(string), committed func(amount float64) error) *Budget {
	if committed == nil {
		committed = func(float64) error { return nil }
	}
	return &Budget{
		limit: limit, spent: spent, notify: notify, committed: committed,
		settled: make(chan struct{}), told: map[string]bool{},
	}
}

// reserve waits until the job's worst case fits beside the calls in flight, and stops
// the job if it does not fit alone. A cheaper one may still be sent. A model's first call
// goes by itself, in case the server bills tokens that the request does not show.
func (b *Budget) reserve(ctx context.Context, a *account, job Job) (float64, error) {
	shown := job.mostInputTokens()
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		if cause := a.unbounded(job); cause != "" {
			return 0, b.refuse(job, cause)
		}
		most := a.worstCase(job, shown).Cost
		switch {
		case most > b.limit-b.spent:
			return 0, b.exhausted(job, most)
		case most <= b.limit-b.spent-b.reserved && (a.answered || a.inFlight == 0):
			if err := b.committed(b.spent + b.reserved + most); err != nil {
				return 0, fault.Fatal(err)
			}
			b.reserved += most
			b.inFlight++
			a.inFlight++
			return most, nil
		default:
			if err := b.awaitSettling(ctx); err != nil {
				return 0, err
			}
		}
	}
}

func (b *Budget) exhausted(job Job, cost float64) error {
	if !b.reached {
		b.reached = true
		b.notify(fmt.Sprintf("the budget of %.6g does not cover a call to model %q that could cost %.4g, with %.4g spent so far. "+
			"Calls that still fit are made. Stored replies are kept, and a rerun makes the remaining calls that fit its budget",
			b.limit, job.Model, cost, b.spent))
	}
	return &Stop{fmt.Sprintf("what is left of the budget of %.6g does not cover this call", b.limit)}
}

// unbounded says why the job has no worst case, and what to do. It returns "" if it has one.
func (a *account) unbounded(job Job) string {
	const spare = 8 // some servers count the tokens that end a reply on top of the cap
	switch limit := a.capOf(job); {
	case job.Kind != endpoint.Chat:
	case a.Unbounded != "":
		return fmt.Sprintf("with %s, max_tokens does not bound the cost of a call: "+
			"remove that setting, or run without --budget", a.Unbounded)
	case a.Prices.Output == 0:
	case limit == 0:
		return "a reply has no cap, so its cost has no bound: set max_tokens in the model's table. " +
			"The cap is a part of a request, so replies that were stored without it are then asked for again"
	case a.longest > limit+spare:
		return fmt.Sprintf("the server billed %d tokens for a reply although max_tokens is %d: "+
			"see whether it needs another max_tokens_field, or run without --budget", a.longest, limit)
	}
	return ""
}

func (b *Budget) refuse(job Job, cause string) error {
	stop := &Stop{"under a budget it makes no calls, because " + cause}
	if message := fmt.Sprintf("model %q is stopped: %v", job.Model, stop); !b.told[message] {
		b.told[message] = true
		b.notify(message)
	}
	return stop
}

// awaitSettling lets go of the lock until a call ends.
func (b *Budget) awaitSettling(ctx context.Context) error {
	settled := b.settled
	b.mu.Unlock()
	defer b.mu.Lock()
	return await(ctx, settled)
}

func (b *Budget) settle(a *account, job Job, reserved float64, results []Result, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += a.bill(job, results, err)
	b.reserved -= reserved
	a.inFlight--
	b.inFlight--
	if b.inFlight == 0 {
		b.reserved = 0 // drop the rounding errors
	}
	_ = b.committed(b.spent + b.reserved) // the reply must still be stored, and the next call fails in its turn
	close(b.settled)
	b.settled = make(chan struct{})
}
