package models_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func numbered(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprint("text ", i, " of ", i%7)
	}
	return texts
}

func bags(texts []string) [][]float32 {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = scripted.BagOfWords(text)
	}
	return vectors
}

func batchSizes(server *scripted.Server) []int {
	var sizes []int
	for _, request := range server.Requests() {
		sizes = append(sizes, len(request.Texts))
	}
	slices.Sort(sizes)
	return sizes
}

func origins(calls []trace.Call) []trace.Origin {
	var all []trace.Origin
	for _, call := range calls {
		all = append(all, call.Origin)
	}
	return all
}

func TestEmbedKeysTextByText(t *testing.T) {
	m, server := serve(t, table{"dimensions": 64, "extra_body": table{"input_type": "query"}}, nil)
	_, _, err := embed(m, "a")
	must(t, err)
	texts := []string{"b", "a", " \n", "b", "c", ""}
	vectors, record, err := embed(m, texts...)
	must(t, err)
	same(t, "vectors", vectors, bags(texts))
	same(t, "sent", server.Requests()[1].Raw, `{"dimensions":64,"input":["b","c"],"input_type":"query","model":"tiny"}`)
	same(t, "origins", origins(record.Calls), []trace.Origin{trace.Endpoint, trace.Cache, trace.Cache, trace.Endpoint})
	if &vectors[0][0] == &vectors[3][0] {
		t.Error("two texts share one vector's memory")
	}
	vectors, _, err = embed(m, "")
	same(t, "only a blank", []any{vectors, err, len(server.Requests())}, []any{[][]float32{{}}, nil, 2})
}

func TestEmbedRecordsDoNotDependOnBatches(t *testing.T) {
	server, texts := scripted.New(t, nil), numbered(25)
	var first []trace.Call
	for _, size := range []int{1, 10} {
		m := start(t, models.Options{}).model(server.URL, table{"batch_size": size, "input_price": 3})
		for range 2 { // and again from the cache
			_, record, err := embed(m, texts...)
			must(t, err)
			if first == nil {
				first = record.Calls
			}
			same(t, "records", record.Calls, first)
		}
	}
	if len(first) != 25 || first[0].Usage.Cost == 0 {
		t.Errorf("recorded %+v", first)
	}
}

func TestEmbedKeepsToTheLimits(t *testing.T) {
	m, server := serve(t, table{"batch_size": 5000}, nil)
	texts := numbered(2100)
	vectors, _, err := embed(m, texts...)
	must(t, err)
	same(t, "vectors", vectors, bags(texts))
	same(t, "batches", batchSizes(server), []int{52, 2048})

	m, server = serve(t, nil, nil)
	long := strings.Repeat("1", 120_000)
	_, _, err = embed(m, long+"a", long+"b", long+"c")
	must(t, err)
	same(t, "batches of long texts", batchSizes(server), []int{1, 2})
}

func TestEmbedGathersCallers(t *testing.T) {
	const n = 100
	m, server := serve(t, table{"concurrency": 1}, nil)
	server.OnEmbed(scripted.Always(scripted.Reply{Delay: 2e7}))
	var callers sync.WaitGroup
	for _, text := range numbered(n) {
		callers.Go(func() {
			vectors, _, err := embed(m, text)
			same(t, text, []any{vectors, err}, []any{bags([]string{text}), nil})
		})
	}
	callers.Wait()
	if sizes := batchSizes(server); len(sizes) > n/4 {
		t.Errorf("batches of %v", sizes)
	}
}

func TestEmbedChecksTheReply(t *testing.T) {
	for data, want := range map[string]string{
		`{"index":1,"embedding":[2]},{"index":0,"embedding":[1]}`:   "",
		`{"embedding":[1]},{"embedding":[2]}`:                       "",
		`{"index":0,"embedding":[1]}`:                               "1 answers for 2 inputs",
		`{"index":1,"embedding":[1]},{"index":1,"embedding":[2]}`:   "index 0",
		`{"index":0,"embedding":[1]},{"index":1,"embedding":[]}`:    "vector is empty",
		`{"index":0,"embedding":[1]},{"index":1,"embedding":[1,2]}`: "of 1 and of 2 dimensions",
		`{"index":0,"embedding":[1]},{"index":1,"embedding":[NaN]}`: "malformed",
	} {
		m, server := serve(t, table{"retries": 0}, nil)
		server.OnEmbed(scripted.Always(scripted.Reply{Body: `{"data":[` + data + `]}`}))
		vectors, _, err := embed(m, "a", "b")
		if want != "" {
			wantStatus(t, err, models.Errored, want)
		} else {
			same(t, data, vectors, [][]float32{{1}, {2}})
		}
	}
}

