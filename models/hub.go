package models

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/netfs"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Options are the settings that a run's models share.
type Options struct {
	Cache string // the cache's folder

	// Dir is where the relative path of a model's folder starts, which should
	// be the config's folder. Empty is the working directory.
	Dir string

	// Offline answers from the cache alone. It needs no key and stores no reply.
	Offline bool

	// Repeated marks an offline run that repeats a stored one. A local model
	// is then the weights that the cache has pinned, and no folder is read.
	Repeated bool

	// Budget, if not nil, limits the cost of the run's calls, at the prices in the config.
	Budget *float64

	// Spent is what earlier runs of the same command have used of the Budget.
	Spent float64

	// Committed, if not nil, is told the most that the run may have spent under its
	// Budget, with the calls in flight at their worst case: before each request is sent,
	// and after each has ended. If it fails, the request is not sent and the run ends.
	// It is never called twice at once.
	Committed func(amount float64) error

	// Sharers, if not nil, says that other processes run parts of the same
	// grid, and returns how many may be calling a model at once, this one
	// included. Its rate limits are divided among them.
	Sharers func(model *settings.Spec) int

	// Lasting marks a process that goes on for good, such as a server. A model
	// that is stopped is then tried again after half a minute.
	Lasting bool

	// Notify, if not nil, is told once of each model that halts or has long
	// to wait, of the budget running out, of a cache that is salvaged, and of the
	// calls that Close waits for. It is never called twice at once.
	Notify func(message string)
}

// lapse is how long a model stays stopped under Options.Lasting.
const lapse = 30 * time.Second

// A Hub holds the models of one run, with their cache and budget.
type Hub struct {
	providers []Provider
	options   Options

	life   *relay.Lifetime
	cache  *relay.Cache
	merger *relay.Merger
	budget *relay.Budget // nil for none
	ledger relay.Ledger
	stops  relay.Stopping
	served servedNames

	notifying sync.Mutex
	mu        sync.Mutex
	models    map[string]*Model
	limits    map[string]*limits
	engines   map[string]endpoint.Engine // by provider
	claims    map[string][]claim         // by identity
	warnings  []string
	closers   []io.Closer
}

// limits is the state shared by the specs that reach one model in one way.
type limits struct {
	halt    *relay.Halt
	retrier *relay.Retrier
	gate    *relay.Gate
	pacer   *relay.Pacer
	pause   *relay.Pause
}

// NewHub returns a hub. It opens the cache when a call first needs it.
func NewHub(providers []Provider, opts Options) *Hub {
	h := &Hub{
		providers: providers, options: opts,
		life:   relay.NewLifetime(),
		models: map[string]*Model{}, limits: map[string]*limits{}, engines: map[string]endpoint.Engine{},
		claims: map[string][]claim{},
	}
	if !opts.Offline && netfs.Of(opts.Cache).LocalLocks {
		h.warnings = append(h.warnings, "the cache's file system is mounted without locks between hosts: no reply can be lost, "+
			"but hosts that run at once may pay for the same one, and must not train the same model")
	}
	h.cache = relay.NewCache(opts.Cache, opts.Offline, h.notify)
	h.merger, h.stops.Notify = relay.NewMerger(h.life), h.notify
	if opts.Lasting {
		h.stops.Lapse = lapse
	} else {
		h.cache.CountMisses()
	}
	if opts.Budget != nil {
		h.budget = relay.NewBudget(*opts.Budget, opts.Spent, h.notify, opts.Committed)
	}
	return h
}

func (h *Hub) notify(message string) {
	if h.options.Notify != nil {
		h.notifying.Lock()
		defer h.notifying.Unlock()
		h.options.Notify(message)
	}
}

// Model returns the model of a spec that was decoded with its provider's
// AllKeys. It uses no network, so its errors are all the config's or the
// environment's. Equal specs give the same Model.
func (h *Hub) Model(spec *settings.Spec) (*Model, error) {
	if spec == nil {
		return nil, fault.Inputf("no model is named: set model to the name of a [models] table")
	}
	id := fmt.Sprintf("%q %s %s", spec.Name, spec.Digest(), operation(spec))
	h.mu.Lock()
	defer h.mu.Unlock()
	if m, ok := h.models[id]; ok {
		return m, nil
	}
	m, err := h.open(spec)
	if err != nil {
		return nil, openError(spec, err)
	}
	h.models[id] = m
	return m, nil
}

// operation spells out a spec's operational settings, but for those named.
func operation(spec *settings.Spec, except ...string) string {
	var text []byte
	for key, value := range spec.All() {
		if key.Operational && !slices.Contains(except, key.Name) {
			text = fmt.Appendf(text, "%s=%#v ", key.Name, value)
		}
	}
	return string(text)
}

func openError(spec *settings.Spec, err error) error {
	return fault.Inputf("model %q: %w", cmp.Or(spec.Name, spec.Text("model")), err)
}

func (h *Hub) open(spec *settings.Spec) (*Model, error) {
	m, err := h.describe(spec)
	if err == nil {
		err = h.claim(m)
	}
	switch {
	case err != nil:
	case m.endpoint.Local != nil:
		h.openLocal(m)
	case h.options.Offline:
		m.send = relay.Chain(h.cache.Miss, h.cache.Lookup, h.formerReplies(m))
	default:
		m.send, err = h.connect(m)
	}
	return m, err
}

