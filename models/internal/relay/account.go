package relay

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/tokens"
	"github.com/claimgrid/claimgrid/trace"
)

const (
	// templateTokens are allowed for what a server's chat template adds, such as a system prompt of its own.
	templateTokens = 128

	// specialTokens are allowed for the marks around a text that is not a chat.
	specialTokens = 4

	// longReply is the length in tokens at which a lost reply is counted if it has no cap.
	longReply = 4096
)

// Terms say how one model is billed.
type Terms struct {
	Prices     Prices
	DefaultCap int    // as in endpoint.Endpoint
	Unbounded  string // the same
}

// An account is what has been learnt of how one model is billed.
type account struct {
	Terms
	ledger   *Ledger
	budgeted bool

	inFlight int
	answered bool // a reply has shown how the server counts
	hidden   int  // the most input tokens that it may have added to a request
	longest  int  // its longest reply
}

func (a *account) capOf(job Job) int { return cmp.Or(job.MaxOutput, a.DefaultCap) }

// mostInputTokens bounds the tokens of all that a request holds. A chat's body has its
// messages and schema, and more bytes of JSON around a message than a template has tokens.
func (j Job) mostInputTokens() int {
	body := tokens.AtMost(string(j.Body))
	if j.Kind == endpoint.Chat {
		return body
	}
	total := 0
	for _, input := range j.Inputs {
		total += specialTokens + body + tokens.AtMost(input.Text) // the body may hold a prefix for each
	}
	return total
}

func (j Job) leastInputTokens() int {
	total := j.LeastTokens
	for _, input := range j.Inputs {
		total += tokens.AtLeast(input.Text)
	}
	return total
}

// worstCase returns the most that a job can cost, given its mostInputTokens.
func (a *account) worstCase(job Job, shown int) trace.Usage {
	if job.Kind != endpoint.Chat {
		return a.Prices.Of(trace.Usage{InputTokens: shown + a.hidden})
	}
	dearest := a.Prices
	dearest.Input = max(dearest.Input, dearest.CacheRead, dearest.CacheWrite)
	return dearest.Of(trace.Usage{
		InputTokens:  shown + max(templateTokens, a.hidden),
		OutputTokens: max(cmp.Or(a.capOf(job), longReply), a.longest),
	})
}

// bill enters an attempt in the ledger and returns its cost. That is by the server's
// count. Without one it is the worst case, if the reply was lost or there is a budget.
func (a *account) bill(job Job, results []Result, err error) float64 {
	var usage trace.Usage
	counted := true
	for _, result := range results {
		usage, counted = usage.Plus(result.billed), counted && !result.uncounted
	}
	if counted && usage.InputTokens > 0 {
		a.longest = max(a.longest, usage.OutputTokens)
		if a.budgeted {
			a.hidden = max(a.hidden, usage.InputTokens-job.leastInputTokens())
		}
	}
	a.answered = a.answered || usage.InputTokens > 0

	failure, failed := errors.AsType[*endpoint.Error](err)
	atWorst := failed && failure.MaybePaid || !counted && a.budgeted
	if atWorst {
		usage = a.worstCase(job, job.mostInputTokens())
	} else {
		usage = a.Prices.Of(usage)
	}
	a.ledger.enter(job.Model, usage, atWorst)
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
