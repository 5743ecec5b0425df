package models_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	faults := []scripted.Reply{
		{Status: 429, Body: `{"error":{"message":"x","code":"rate_limit_exceeded"}}`},
		{Status: 429, Body: `[{"error":{"message":"x","code":429}}]`},
		{Status: 500}, {Status: 503}, {Status: 408},
		{Status: 502, Body: "<html>Bad gateway</html>"},
		{Reset: true}, {Cut: true},
		{Body: `{"choices":[{"mess`}, {Body: `{"error":{"message":"x"}}`}, {Body: `{"choices":[]}`}, {Body: "<html>"},
		{Text: "half", Finish: "error"},
		{Body: `{"choices":[{"message":{"content":7}}]}`},
	}
	m, server := serve(t, nil, func(r scripted.Request) scripted.Reply {
		i, _ := strconv.Atoi(r.Last())
		if r.Attempt == 1 {
			return faults[i]
		}
		return scripted.Echo(r)
	})
	for i, o := range askAll(m, len(faults), strconv.Itoa) {
		if o.err != nil || o.Text != strconv.Itoa(i) {
			t.Errorf("after %+v: got %q, %v", faults[i], o.Text, o.err)
		}
	}
	same(t, "requests", len(server.Requests()), 2*len(faults))
}

func TestFlakyServerLosesNothing(t *testing.T) {
	t.Parallel()
	server, r := scripted.New(t, scripted.Flaky(scripted.Echo)), start(t, models.Options{})
	for i, o := range askAll(r.model(server.URL, nil), 500, strconv.Itoa) {
		if o.err != nil || o.Text != strconv.Itoa(i) {
			t.Fatalf("item %d: got %q, %v", i, o.Text, o.err)
		}
	}
	if n := len(server.Requests()); n < 650 || len(r.said()) > 0 {
		t.Errorf("%d requests; said %q", n, r.said())
	}
}

func TestErrorsAreNotStored(t *testing.T) {
	for name, c := range map[string]struct {
		fault    scripted.Reply
		keys     table
		mention  string
		attempts int
	}{
		"a server's fault":  {scripted.Reply{Status: 500, Text: "out\x1b of\nmemory"}, table{"retries": 1}, "HTTP 500: out of memory", 2},
		"a request's fault": {scripted.Reply{Status: 400, Text: "unknown field"}, nil, "unknown field", 1},
		"a timeout":         {scripted.Reply{Delay: 1 << 40}, table{"retries": 0, "timeout": 0.3}, "raise the model's timeout", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			server := scripted.New(t, func(r scripted.Request) scripted.Reply {
				if mended.Load() {
					return scripted.Echo(r)
				}
				return c.fault
			})
			r := start(t, models.Options{})
			o := ask(r.model(server.URL, c.keys), "hi")
			wantStatus(t, o.err, models.Errored, c.mention)
			same(t, "origin", o.call.Origin, trace.Unanswered)
			server.Await(c.attempts)
			same(t, "attempts", len(server.Requests()), c.attempts)
			mended.Store(true)
			same(t, "the next try", ask(r.model(server.URL, nil), "hi").Text, "hi")
		})
	}
}

func TestHalt(t *testing.T) {
	for mention, reply := range map[string]scripted.Reply{
		"check the API key":    {Status: 401},
		"refuses access":       {Status: 400, Body: `[{"error":{"code":400,"message":"x","details":[{"reason":"API_KEY_INVALID"}]}}]`},
		"no such model":        {Status: 404, Body: `{"error":"model 'tiny' not found"}`},
		"--embeddings":         {Status: 501, Text: "Start it with --embeddings"},
		"credit is spent":      {Status: 429, Body: `{"error":{"message":"x","type":"insufficient_quota","code":null}}`},
		"raise its limit":      {Status: 429, Body: `{"error":{"message":"x","code":"project_spend_limit_exceeded"}}`},
		"a wait of 24h0m0s":    {Status: 429, Header: map[string]string{"Retry-After": "86400"}},
		"16 requests in a row": {Status: 500},
	} {
		t.Run(mention, func(t *testing.T) {
			server := scripted.New(t, func(r scripted.Request) scripted.Reply {
				if r.Model == "other" || r.Last() == "stored" {
					return scripted.Echo(r)
				}
				return reply
			})
			r, keys := start(t, models.Options{}), table{"retries": 1}
			if reply.Status == 500 {
				keys["retries"] = 0
			}
			m := r.model(server.URL, keys)
			must(t, ask(m, "stored").err)
			for i := 0; i < 16 && len(r.said()) == 0; i++ {
				ask(m, strconv.Itoa(i))
			}
			sent := len(server.Requests())
			if said := r.said(); len(said) != 1 || !strings.Contains(said[0], mention) || reply.Status != 500 && sent != 2 {
				t.Errorf("after %d requests, said %q", sent, said)
			}

			keys["temperature"] = 1 // the same model in another cell
			same(t, "later calls", statuses(askAll(r.model(server.URL, keys), 20, strconv.Itoa)), table{"stopped": 20})
			same(t, "requests since", len(server.Requests()), sent)
			must(t, ask(m, "stored").err)
			must(t, ask(r.model(server.URL, table{"model": "other"}), "hi").err)
			same(t, "messages", len(r.said()), 1)
		})
	}
}

