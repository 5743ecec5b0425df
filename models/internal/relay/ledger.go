package relay

import (
	"sync"

	"github.com/claimgrid/claimgrid/trace"
)

// A Ledger adds up what a run pays for each model, just as a Budget is charged.
// The zero value is empty.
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
