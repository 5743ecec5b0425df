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

// A Ledger adds up what a run pays for each model, just as a Budget is charged. The zero value is empty.
type Ledger struct {
	mu    sync.Mutex
	spent map[string]trace.Usage
	lost  map[string]int
}

// Of returns what was spent on a model, and how many attempts are in that sum at their worst case.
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
	l.spent[model] = l.spent[model].Plus(usage)
	if lost {
		l.lost[model]++
	}
}

// An account bills the attempts of one model, and learns from them how its server counts.
type account struct {
	Terms
	ledger *Ledger
	budget *Budget // nil if the run has none, or the model is free

	mu       sync.Mutex // guards the rest if there is no budget, whose lock does so otherwise
	inFlight int
	answered bool // a reply has shown how the server counts
	hidden   int  // the most input tokens that it may have added to a request
	longest  int  // its longest reply
}

func newAccount(terms Terms, budget *Budget, ledger *Ledger) *account {
	if terms.Prices.allZero() {
		budget = nil
	}
	return &account{Terms: terms, ledger: ledger, budget: budget}
}

// reserve sets aside from the budget, if there is one, the most that a job can cost.
func (a *account) reserve(ctx context.Context, job Job) (amount float64, err error) {
	if a.budget == nil {
		return 0, nil
	}
	return a.budget.reserve(ctx, a, job)
}

// settle bills an attempt, and gives back what reserve set aside for it.
func (a *account) settle(job Job, reserved float64, results []Result, err error) {
	if a.budget != nil {
		a.budget.settle(a, job, reserved, results, err)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.bill(job, results, err)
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

// bill enters an attempt in the ledger and returns its cost. The cost goes by the server's count.
// Without a count it is the worst case if the reply was lost or there is a budget, and else an estimate.
func (a *account) bill(job Job, results []Result, err error) float64 {
	var usage trace.Usage
	counted := true
	for _, result := range results {
		usage, counted = usage.Plus(result.billed), counted && !result.uncounted
	}
	if counted && usage.InputTokens > 0 {
		a.longest = max(a.longest, usage.OutputTokens)
		if a.budget != nil {
			a.hidden = max(a.hidden, usage.InputTokens-job.leastInputTokens())
		}
	}
	a.answered = a.answered || usage.InputTokens > 0

	failure, failed := errors.AsType[*endpoint.Error](err)
	atWorst := failed && failure.MaybePaid || !counted && a.budget != nil
	if atWorst {
		usage = a.worstCase(job, job.mostInputTokens())
	} else {
		usage = a.Prices.Of(usage)
	}
	a.ledger.enter(job.Model, usage, atWorst)
	return usage.Cost
}