func TestHaltReleasesTheQueue(t *testing.T) {
	m, server := serve(t, table{"concurrency": 2}, scripted.Always(scripted.Reply{Status: 401}))
	same(t, "statuses", statuses(askAll(m, 100, strconv.Itoa)), table{"stopped": 100})
	if n := len(server.Requests()); n > 2 {
		t.Errorf("%d requests carried a key that was known to be bad", n)
	}
}

func TestDeadEndpointHalts(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	r := start(t, models.Options{})
	same(t, "statuses", statuses(askAll(r.model(closed.URL, nil), 50, strconv.Itoa)), table{"stopped": 50})
	if said := r.said(); len(said) != 1 || !strings.Contains(said[0], "start the server") {
		t.Errorf("said %q", said)
	}
}

func TestGridSharesConcurrency(t *testing.T) {
	release := make(chan struct{})
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		<-release
		return scripted.Echo(r)
	})
	r := start(t, models.Options{})
	cold, warm := r.model(server.URL, table{"concurrency": 5}), r.model(server.URL, table{"concurrency": 5, "temperature": 1})
	if cold == warm || cold != r.model(server.URL, table{"concurrency": 5}) {
		t.Error("models are not memoized by their settings")
	}
	done := make(chan []outcome)
	go func() { done <- askAll(cold, 20, strconv.Itoa) }()
	go func() { done <- askAll(warm, 20, strconv.Itoa) }()
	server.Await(5)
	close(release)
	same(t, "statuses", statuses(append(<-done, <-done...)), table{"ok": 40})
	same(t, "peak", server.Peak(), 5)
}

func TestIdenticalCallsMerge(t *testing.T) {
	m, server := serve(t, nil, scripted.Always(scripted.Reply{Text: "yes", Delay: 5e6}))
	origins := map[trace.Origin]int{}
	for _, o := range askAll(m, 200, func(i int) string { return strconv.Itoa(i % 4) }) {
		origins[o.call.Origin]++
		same(t, "reply", o.Text, "yes")
	}
	same(t, "origins", origins, map[trace.Origin]int{trace.Endpoint: 4, trace.Cache: 196})
	same(t, "requests", len(server.Requests()), 4)
}

func TestCancellingKeepsWhatWasSent(t *testing.T) {
	release := make(chan struct{})
	m, server := serve(t, table{"concurrency": 1}, func(r scripted.Request) scripted.Reply {
		<-release
		return scripted.Echo(r)
	})
	ctx, cancel := context.WithCancel(t.Context())
	errs := make(chan error)
	chat := func(text string) {
		_, err := m.Chat(ctx, question(text))
		errs <- err
	}
	go chat("sent")
	server.Await(1)
	go chat("queued")
	cancel()
	for range 2 { // both return while the server still holds the first
		if err := <-errs; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	close(release)
	o := ask(m, "sent")
	same(t, "the reply and its origin", []any{o.Text, o.call.Origin}, []any{"sent", trace.Cache})
	same(t, "requests", len(server.Requests()), 1)
}

func TestCloseWaitsForAHungServerOnlyUntilTheTimeout(t *testing.T) {
	t.Parallel()
	server, r := scripted.New(t, scripted.Always(scripted.Reply{Delay: 1 << 50})), start(t, models.Options{})
	m, done := r.model(server.URL, table{"concurrency": 2, "timeout": 2}), make(chan []outcome)
	go func() { done <- askAll(m, 10, strconv.Itoa) }()
	server.Await(2)
	must(t, r.Close())
	same(t, "statuses", statuses(<-done), table{"stopped": 10})
	same(t, "requests", len(server.Requests()), 2)
	wantStatus(t, ask(m, "late").err, models.Stopped, "ended")
}