func (h *Hub) provider(name string) (Provider, error) {
	var names []string
	for _, provider := range h.providers {
		if provider.Name == name {
			return provider, nil
		}
		names = append(names, provider.Name)
	}
	return Provider{}, suggest.Unknown("provider", name, names)
}

// describe returns a model that has no way to send yet.
func (h *Hub) describe(spec *settings.Spec) (*Model, error) {
	provider, err := h.provider(spec.Type)
	if err != nil {
		return nil, err
	}
	if err := CheckSecrets(spec); err != nil {
		return nil, err
	}
	e, err := provider.Open(spec)
	if err != nil {
		return nil, err
	}
	m, err := newModel(spec, e)
	if err != nil {
		return nil, err
	}
	m.hub = h
	if m.budgeted = h.budget != nil; m.budgeted && !spec.Has("input_price") {
		return nil, errUnpriced("input_price")
	}
	return m, nil
}

func errUnpriced(key string) error {
	return fmt.Errorf("a budget needs its prices: set %s to the price of a million tokens, or to 0 if it is free", key)
}

// connect builds the way from a model's caller to its server.
func (h *Hub) connect(m *Model) (relay.Sender, error) {
	if h.options.Cache == "" {
		return nil, errors.New("there is no cache folder to keep its replies in")
	}
	caller, secrets, err := h.dial(m)
	if err != nil {
		return nil, err
	}
	m.caller = caller
	if closer, ok := caller.(io.Closer); ok {
		h.closers = append(h.closers, closer)
	}
	line := relay.Line{
		Life: h.life, Caller: caller, Secrets: secrets, Local: m.endpoint.Local != nil,
		Timeout: time.Duration(m.spec.Float("timeout") * float64(time.Second)),
	}
	terms := relay.Terms{Prices: m.prices, DefaultCap: m.endpoint.DefaultCap, Unbounded: m.endpoint.Unbounded}
	shared, veto := h.limitsOf(m), relay.NewVeto(m.Concurrency(), h.stops, m.allReasoning)
	return relay.Chain(line.Send,
		veto.Watch,
		h.cache.Lookup,
		h.formerReplies(m),
		relay.Withhold,
		h.merger.Wrap,
		relay.Gather(h.life, batchLimits(m, h.sharers(m.spec))),
		h.cache.Claim,
		h.cache.Lookup, // an identical call may have ended since the first look
		relay.Bisect,
		shared.halt.Wrap,
		shared.retrier.Wrap,
		shared.halt.Admit(shared.gate),
		veto.Wrap,
		shared.pause.Wrap,
		shared.pacer.Wrap,
		h.cache.Record(m.identity), // within the gate, which so bounds what a crash can lose
		h.budget.Charge(terms, &h.ledger),
		shared.halt.Guard,
		shared.pause.Wrap, // one may have begun during the wait for the pacer or the budget
	), nil
}

func (h *Hub) limitsOf(m *Model) *limits {
	spec := m.spec
	limiting := operation(spec, "base_url", "served_as", "input_price", "output_price", "cache_read_price", "cache_write_price")
	id := fmt.Sprintf("%q %q %q %s", spec.Type, m.endpoint.Address, spec.Text("model"), limiting)
	if h.limits[id] == nil {
		h.limits[id] = &limits{
			halt:    relay.NewHalt(m.Concurrency(), spec.Int("retries"), h.stops),
			retrier: relay.NewRetrier(spec.Int("retries")),
			gate:    relay.NewGate(m.Concurrency()),
			pacer:   relay.NewPacer(spec.Float("requests_per_minute"), spec.Float("tokens_per_minute"), h.sharers(spec)),
			pause:   relay.NewPause(h.notify),
		}
	}
	return h.limits[id]
}

// sharers returns how many processes divide a model's rate limits.
func (h *Hub) sharers(spec *settings.Spec) int {
	if h.options.Sharers == nil {
		return 1
	}
	return max(1, h.options.Sharers(spec))
}

func batchLimits(m *Model, sharers int) relay.BatchLimits {
	bound := func(limit int) int { return cmp.Or(limit, math.MaxInt) }
	return relay.BatchLimits{
		Texts:  min(bound(m.spec.Int("batch_size")), bound(m.endpoint.MaxTexts)),
		Tokens: min(bound(int(math.Ceil(m.spec.Float("tokens_per_minute")/float64(sharers)))), bound(m.endpoint.MaxTokens)),
		AtOnce: m.Concurrency(),
	}
}

// Spent returns what the run has paid for the model of that name, by the
// server's count and as the budget is charged. It includes the worst case of the
// lost attempts, for which the server gave no count and which may have been paid for.
func (h *Hub) Spent(name string) (spent trace.Usage, lost int) { return h.ledger.Of(name) }

// Close ends the run. It waits for the requests in flight, each up to its model's
// timeout, and stores their replies.
func (h *Hub) Close() error {
	h.life.End(h.notify)
	h.mu.Lock()
	defer h.mu.Unlock()
	errs := []error{h.cache.Close()}
	for _, closer := range h.closers {
		errs = append(errs, closer.Close())
	}
	h.closers = nil
	return errors.Join(errs...)
}
