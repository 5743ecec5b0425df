package models_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/trace"
)

func TestWhatTheKeyCovers(t *testing.T) {
	server, other, r := scripted.New(t, nil), scripted.New(t, nil), start(t, models.Options{})
	must(t, ask(r.model(server.URL, nil), "hi").err)
	for _, c := range []struct {
		keys table
		edit func(*models.Request)
		want trace.Origin
	}{
		{keys: table{"concurrency": 1, "timeout": 50, "input_price": 9, "base_url": server.URL + "/"}, want: trace.Cache},
		{edit: func(r *models.Request) { r.Step = "another" }, want: trace.Cache},
		{keys: table{"model": "other"}, want: trace.Endpoint},
		{keys: table{"base_url": other.URL}, want: trace.Endpoint},
		{keys: table{"temperature": 0.1}, want: trace.Endpoint},
		{keys: table{"max_tokens": 5}, want: trace.Endpoint},
		{keys: table{"extra_body": table{"top_k": 1}}, want: trace.Endpoint},
		{edit: func(r *models.Request) { r.Repeat = 1 }, want: trace.Endpoint},
		{edit: func(r *models.Request) { r.Schema = json.RawMessage(`{}`) }, want: trace.Endpoint},
		{keys: table{"identity": "q8"}, want: trace.Endpoint},
		{keys: table{"identity": "q8", "base_url": other.URL, "model": "renamed"}, want: trace.Cache},
	} {
		request := question("hi")
		if c.edit != nil {
			c.edit(&request)
		}
		if o := send(r.model(server.URL, c.keys), request); o.err != nil || o.call.Origin != c.want {
			t.Errorf("%v, %+v: origin %v, error %v", c.keys, request, o.call.Origin, o.err)
		}
	}
}

// A change to these keys orphans every reply that users have paid for.
func TestKeysAreStable(t *testing.T) {
	m, _ := serve(t, table{"identity": "w"}, nil)
	_, record, err := embed(m, "hi")
	must(t, err)
	same(t, "keys", []string{ask(m, "hi").call.Key, record.Calls[0].Key}, []string{
		"19e9777e156c5aca6d77e98cb50a07320f1fa6e2524a88d45ec714a026c600fa",
		"dacfa5c792d65be581a0462e23f5766aca0be5b762ea0de2b0d14b72f434412d",
	})
}

func TestHitsSkipTheLimitsAndUseTodaysPrices(t *testing.T) {
	server, r := scripted.New(t, scripted.Always(scripted.Reply{InputTokens: 1000})), start(t, models.Options{})
	askAll(r.model(server.URL, nil), 5, strconv.Itoa)
	for _, o := range askAll(r.model(server.URL, table{"requests_per_minute": 1e-6, "input_price": 2}), 5, strconv.Itoa) {
		same(t, "cost", o.call.Usage.Cost, 0.002)
	}
}

func TestOffline(t *testing.T) {
	server, cache := scripted.New(t, nil), filepath.Join(t.TempDir(), "cache")
	r := start(t, models.Options{Cache: cache, Offline: true})
	m := r.model(server.URL, table{"api_key_env": "UNSET_KEY", "max_tokens": 50, "input_price": 1, "output_price": 2})
	first, second := ask(m, "hi"), ask(m, "hi")
	wantStatus(t, first.err, models.NotCached, `model "m"`)
	same(t, "estimate", first.call.Usage, trace.Usage{InputTokens: 39, OutputTokens: 50, Cost: 0.000139})
	_, record, err := embed(m, "a", "b", "a")
	wantStatus(t, err, models.NotCached, "cache")
	same(t, "origins", origins(append(record.Calls, first.call, second.call)),
		[]trace.Origin{trace.Missing, trace.Missing, trace.Pending, trace.Missing, trace.Pending})
	must(t, r.Close())
	if _, err := os.Stat(cache); err == nil || len(server.Requests()) > 0 {
		t.Error("an offline run made a cache or a call")
	}
}

func TestCacheOnlySendsNothing(t *testing.T) {
	m, server := serve(t, nil, nil)
	must(t, ask(m, "stored").err)
	ctx := models.CacheOnly(t.Context())
	_, err := m.Chat(ctx, question("stored"))
	must(t, err)
	_, err = m.Chat(ctx, question("new"))
	wantStatus(t, err, models.NotCached, "not in the cache")
	same(t, "requests", len(server.Requests()), 1)
}

// fill stores two chats and a vector, and returns the chats' keys.
func fill(t *testing.T, dir, reply string) []string {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		return scripted.Reply{Text: reply, Finish: r.Last()}
	})
	m := start(t, models.Options{Cache: dir}).model(server.URL, table{"identity": "w"})
	_, _, err := embed(m, "a")
	must(t, err)
	return []string{ask(m, "stop").call.Key, ask(m, "length").call.Key}
}

func open(t *testing.T, dir string) *cache.Cache {
	replies, err := cache.Open(dir, nil)
	must(t, err)
	t.Cleanup(func() { must(t, replies.Close()) })
	return replies
}

func export(t *testing.T, replies *cache.Cache, keys []string) string {
	var out strings.Builder
	n, err := replies.Export(&out, keys)
	must(t, err)
	same(t, "lines", strings.Count(out.String(), "\n"), n+1)
	return out.String()
}

