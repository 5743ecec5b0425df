package cli_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

const budgetPrices = "input_price = 100\noutput_price = 400\ncache_read_price = 10\ncache_write_price = 200\n"

// A biller is a server that keeps its own bill at budgetPrices. Its tokenizer is the
// worst there is, with a token for each byte, and it bills the replies that it fails to deliver.
type biller struct {
	mu     sync.Mutex
	random *rand.Rand
	faults float64 // the share of the replies that are lost or come without a count
	bill   float64
}

func (b *biller) reply(request scripted.Request) scripted.Reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	input := 40
	for _, message := range request.Messages {
		input += 5 + len(message.Content)
	}
	limit := int(request.Body["max_tokens"].(float64))
	output := limit - b.random.IntN(2)*b.random.IntN(limit)
	written := input * b.random.IntN(2)
	read := b.random.IntN(input - written + 1)
	b.bill += float64(100*(input-read-written)+10*read+200*written+400*output) / 1e6

	reply := scripted.Reply{Text: plainClaim, Usage: tokenCounts{
		"prompt_tokens": input, "completion_tokens": output,
		"prompt_tokens_details": tokenCounts{"cached_tokens": read, "cache_write_tokens": written},
	}}
	if b.random.Float64() < b.faults {
		faults := []scripted.Reply{
			{Delay: time.Hour}, {Cut: true}, {Reset: true}, {Status: http.StatusGatewayTimeout},
			{Text: plainClaim, Usage: tokenCounts{}}, {Text: plainClaim, Finish: "error"},
		}
		return faults[b.random.IntN(len(faults))]
	}
	return reply
}

func TestTheServersBillNeverPassesTheBudget(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 14))
			texts := numberedPosts(300)
			for i := range texts {
				texts[i] += strings.Repeat([]string{" a", " جسر", "橋", "🌉"}[random.IntN(4)], random.IntN(150))
			}
			server := &biller{random: rand.New(rand.NewPCG(seed, 15)), faults: []float64{0, 0.3, 1}[seed%3]}
			keys := fmt.Sprintf("max_tokens = %d\nconcurrency = %d\n", 1+random.IntN(2000), []int{1, 8, 64}[random.IntN(3)])
			if server.faults > 0 {
				keys += "timeout = 0.3\n"
			}
			budget := 8 * random.Float64()
			p := newCallsProject(t, budgetPrices+keys, texts, server.reply)
			p.run(3, "--budget", fmt.Sprint(budget))

			server.mu.Lock()
			defer server.mu.Unlock()
			const rounding, dearestCall = 1e-9, 1.3
			reported := p.summary().Models[0].Spent.Cost
			if server.bill > reported+rounding || reported > budget {
				t.Errorf("%s: billed %g and reported %g under a budget of %g", keys, server.bill, reported, budget)
			}
			if server.faults == 0 && (reported > server.bill+rounding || reported < budget-dearestCall) {
				t.Errorf("%s: with no reply lost, billed %g and reported %g under a budget of %g", keys, server.bill, reported, budget)
			}
		})
	}
}

func TestABudgetRefusesACallWithoutAWorstCase(t *testing.T) {
	t.Parallel()
	for keys, cause := range map[string]string{
		"":                      "set max_tokens",
		"context_window = 4096": "set max_tokens",
		"max_tokens = 50\nextra_body.n_predict = -1": "with extra_body.n_predict, max_tokens does not bound",
		"max_tokens = 50\nextra_body.best_of = 4":    "with extra_body.best_of, max_tokens does not bound",
	} {
		p := newCallsProject(t, budgetPrices+keys, numberedPosts(5), plainReply)
		p.run(0, "--limit", "3")
		p.run(0, "--limit", "3", "--budget", "0")
		contains(t, p.run(3, "--budget", "1000"), cause)
		if cell := p.summary().Cells[0]; cell.Failed != 2 || cell.Statuses["stopped"] != 2 {
			t.Errorf("with %q, the statuses are %v", keys, cell.Statuses)
		}
		p.wantChats(3)
	}
}

func TestABudgetChangesNoRequest(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{budgetPrices + "max_tokens = 50", "input_price = 100\noutput_price = 0"} {
		p := newCallsProject(t, keys, numberedPosts(5), plainReply)
		p.run(0, "--budget", "1")
		p.run(0)
		p.wantChats(5)
	}
}

func TestABudgetStopsAServerThatIgnoresTheCap(t *testing.T) {
	t.Parallel()
	uncapped := scripted.Always(scripted.Reply{Text: plainClaim, OutputTokens: 900})
	p := newCallsProject(t, budgetPrices+"max_tokens = 50", numberedPosts(20), uncapped)
	contains(t, p.run(3, "--budget", "1000"), "billed 900 tokens for a reply although max_tokens is 50", "max_tokens_field")
	p.wantChats(1)
}

func TestLostRepliesAreReportedAtTheirWorstCase(t *testing.T) {
	t.Parallel()
	keys := "input_price = 0\noutput_price = 1000\nmax_tokens = 500\ntimeout = 0.2\nretries = 1"
	p := newCallsProject(t, keys, numberedPosts(2), scripted.Always(scripted.Reply{Delay: time.Hour}))
	contains(t, p.run(3), "worst case")
	if use := p.summary().Models[0]; use.Lost != 4 || use.Spent.Cost != 4*0.5 {
		t.Errorf("got %+v", use)
	}
}

func TestEmbeddingsKeepToTheBudget(t *testing.T) {
	t.Parallel()
	for _, counts := range []bool{true, false} {
		p := newProject(t, 200, shorten)
		var mu sync.Mutex
		tokens := 0
		p.server.OnEmbed(func(request scripted.Request) scripted.Reply {
			mu.Lock()
			defer mu.Unlock()
			n := len(strings.Join(request.Texts, "")) + 2*len(request.Texts)
			tokens += n
			if !counts {
				return scripted.Reply{Usage: tokenCounts{}}
			}
			return scripted.Reply{InputTokens: n}
		})
		p.claimgrid(3, p.runArgs("out", "--only", "adaptive", "--budget", "3",
			"--set", "models.embedder.input_price=1000", "--set", "models.embedder.batch_size=4",
			"--set", "models.chat.input_price=0", "--set", "models.chat.output_price=0")...)
		if tokens > 3000 || tokens < 2000 {
			t.Errorf("%d tokens were billed, and the budget covers 3,000", tokens)
		}
	}
}

func TestAPromptTooDearForTheBudgetHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	p := newCallsProject(t, budgetPrices+"max_tokens = 50\nconcurrency = 1", slices.Concat(longPost, numberedPosts(20)), plainReply)
	contains(t, p.run(3, "--budget", "2"), "the budget of 2 does not cover a call", "Calls that still fit are made")
	p.wantChats(20)
}
