// Package trace records what was done for one item.
//
// The record travels in the item's context. Models add their calls to it
// themselves, so every prompt and reply is kept, whichever method or retriever
// made the call. Without a trace in the context, recording does nothing.
package trace

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
)

// A Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"` // "system", "user" or "assistant"
	Content string `json:"content"`
}

// Usage counts tokens and their cost, at the prices in the config.
type Usage struct {
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`

	// Of the input tokens, these were read from and written to the server's prompt cache.
	CacheReadTokens  int `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`

	// Unpriced says that the cost is unknown, because the config has no price
	// for some of the tokens. Cost is then that of the others. A price of 0 is a price.
	Unpriced bool `json:"unpriced,omitempty"`

	// Free says that the config prices all the tokens at 0.
	Free bool `json:"free,omitempty"`
}

// CostKnown reports whether Cost is the whole cost. Format 1 stored a bare 0 both
// for a free model and for one without a price, so that counts as unknown.
func (u Usage) CostKnown() bool {
	return !u.Unpriced && (u.Cost > 0 || u.Free || u.InputTokens+u.OutputTokens == 0)
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.Cost += v.Cost
	u.CacheReadTokens += v.CacheReadTokens
	u.CacheWriteTokens += v.CacheWriteTokens
	u.Unpriced = u.Unpriced || v.Unpriced
	u.Free = (u.Free || v.Free) && u.Cost == 0 && !u.Unpriced
	return u
}

// An Origin says where a call's reply came from.
type Origin int

// The origins of a reply. Of identical calls in one run, only the first is
// Endpoint or Missing.
const (
	Unanswered Origin = iota // nowhere: the endpoint failed or was not asked
	Endpoint                 // paid for in this run
	Cache                    // stored earlier, or shared with an identical call
	Missing                  // not in the cache, and the run makes no calls
	Pending                  // as Missing, but counted already
)

// A Call is one chat request, the embedding of one text, or one request to a user's program.
type Call struct {
	Step      string          `json:"step"`             // what the call was for
	Model     string          `json:"model"`            // its name in the config
	Key       string          `json:"key"`              // its key in the cache
	Served    string          `json:"served,omitempty"` // the model's name as the reply gave it
	Messages  []Message       `json:"messages,omitempty"`
	Schema    json.RawMessage `json:"schema,omitempty"` // that was sent with the messages
	Reply     string          `json:"reply,omitempty"`  // as received
	Reasoning string          `json:"reasoning,omitempty"`
	Status    string          `json:"status"`
	Usage     Usage           `json:"usage"` // an estimate when the reply is missing

	// Origin differs between a run and its rerun, so it is not stored with the item.
	Origin Origin `json:"-"`

	// Identity is the model's name in the cache. It can hold an address, so it is not stored with the item.
	Identity string `json:"-"`

	// Program says that a user's program was asked. Model is then its command.
	Program bool `json:"-"`

	// Checksum stands for the reply as the cache has it. It is 0 if the next run would ask again.
	Checksum uint64 `json:"-"`

	// Stage names the shared work that made the call, as InStage gave it.
	Stage string `json:"-"`
}

// Answered reports whether a reply came, from the endpoint or the cache.
func (c Call) Answered() bool { return c.Origin == Endpoint || c.Origin == Cache }

// An Example is a training item that a method showed to a model or copied.
type Example struct {
	ID     string  `json:"id"`
	Score  float64 `json:"score"` // from the retriever that chose it
	Text   string  `json:"text"`
	Answer string  `json:"answer"`
}

// A Passage is a piece of evidence that a method showed to a model.
type Passage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// A Trace is the record of one item. Read it once the item's work has ended.
type Trace struct {
	mu       sync.Mutex
	Cell     string // the name of the item's cell; empty for work that belongs to none
	Calls    []Call
	Examples []Example
	Evidence []Passage
	Notes    []Remark
	Counts   map[string]int
	Warnings []string

	ends    map[string]int             // for some outputs, how many of the first calls they rest on
	warned  map[string]map[string]bool // the stages that gave each warning
	stopped bool
}

// Stop ends the recording, for a trace that would otherwise grow for as long as a server runs.
func (t *Trace) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
}

type contextKey struct{}

// Start returns a context that records into a new trace.
func Start(ctx context.Context) (context.Context, *Trace) {
	t := &Trace{Cell: CellOf(ctx)}
	return context.WithValue(ctx, contextKey{}, t), t
}

// CellOf returns the name of the cell that the context records for, or "".
func CellOf(ctx context.Context) string {
	if t, ok := ctx.Value(contextKey{}).(*Trace); ok {
		return t.Cell
	}
	return ""
}

func edit(ctx context.Context, change func(*Trace)) {
	if t, ok := ctx.Value(contextKey{}).(*Trace); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !t.stopped {
			change(t)
		}
	}
}

// AddCalls records model calls.
func AddCalls(ctx context.Context, calls ...Call) {
	edit(ctx, func(t *Trace) {
		first := len(t.Calls)
		t.Calls = append(t.Calls, calls...)
		if stage := stageOf(ctx); stage != "" {
			for i := first; i < len(t.Calls); i++ {
				t.Calls[i].Stage = stage
			}
		}
	})
}

// EndOutput notes that one of a method's several outputs rests only on the calls
// recorded so far, so that its record and its cost leave out the later ones. If
// several branches of Parallel end an output, the first branch's note holds. One
// output must rest on all calls, since a bundle finds its replies in the records.
func EndOutput(ctx context.Context, output string) {
	edit(ctx, func(t *Trace) { t.endOutput(output, len(t.Calls)) })
}

func (t *Trace) endOutput(output string, calls int) {
	if t.ends == nil {
		t.ends = map[string]int{}
	}
	if _, ended := t.ends[output]; !ended {
		t.ends[output] = calls
	}
}

// CallsOf returns the calls that an output rests on. Those are all, unless EndOutput named it.
func (t *Trace) CallsOf(output string) []Call {
	if n, ok := t.ends[output]; ok {
		return t.Calls[:n:n]
	}
	return slices.Clip(t.Calls)
}

// The names of the counts that reports read.
const (
	// ExampleCount names an item's count of the examples in its prompt.
	ExampleCount = "examples"

	// EntityCountPrefix starts the name of an item's count of one group of entities, as in "entities:NUM".
	EntityCountPrefix = "entities:"
)

// AddExamples records the examples that a method used, and counts them under
// "examples" even when there are none.
func AddExamples(ctx context.Context, examples ...Example) {
	edit(ctx, func(t *Trace) { t.Examples = append(t.Examples, examples...) })
	Count(ctx, ExampleCount, len(examples))
}

// AddEvidence records the evidence that a method used.
func AddEvidence(ctx context.Context, passages ...Passage) {
	edit(ctx, func(t *Trace) { t.Evidence = append(t.Evidence, passages...) })
}

// Count adds n to a named count, such as "repairs". A cell reports each
// count's total and its mean per item.
func Count(ctx context.Context, name string, n int) {
	edit(ctx, func(t *Trace) {
		if t.Counts == nil {
			t.Counts = map[string]int{}
		}
		t.Counts[name] += n
	})
}

// Warn notes something that the reader of a score should know. A cell lists
// each distinct message once, with the number of items that raised it, so the
// message should not name the item.
func Warn(ctx context.Context, message string) {
	edit(ctx, func(t *Trace) {
		if !slices.Contains(t.Warnings, message) {
			t.Warnings = append(t.Warnings, message)
		}
		t.noteWarned(message, stageOf(ctx))
	})
}

// Parallel runs work(ctx, 0) to work(ctx, n-1) at once, and returns their
// errors. Their records enter the trace in that order, whichever ends first.
func Parallel(ctx context.Context, n int, work func(ctx context.Context, i int) error) []error {
	branches, errs := make([]*Trace, n), make([]error, n)
	run := func(i int) {
		ctx, branch := Start(ctx)
		branches[i], errs[i] = branch, work(ctx, i)
	}
	var running sync.WaitGroup
	for i := range n - 1 {
		running.Go(func() { run(i) })
	}
	if n > 0 {
		run(n - 1) // here, since a new goroutine would first have to grow its stack
	}
	running.Wait()
	for _, branch := range branches {
		merge(ctx, branch)
	}
	return errs
}

// Distinct does some work that asks for the same replies over and over, and records each of its calls once.
func Distinct(ctx context.Context, work func(ctx context.Context) error) error {
	own, branch := Start(ctx)
	err := work(own)
	seen := map[string]bool{}
	branch.Calls = slices.DeleteFunc(branch.Calls, func(call Call) bool {
		again := seen[call.Key]
		seen[call.Key] = true
		return again
	})
	merge(ctx, branch)
	return err
}

// merge adds the records of finished work to the context's trace.
func merge(ctx context.Context, branch *Trace) {
	for output, n := range branch.ends {
		edit(ctx, func(t *Trace) { t.endOutput(output, len(t.Calls)+n) })
	}
	AddCalls(ctx, branch.Calls...)
	AddEvidence(ctx, branch.Evidence...)
	edit(ctx, func(t *Trace) { t.Examples = append(t.Examples, branch.Examples...) })
	for _, note := range branch.Notes {
		Note(ctx, note.Name, note.Text)
	}
	for name, n := range branch.Counts {
		Count(ctx, name, n)
	}
	for _, message := range branch.Warnings {
		Warn(ctx, message)
	}
}