func TestExportAndImport(t *testing.T) {
	theirs, ours := filepath.Join(t.TempDir(), "a b?c#d%20"), t.TempDir()
	keys := fill(t, theirs, "th\x00<é>irs")
	source := open(t, theirs)
	all := export(t, source, nil)
	if lines := strings.Split(all, "\n"); len(lines) != 5 || !slices.IsSorted(lines[1:4]) {
		t.Errorf("exported %s", all)
	}
	same(t, "a part", strings.Count(export(t, source, []string{keys[0], keys[0], strings.Repeat("0", 64)}), "\n"), 2)
	same(t, "no part", export(t, source, []string{}), `{"format":"claimgrid-replies","version":2,"entries":0}`+"\n")

	copied := open(t, t.TempDir())
	added, kept, err := copied.Import(strings.NewReader(all))
	same(t, "import", []any{added, kept, err}, []any{3, 0, nil})
	same(t, "round trip", export(t, copied, nil), all)

	fill(t, ours, "ours")
	own := open(t, ours)
	before := export(t, own, nil)
	added, kept, err = own.Import(strings.NewReader(all))
	same(t, "import over the same keys", []any{added, kept, err, export(t, own, nil)}, []any{0, 3, nil, before})
}

func TestImportIsAllOrNothing(t *testing.T) {
	const head = `{"format":"claimgrid-replies","version":1,"entries":2}` + "\n"
	entry := func(digit, fields string) string {
		return `{"key":"` + strings.Repeat(digit, 64) + `","model":"w","kind":"chat"` + fields + "}\n"
	}
	good, replies := head+entry("1", ""), open(t, t.TempDir())
	for want, input := range map[string]string{
		"empty":                     "",
		"not an export":             entry("1", ""),
		"has format 99":             strings.Replace(good, `"version":1`, `"version":99`, 1),
		"must each be one line":     good + entry("2", `,"served":"\u001b[2J"`),
		"2 replies but holds 1":     good,
		"line 3: not a reply":       good + `{"key":"22`,
		"comes twice":               good + entry("1", ""),
		"64 hexadecimal":            good + entry("x", ""),
		"kind is not":               good + entry("2", `,"kind":"exec"`),
		"finish is not":             good + entry("2", `,"finish":"ok"`),
		"count is out of range":     good + entry("2", `,"input_tokens":-1`),
		"must be one line":          good + entry("2", `,"model":"\u001b[2J"`),
		"vector is empty":           good + entry("2", `,"kind":"embed"`),
		"whole number of 32-bit":    good + entry("2", `,"kind":"embed","vector":"AAAA"`),
		"number that is not finite": good + entry("2", `,"kind":"embed","vector":"AADAfw=="`),
	} {
		if _, _, err := replies.Import(strings.NewReader(input)); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input that mentions %q", err, want)
		}
	}
	added, kept, err := replies.Import(strings.NewReader(good + entry("2", "")))
	same(t, "a good import after them", []any{added, kept, err}, []any{2, 0, nil})
}

func TestStatsAndPrune(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, "two words")
	replies := open(t, dir)
	stats, err := replies.Stats(cache.Selection{})
	must(t, err)
	for i := range stats {
		stats[i].Newest = time.Time{}
	}
	same(t, "stats", stats, []cache.Stats{
		{Model: "w", Kind: "chat", Replies: 2, Failed: 1, InputTokens: 2, OutputTokens: 4, Bytes: 18},
		{Model: "w", Kind: "embed", Replies: 1, InputTokens: 1, Bytes: 256},
	})
	if _, err := replies.Prune(cache.Selection{}); !fault.IsInput(err) {
		t.Errorf("no selection: %v", err)
	}
	for _, c := range []struct {
		selection cache.Selection
		want      int
	}{
		{cache.Selection{Model: "other"}, 0},
		{cache.Selection{Model: "w", Before: time.Now().Add(-time.Hour)}, 0},
		{cache.Selection{Failed: true}, 1},
		{cache.Selection{Before: time.Now().Add(time.Hour)}, 2},
	} {
		deleted, err := replies.Prune(c.selection)
		same(t, "deleted", []any{deleted, err}, []any{c.want, nil})
	}
}

func alter(t *testing.T, dir, statement string) {
	db, err := sql.Open("sqlite", filepath.Join(dir, "replies.db"))
	must(t, err)
	_, err = db.Exec(statement)
	must(t, err)
	must(t, db.Close())
}

func TestANewerCacheIsLeftAlone(t *testing.T) {
	dir, server := t.TempDir(), scripted.New(t, nil)
	alter(t, dir, `CREATE TABLE future (x); PRAGMA user_version = 99`)
	before, _ := os.ReadFile(filepath.Join(dir, "replies.db"))
	_, openErr := cache.Open(dir, nil)
	for _, err := range []error{
		openErr,
		ask(start(t, models.Options{Cache: dir}).model(server.URL, nil), "hi").err,
		ask(start(t, models.Options{Cache: dir, Offline: true}).model(server.URL, nil), "hi").err,
	} {
		if !fault.EndsRun(err) || !strings.Contains(err.Error(), "upgrade claimgrid") {
			t.Errorf("got %v", err)
		}
	}
	after, _ := os.ReadFile(filepath.Join(dir, "replies.db"))
	same(t, "the file", after, before)
	same(t, "requests", len(server.Requests()), 0)
}

func TestAFailedWriteEndsTheSpending(t *testing.T) {
	dir, server := t.TempDir(), scripted.New(t, nil)
	open(t, dir)
	alter(t, dir, `CREATE TRIGGER full BEFORE INSERT ON replies BEGIN SELECT RAISE(FAIL, 'disk is full'); END`)
	r := start(t, models.Options{Cache: dir})
	for _, o := range askAll(r.model(server.URL, table{"concurrency": 1}), 10, strconv.Itoa) {
		if !fault.EndsRun(o.err) || fault.IsInput(o.err) || !strings.Contains(o.err.Error(), "disk is full") {
			t.Errorf("got %v", o.err)
		}
	}
	same(t, "requests", len(server.Requests()), 1)
	if r.Close() == nil {
		t.Error("Close does not report the failure")
	}
}
