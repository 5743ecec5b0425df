package relay

import (
	"context"
	"errors"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A Ledger adds up what a run pays for each model, just as a Budget is charged.
// The zero value is empty.
type Ledger struct {
	mu    sync.Mutex
	spent map[string]trace.Usage
	lost  map[string]int
}

// Of returns what was spent on a model, and how many attempts in that sum gave no reply.
func (l *Ledger) Of(model string) (spent trace.Usage, lost int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spent[model], l.lost[model]
}

func (l *Ledger) enter(model string, usage trace.Usage, lost bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spent == nil {
		l.spent, l.lost = map[string]trace.Usage{}, map[string]int{}
	}
	if l.spent[model] = l.spent[model].Plus(usage); lost {
		l.lost[model]++
	}
}

func (a *account) usage(input, output int) trace.Usage {
	return a.prices.Of(trace.Usage{InputTokens: input, OutputTokens: output})
}

// bill enters an attempt in the ledger and returns its cost: the server's
// count, or the likely one if the server may have done the work for nothing.
func (a *account) bill(job Job, results []Result, err error) float64 {
	input, output := 0, 0
	for _, result := range results {
		input, output = input+result.billed, output+result.OutputTokens
	}
	if input > 0 {
		a.billed, a.excess, a.longest = true, max(a.excess, input-job.inputTokens()), max(a.longest, output)
	}
	usage := a.usage(input, output)
	failure, failed := errors.AsType[*endpoint.Error](err)
	lost := failed && failure.MaybePaid
	if lost {
		_, usage = a.quote(job)
	}
	a.ledger.enter(job.Model, usage, lost)
	return usage.Cost
}

// unlimited bills each attempt, and holds none back.
func (a *account) unlimited(next Sender) Sender {
	var billing sync.Mutex
	return func(ctx context.Context, job Job) ([]Result, error) {
		results, err := next(ctx, job)
		billing.Lock()
		defer billing.Unlock()
		a.bill(job, results, err)
		return results, err
	}
}
