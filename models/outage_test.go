package models_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

func TestAServerThatNeverRepliesHaltsSoon(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply scripted.Reply
		keys  table
		most  int
	}{
		"hanging":           {scripted.Reply{Delay: time.Hour}, table{"timeout": 0.05}, 40},
		"garbage":           {scripted.Reply{Body: "<html>"}, nil, 60},
		"garbage, one slot": {scripted.Reply{Body: "<html>"}, table{"concurrency": 1}, 20},
		"overloaded":        {scripted.Reply{Status: 503}, table{"retries": 2}, 60},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, r := scripted.New(t, scripted.Always(c.reply)), start(t, models.Options{})
			counts := statuses(askAll(r.model(server.URL, c.keys), 256, strconv.Itoa))
			if n, said := len(server.Requests()), r.said(); n > c.most || counts[models.Stopped] < 250 || len(said) != 1 {
				t.Errorf("%d requests gave %v; said %q", n, counts, said)
			}
			t.Log(len(server.Requests()), "requests")
		})
	}
}

func TestAShortOutageLosesNothing(t *testing.T) {
	t.Parallel()
	var received atomic.Int64
	m, _ := serve(t, nil, func(r scripted.Request) scripted.Reply {
		if n := received.Add(1); n > 20 && n <= 46 { // which lasts into the probes' retries
			return scripted.Reply{Status: 502}
		}
		return scripted.Echo(r)
	})
	same(t, "statuses", statuses(askAll(m, 100, strconv.Itoa)), table{"ok": 100})
}

func TestThreeFailuresOfEveryRequestHaltNothing(t *testing.T) {
	t.Parallel()
	for _, concurrency := range []int{1, 64} {
		for name, script := range map[string]func(scripted.Request) scripted.Reply{
			"flaky": scripted.Flaky(scripted.Echo),
			"worst": func(r scripted.Request) scripted.Reply { return scripted.Reply{Cut: r.Attempt <= 3} },
		} {
			t.Run(fmt.Sprint(name, concurrency), func(t *testing.T) {
				t.Parallel()
				n := map[string]int{"flaky": 200, "worst": concurrency + 10}[name]
				m, _ := serve(t, table{"concurrency": concurrency}, script)
				same(t, "statuses", statuses(askAll(m, n, strconv.Itoa)), table{"ok": n})
			})
		}
	}
}

func TestRejectionOfEverythingStopsOnlyThoseSettings(t *testing.T) {
	var id atomic.Int64
	server, r := scripted.New(t, func(r scripted.Request) scripted.Reply {
		if r.Body["temperature"] == 0.0 && r.Body["response_format"] == nil {
			return scripted.Reply{Status: 400, Text: fmt.Sprint("not valid; request r", id.Add(1))}
		}
		return scripted.Echo(r)
	}), start(t, models.Options{})
	m := r.model(server.URL, nil)
	counts := statuses(askAll(m, 400, strconv.Itoa))
	if n, said := len(server.Requests()), r.said(); n > 23 || counts[models.Stopped] != 400-n || len(said) != 1 || !strings.Contains(said[0], "not valid") {
		t.Errorf("%d requests gave %v; said %q", n, counts, said)
	}
	must(t, ask(r.model(server.URL, table{"temperature": 1}), "hi").err)
	structured := question("hi")
	structured.Schema = json.RawMessage(`{}`)
	must(t, send(m, structured).err)
}

func TestBadItemsFailOnlyThemselves(t *testing.T) {
	t.Parallel()
	for status, bad := range map[int]int{400: 30, 500: 4} {
		server, cache := scripted.New(t, func(r scripted.Request) scripted.Reply {
			if r.Last() != "good" && r.Last() != "new" {
				return scripted.Reply{Status: status}
			}
			return scripted.Echo(r)
		}), t.TempDir()
		for range 2 { // the second time, the good one comes from the cache
			m := start(t, models.Options{Cache: cache}).model(server.URL, table{"concurrency": 1, "retries": 1})
			must(t, ask(m, "good").err)
			same(t, "statuses", statuses(askAll(m, bad, strconv.Itoa)), table{"error": bad})
			must(t, ask(m, "new").err)
		}
	}
}

func TestRequestsGoOnAfterAPause(t *testing.T) {
	t.Parallel()
	var first sync.Once
	var until time.Time
	m, server := serve(t, table{"concurrency": 1}, func(scripted.Request) (reply scripted.Reply) {
		first.Do(func() {
			until, reply = time.Now().Add(300*time.Millisecond), scripted.Reply{Status: 429, Header: map[string]string{"Retry-After": "0.3"}}
		})
		if reply.Status == 0 && time.Now().Before(until) {
			t.Error("a request came during the pause")
		}
		return reply
	})
	same(t, "statuses", statuses(askAll(m, 10, strconv.Itoa)), table{"ok": 10})
	same(t, "requests", len(server.Requests()), 11)
}