func TestEmbedNoticesOtherWeights(t *testing.T) {
	m, server := serve(t, nil, nil)
	_, _, err := embed(m, "a")
	must(t, err)
	server.OnEmbed(scripted.Always(scripted.Reply{Vectors: [][]float32{{1, 2}}}))
	_, _, err = embed(m, "a", "b")
	wantStatus(t, err, models.Errored, "identity")
}

func refuseLong(r scripted.Request) scripted.Reply {
	if slices.ContainsFunc(r.Texts, func(text string) bool { return len(text) > 100 }) {
		return scripted.Reply{Status: 500, Text: "input is too large to process"}
	}
	return scripted.Reply{}
}

func TestALongTextFailsAlone(t *testing.T) {
	m, server := serve(t, table{"truncate": false}, nil)
	server.OnEmbed(refuseLong)
	texts := numbered(20)
	for i := range 5 {
		texts[i] += strings.Repeat(" long", 50)
	}
	_, record, err := embed(m, texts...)
	wantStatus(t, err, models.TooLong, `begins "text 0`)
	for i, call := range record.Calls {
		same(t, texts[i][:7], call.Status == "ok", i >= 5)
	}
}

func TestALongTextIsCutUntilItFits(t *testing.T) {
	long := strings.Repeat("long ", 100)
	for name, keys := range map[string]table{
		"no window": nil, "a window": {"context_window": 24}, "too wide a window": {"context_window": 100},
	} {
		m, server := serve(t, keys, nil)
		server.OnEmbed(refuseLong)
		vectors, record, err := embed(m, "short", long, long+"too")
		must(t, err)
		same(t, name+": the text that fits", vectors[0], scripted.BagOfWords("short"))
		same(t, name+": record", []any{record.Counts, len(record.Warnings)}, []any{table{"truncated": 2}, 1})
	}
}

func TestCuttingEndsIfEveryTextIsRefused(t *testing.T) {
	m, server := serve(t, nil, nil)
	server.OnEmbed(scripted.Always(scripted.Reply{Status: 413}))
	_, _, err := embed(m, strings.Repeat("long ", 100))
	wantStatus(t, err, models.TooLong, `begins "long long`)
}

func TestBadSettingsAreNotTriedOnEveryText(t *testing.T) {
	m, server := serve(t, nil, nil)
	server.OnEmbed(scripted.Always(scripted.Reply{Status: 400, Text: "no dimensions here"}))
	_, _, err := embed(m, numbered(128)...)
	wantStatus(t, err, models.Errored, "no dimensions here")
	if n := len(server.Requests()); n > 12 {
		t.Errorf("%d requests", n)
	}
}

func TestTruncateIsRecorded(t *testing.T) {
	m, server := serve(t, table{"context_window": 24, "truncate": true}, nil)
	server.OnEmbed(refuseLong)
	_, record, err := embed(m, "short", strings.Repeat("я", 500))
	must(t, err)
	same(t, "sent", server.Requests()[0].Texts, []string{"short", strings.Repeat("я", 26)})
	same(t, "record", []any{record.Counts, len(record.Warnings)}, []any{table{"truncated": 1}, 1})
}

func TestAnUnsentTaskTypeIsRecorded(t *testing.T) {
	m, _ := serve(t, nil, nil)
	ctx, record := trace.Start(t.Context())
	_, err := m.Embed(ctx, models.EmbedRequest{Texts: []string{"a"}, TaskType: "FACT_VERIFICATION"})
	must(t, err)
	same(t, "warnings", record.Warnings, []string{`model "m" is sent no task type, as provider "openai" has no field for one`})
}
