package models_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

// Every call here costs 1, whether through its reply or through a prompt that
// the server counts far above the estimate.
func TestBudgetCountsCallsInFlight(t *testing.T) {
	for name, c := range map[string]struct {
		keys table
		paid int
	}{
		"capped replies": {table{"input_price": 0, "output_price": 10_000, "max_tokens": 100}, 10},
		"hidden input":   {table{"input_price": 1000, "cache_write_price": 1000, "output_price": 0}, 10},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := scripted.New(t, scripted.Always(scripted.Reply{InputTokens: 1000, OutputTokens: 100, Delay: 5 * time.Millisecond}))
			options := models.Options{Cache: t.TempDir(), Budget: &models.Budget{Limit: 10.5}}
			c.keys["concurrency"] = 32
			for runs := 1; runs <= 2; runs++ { // the second goes on from the first
				r := start(t, options)
				same(t, "statuses", statuses(askAll(r.model(server.URL, c.keys), 50, strconv.Itoa)), table{"ok": runs * c.paid, "stopped": 50 - runs*c.paid})
				same(t, "requests", len(server.Requests()), runs*c.paid)
				if said := strings.Join(r.said(), "\n"); strings.Count(said, "budget of 10.5 does not cover a call") != 1 {
					t.Errorf("said %q", said)
				}
				must(t, ask(r.model(scripted.New(t, nil).URL, table{"input_price": 0, "output_price": 0}), "a free model goes on").err)
			}
		})
	}
}

func TestBudgetCountsLostReplies(t *testing.T) {
	t.Parallel()
	server := scripted.New(t, scripted.Always(scripted.Reply{Cut: true}))
	m := start(t, models.Options{Budget: &models.Budget{Limit: 2.0}}).model(server.URL, table{"input_price": 0, "output_price": 10_000, "max_tokens": 100})
	wantStatus(t, ask(m, "hi").err, models.Stopped, "budget")
	same(t, "requests", len(server.Requests()), 2)
}

func TestBudgetNeedsPrices(t *testing.T) {
	server, r := scripted.New(t, nil), start(t, models.Options{Budget: &models.Budget{Limit: 1.0}})
	if _, err := r.Model(specOf(t, server.URL, nil)); !fault.IsInput(err) || !strings.Contains(err.Error(), "input_price") {
		t.Errorf("got %v", err)
	}
	m := r.model(server.URL, table{"input_price": 1})
	if err := ask(m, "hi").err; !fault.IsInput(err) || !strings.Contains(err.Error(), "output_price") {
		t.Errorf("got %v", err)
	}
	_, _, err := embed(m, "embeddings have no output")
	must(t, err)
}

func TestBudgetStopsEmbeddings(t *testing.T) {
	server := scripted.New(t, nil)
	server.OnEmbed(scripted.Always(scripted.Reply{InputTokens: 100}))
	m := start(t, models.Options{Budget: &models.Budget{Limit: 3.5}}).model(server.URL, table{"input_price": 10_000, "batch_size": 2})
	_, _, err := embed(m, strings.Fields("a b c d e f g h i j")...)
	wantStatus(t, err, models.Stopped, "budget")
	same(t, "requests", len(server.Requests()), 3)
}

func TestCommittedCoversTheCallsInFlight(t *testing.T) {
	var amounts []float64
	committed := func(amount float64) error {
		amounts = append(amounts, amount)
		if len(amounts) > 2 {
			return errors.New("the disk is full")
		}
		return nil
	}
	server := scripted.New(t, scripted.Always(scripted.Reply{OutputTokens: 25}))
	r := start(t, models.Options{Budget: &models.Budget{Limit: 5, Committed: committed}})
	m := r.model(server.URL, table{"input_price": 0, "output_price": 10_000, "max_tokens": 100})
	must(t, ask(m, "one").err)
	if err := ask(m, "two").err; !fault.EndsRun(err) {
		t.Errorf("got %v", err)
	}
	same(t, "amounts and requests", []any{amounts, len(server.Requests())}, []any{[]float64{1, 0.25, 1.25}, 1})
}
