package models_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func choice(fields string) scripted.Reply {
	return scripted.Reply{Body: `{"choices":[{` + fields + `}]}`}
}

// Each of these is a reply, so it is stored, and a rerun reads it the same way.
func TestReplies(t *testing.T) {
	for name, c := range map[string]struct {
		reply           scripted.Reply
		text, reasoning string
		status          models.Status
	}{
		"plain":              {reply: scripted.Reply{Text: " yes\n"}, text: "yes"},
		"reasoning_content":  {reply: choice(`"message":{"content":"yes","reasoning_content":"hm"}`), text: "yes", reasoning: "hm"},
		"reasoning":          {reply: choice(`"message":{"content":"yes","reasoning":"hm"}`), text: "yes", reasoning: "hm"},
		"tags":               {reply: scripted.Reply{Text: "<think>no?</think>\nyes"}, text: "yes", reasoning: "no?"},
		"tags and a field":   {reply: choice(`"message":{"content":"<think>hm</think>yes","reasoning_content":"hm"}`), text: "yes", reasoning: "hm"},
		"only a closing tag": {reply: scripted.Reply{Text: "no?</think>yes"}, text: "yes", reasoning: "no?"},
		"two blocks":         {reply: scripted.Reply{Text: "<think>a</think>yes<think>b</think>"}, text: "yes", reasoning: "a\n\nb"},
		"a quoted tag":       {reply: scripted.Reply{Text: `<think>a</think>{"c":"<think>"}`}, text: `{"c":"<think>"}`, reasoning: "a"},
		"an unclosed block":  {reply: scripted.Reply{Text: `<think>{"label":"no"}`}, reasoning: `{"label":"no"}`, status: models.CutOff},
		"null content":       {reply: choice(`"message":{"content":null},"finish_reason":"tool_calls"`)},
		"parts":              {reply: choice(`"message":{"content":[{"type":"text","text":"y"},{"type":"text","text":"es"}]}`), text: "yes"},
		"a refusal":          {reply: choice(`"message":{"content":null,"refusal":"I can't"}`), text: "I can't", status: models.Refused},
		"the cap":            {reply: scripted.Reply{Text: "ye", Finish: "length"}, text: "ye", status: models.CutOff},
		"all spent thinking": {reply: choice(`"message":{"content":""},"finish_reason":"length"`), status: models.CutOff},
		"a filtered reply":   {reply: scripted.Reply{Finish: "content_filter"}, status: models.Filtered},
		"a filtered prompt": {
			reply:  scripted.Reply{Status: 400, Body: `{"error":{"message":"no","code":"content_filter","innererror":{"code":"ResponsibleAIPolicyViolation"}}}`},
			status: models.Filtered,
		},
		"a failed filter": {reply: choice(`"message":{"content":"yes"},"content_filter_results":{"error":{"code":"content_filter_error"}}`), text: "yes"},
		"a null error":    {reply: scripted.Reply{Body: `{"error":null,"choices":[{"message":{"content":"yes"}}]}`}, text: "yes"},
	} {
		t.Run(name, func(t *testing.T) {
			server, cache := scripted.New(t, scripted.Always(c.reply)), t.TempDir()
			first := ask(start(t, models.Options{Cache: cache}).model(server.URL, nil), "hi")
			wantStatus(t, first.err, cmp.Or(c.status, models.OK), "")
			same(t, "reply", first.Reply, models.Reply{Text: c.text, Reasoning: c.reasoning})
			same(t, "recorded status", first.call.Status, cmp.Or(c.status, models.OK))

			again := ask(start(t, models.Options{Cache: cache}).model(server.URL, nil), "hi")
			same(t, "the rerun's record", again.call, first.call)
			same(t, "origins", []trace.Origin{first.call.Origin, again.call.Origin}, []trace.Origin{trace.Endpoint, trace.Cache})
			same(t, "requests", len(server.Requests()), 1)
		})
	}
}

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

func TestSilentTruncationIsCaught(t *testing.T) {
	for _, c := range []struct {
		words, counted int
		want           models.Status
	}{
		{600, 256, models.TooLong}, // cut to half the window
		{400, 420, models.OK},      // the estimate was too cautious
		{100, 5, models.OK},        // it fits, so the server counted only what it had not seen before
	} {
		m, _ := serve(t, table{"context_window": 512}, scripted.Always(scripted.Reply{Text: "yes", InputTokens: c.counted}))
		wantStatus(t, ask(m, strings.Repeat("word ", c.words)).err, c.want, "only 256 tokens")
	}
}

func TestAReplyToACutPromptIsNotKept(t *testing.T) {
	for _, finish := range []string{"stop", "length"} {
		server, cache := scripted.New(t, func(r scripted.Request) scripted.Reply {
			if r.Attempt == 1 {
				return scripted.Reply{Text: "garbage", InputTokens: 256, Finish: finish}
			}
			return scripted.Reply{Text: "sense"}
		}), t.TempDir()
		rerun := func(window int, offline bool) outcome {
			return ask(start(t, models.Options{Cache: cache, Offline: offline}).model(server.URL, table{"context_window": window}), strings.Repeat("word ", 600))
		}
		first := rerun(512, false)
		wantStatus(t, first.err, models.TooLong, "only 256 tokens")
		same(t, "the replayed record", rerun(512, true).call, first.call)
		wantStatus(t, rerun(4096, true).err, models.TooLong, "only 256 tokens")
		same(t, "the reply once the window is larger", rerun(4096, false).Text, "sense")
	}
}

func TestCutOffNamesACureThatAsksAgain(t *testing.T) {
	m, _ := serve(t, nil, scripted.Always(scripted.Reply{Finish: "length"}))
	wantStatus(t, ask(m, "hi").err, models.CutOff, "prune --failed")
	m, _ = serve(t, table{"provider": "ollama"}, scripted.Always(scripted.Reply{Body: `{"done":true,"done_reason":"length"}`}))
	wantStatus(t, ask(m, "hi").err, models.CutOff, "max_tokens or context_window")
}

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"label":"a"}`: "a",
		"Sure!\n```json\n{\n \"label\": \"a\"\n}\n```\nBye.": "a",
		`{x} and :-{ then {"label":"a } {\" b"}`:             `a } {" b`,
		`{"label":"a"} so { "label" : "a" }`:                 "a",
		`Like {"label": ...}: {"label":"a"}`:                 "a",
		`{"why":{"label":"b"},"label":"a"}`:                  "a",
		`{"label":"a"} or {"label":"b"}`:                     "",
		`{"label":"a","Label":"b"}`:                          "",
		`{"why":{"label":"b"},"label":`:                      "",
		`{"why":oops,"not":{"label":"b"}}`:                   "",
		`{'label':'a'}`:                                      "",
		`{"label":3}`:                                        "",
		`label: a`:                                           "",
		``:                                                   "",
		strings.Repeat(`{"a":`, 200_000):                     "",
	} {
		var got struct{ Label string }
		err := models.Reply{Text: text}.JSON(&got)
		if want == "" {
			wantStatus(t, err, models.Unreadable, "JSON")
		} else if err != nil || got.Label != want {
			t.Errorf("%q: got %q, %v", text, got.Label, err)
		}
	}
}
