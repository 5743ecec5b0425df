package models_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func TestOddFieldsLoseNoReply(t *testing.T) {
	for usage, input := range map[string]int{`{"prompt_tokens":12.0,"prompt_tokens_details":[]}`: 12, `{"prompt_tokens":"12"}`: 12, `{"prompt_tokens":-1}`: 39, `[]`: 39} {
		odd := scripted.Always(scripted.Reply{Body: `{"id":7,"created":1.5,"model":{},"usage":` + usage + `,"data":[{"object":1,"index":0.0,"embedding":[1]}],` +
			`"choices":[{"index":"0","logprobs":[],"finish_reason":0,"message":{"role":1,"content":"yes","refusal":false,"reasoning":{},"tool_calls":{}}}]}`})
		m, server := serve(t, nil, odd)
		server.OnEmbed(odd)
		o := ask(m, "hi")
		vectors, _, err := embed(m, "hi")
		must(t, cmp.Or(o.err, err))
		same(t, usage, []any{o.Text, o.call.Usage.InputTokens, vectors, len(server.Requests())}, []any{"yes", input, [][]float32{{1}}, 2})
	}
}

func TestWhatIsNotReadLosesNoReply(t *testing.T) {
	for _, body := range []string{
		`{"choices":[{"message":{"content":[{"type":"reasoning","text":{"a":1}},{"type":7},{"type":"text","text":"yes","image_url":1}]}}]}`,
		`{"id":4,"Usage":[],"Choices":[{"Message":{"Content":"yes"}}]}`,
		`{"id":4,"choices":[{"message":{"content":[{"Type":"text","Text":"yes"}]}}]}`,
		`{"choices":[{"message":{"content":"yes"}},{"message":7},"more"],"data":1}`,
	} {
		m, _ := serve(t, table{"retries": 0}, scripted.Always(scripted.Reply{Body: body}))
		o := ask(m, "hi")
		must(t, o.err)
		same(t, body, o.Text, "yes")
	}
}

func TestVectorsInBase64(t *testing.T) {
	m, server := serve(t, table{"retries": 0}, nil)
	server.OnEmbed(scripted.Always(scripted.Reply{Body: `{"Data":[{"index":1,"embedding":"AACAPwAAAMA="},{"index":0,"embedding":[3,4]}]}`}))
	vectors, _, err := embed(m, "a", "b")
	must(t, err)
	same(t, "vectors", vectors, [][]float32{{3, 4}, {1, -2}})
}

func TestAFaultInTheAnswerIsNoOddField(t *testing.T) {
	for _, fields := range []string{`"message":"yes"`, `"message":{"content":["yes"]}`, `"message":{"content":[{"type":"text","text":1}]}`} {
		m, _ := serve(t, table{"retries": 0}, scripted.Always(choice(fields)))
		wantStatus(t, ask(m, "hi").err, models.Errored, "malformed")
	}
	m, server := serve(t, table{"retries": 0}, nil)
	for _, vector := range []string{`[1,"2"]`, `"AACAPwAA"`, `"no base64"`, `""`, `"AADAfw=="`} { // the last is NaN
		server.OnEmbed(scripted.Always(scripted.Reply{Body: `{"object":1,"data":[{"embedding":` + vector + `}]}`}))
		_, _, err := embed(m, "hi")
		wantStatus(t, err, models.Errored, "malformed")
	}
}

func TestUsage(t *testing.T) {
	for usage, want := range map[string]trace.Usage{
		`{"prompt_tokens":1000,"completion_tokens":10,"prompt_tokens_details":null}`: {InputTokens: 1000, OutputTokens: 10, Cost: 0.0021},
		`{"prompt_tokens":1000,"completion_tokens":10,"total_tokens":1100}`:          {InputTokens: 1000, OutputTokens: 100, Cost: 0.003},
		`null`: {InputTokens: 39, OutputTokens: 1, Cost: 0.000088}, // estimated
	} {
		m, _ := serve(t, table{"input_price": 2, "output_price": 10}, scripted.Always(scripted.Reply{Body: `{"choices":[{"message":{"content":"yes"}}],"usage":` + usage + `}`}))
		same(t, usage, ask(m, "hi").call.Usage, want)
	}
}

func TestTooLong(t *testing.T) {
	for name, body := range map[string]string{
		"OpenAI":    `{"error":{"message":"x","code":"context_length_exceeded"}}`,
		"llama.cpp": `{"error":{"code":400,"message":"x","type":"exceed_context_size_error"}}`,
		"vLLM":      `{"object":"error","message":"This model's maximum context length is 8 tokens","code":400}`,
		"Ollama":    `{"error":"the input length exceeds the context length"}`,
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted.New(t, func(r scripted.Request) scripted.Reply {
				if r.Attempt == 1 {
					return scripted.Reply{Status: 400, Body: body}
				}
				return scripted.Echo(r)
			})
			cache := t.TempDir()
			rerun := func(offline bool) outcome {
				return ask(start(t, models.Options{Cache: cache, Offline: offline}).model(server.URL, nil), "hi")
			}
			first := rerun(false)
			wantStatus(t, first.err, models.TooLong, "context window")
			same(t, "usage", first.call.Usage, trace.Usage{})
			same(t, "the replayed record", rerun(true).call, first.call)
			same(t, "the reply once the window is larger", rerun(false).Text, "hi")
			same(t, "the replay after that", rerun(true).Text, "hi")
		})
	}
}

func TestCutOffNamesACureThatAsksAgain(t *testing.T) {
	m, _ := serve(t, nil, scripted.Always(scripted.Reply{Finish: "length"}))
	wantStatus(t, ask(m, "hi").err, models.CutOff, "prune --failed")
	m, _ = serve(t, table{"provider": "ollama"}, scripted.Always(scripted.Reply{Body: `{"done":true,"done_reason":"length"}`}))
	wantStatus(t, ask(m, "hi").err, models.CutOff, "max_tokens or context_window")
}

func TestOllamaIsCompleteOnlyWithAPlainReason(t *testing.T) {
	for reason, want := range map[string]models.Status{"": models.OK, "stop": models.OK, "length": models.CutOff, "unload": models.CutOff} {
		body := `{"model":"tiny:q4","message":{"content":"yes"},"done":true,"done_reason":"` + reason + `"}`
		m, _ := serve(t, table{"provider": "ollama"}, scripted.Always(scripted.Reply{Body: body}))
		o := ask(m, "hi")
		same(t, reason, []any{models.StatusOf(o.err), o.call.Served}, []any{want, "tiny:q4"})
	}
}

// Ollama is told its window and not to cut, and some of its versions count only what they have not seen.
func TestOllamasCountIsJudgedOnlyBeyondItsWindow(t *testing.T) {
	body := `{"message":{"content":"yes"},"done":true,"prompt_eval_count":256}`
	for window, want := range map[int]models.Status{8192: models.OK, 512: models.TooLong} {
		m, _ := serve(t, table{"provider": "ollama", "context_window": window}, scripted.Always(scripted.Reply{Body: body}))
		wantStatus(t, ask(m, strings.Repeat("word ", 3000)).err, want, "raise context_window")
	}
}
