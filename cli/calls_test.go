package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// A callsProject has one cell, which asks a chat model once for each text.
type callsProject struct{ *project }

func newCallsProject(t *testing.T, modelKeys string, texts []string, chat func(scripted.Request) scripted.Reply) callsProject {
	p := callsProject{&project{T: t, dir: t.TempDir(), server: scripted.New(t, chat)}}
	p.configure(modelKeys)
	var rows strings.Builder
	for i, text := range texts {
		_ = json.NewEncoder(&rows).Encode(map[string]string{"id": fmt.Sprint("i", i), "text": text, "target": "The bridge is shut."})
	}
	p.write("dev.jsonl", rows.String())
	return p
}

func (p callsProject) configure(modelKeys string) {
	p.write("grid.toml", fmt.Sprintf(`task = "normalize"
baselines = false
resamples = 100
metrics = ["chrF"]

[[dataset]]
name = "posts"
format = "table"
language = "eng"
dev = "dev.jsonl"

[[system]]
method = "zero-shot"
model = "m"

[models.m]
provider = "openai"
base_url = %q
model = "chat-1"
%s
`, p.server.URL, modelKeys))
}

func numberedPosts(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf("They say that bridge %d is shut.", i)
	}
	return texts
}

const plainClaim = `{"normalized_claim": "The bridge is shut."}`

var plainReply = scripted.Always(scripted.Reply{Text: plainClaim})

// run returns what the run said.
func (p callsProject) run(want int, more ...string) string {
	p.Helper()
	_, stderr := p.claimgrid(want, p.runArgs("out", more...)...)
	return stderr
}

func (p callsProject) cache(args ...string) (stdout, stderr string) {
	p.Helper()
	return p.claimgrid(0, append([]string{"cache", "--cache", p.path("cache")}, args...)...)
}

func (p callsProject) records() (items []results.Item) {
	p.Helper()
	for item, err := range results.Items[results.Item](p.path("out"), p.summary().Cells[0].ID) {
		if err != nil {
			p.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

func (p callsProject) wantChats(n int) {
	p.Helper()
	if p.chats() != n {
		p.Errorf("the server has had %d chats, want %d", p.chats(), n)
	}
}

// postOf returns the number in a prompt from numberedPosts.
func postOf(request scripted.Request) (n int) {
	_, rest, _ := strings.Cut(request.Last(), "that bridge ")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

func TestAReplyIsCompleteOnlyWithAPlainFinishReason(t *testing.T) {
	t.Parallel()
	cases := [][2]string{
		{"stop", "ok"}, {"eos", "ok"}, {"eos_token", "ok"}, {"end", "ok"}, {"end_turn", "ok"}, {"stop_sequence", "ok"}, {"STOP", "ok"},
		{"length", "cut-off"}, {"model_length", "cut-off"}, {"max_tokens", "cut-off"}, {"MAX_TOKENS", "cut-off"},
		{"content_filter", "filtered"}, {"content_filter: RECITATION", "filtered"}, {"SAFETY", "filtered"},
		{"refusal", "refused"}, {"error", "error"}, {"tool_calls", "cut-off"}, {"never heard of", "cut-off"},
	}
	p := newCallsProject(t, "retries = 0", numberedPosts(len(cases)), func(request scripted.Request) scripted.Reply {
		return scripted.Reply{Text: plainClaim, Finish: cases[postOf(request)][0]}
	})
	for range 2 { // new, and then from the cache
		p.run(3)
		records := p.records()
		for i, item := range records {
			if item.Status != cases[i][1] {
				t.Errorf("finish reason %q gives %s, want %s", cases[i][0], item.Status, cases[i][1])
			}
		}
		contains(t, records[len(cases)-1].Error, `finish reason "never heard of"`)
	}
	p.wantChats(len(cases) + 1)
}

func TestTheRecordedSchemaFollowsTheModelsSettings(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{
		"":                             "normalized_claim",
		`structured_output = "none"`:   "",
		`structured_output = "object"`: "",
		`extra_body.response_format.json_schema.schema = { title = "mine" }`: "mine",
	} {
		p := newCallsProject(t, keys, numberedPosts(1), plainReply)
		p.run(0)
		schema := string(p.records()[0].Steps[0].Schema)
		if (schema == "") != (want == "") || !strings.Contains(schema, want) || !strings.Contains(p.server.Requests()[0].Raw, schema) {
			t.Errorf("with %q, the record has the schema %q for the request %s", keys, schema, p.server.Requests()[0].Raw)
		}
	}
}

func TestCostIsUnknownWithoutAPrice(t *testing.T) {
	t.Parallel()
	p := newCallsProject(t, "", numberedPosts(2), plainReply)
	for keys, want := range map[string]bool{
		"": false, "input_price = 1": false, "input_price = 0\noutput_price = 0": true, "input_price = 1\noutput_price = 2": true,
	} {
		p.configure(keys)
		p.run(0)
		if p.summary().Cells[0].Usage.CostKnown() != want || p.records()[0].Steps[0].Usage.CostKnown() != want {
			t.Errorf("with %q, the usage is %+v", keys, p.summary().Cells[0].Usage)
		}
	}
}

type tokenCounts = map[string]any

// Each server has read 600 tokens of a prompt of 1,000 from its cache, and written 300 to it.
func TestPromptCacheTokensHaveTheirOwnPrices(t *testing.T) {
	t.Parallel()
	details := tokenCounts{"cached_tokens": 600, "cache_write_tokens": 300}
	anthropic := func(more tokenCounts) tokenCounts {
		maps.Copy(more, tokenCounts{"cache_read_input_tokens": 600, "cache_creation_input_tokens": 300})
		return more
	}
	servers := []tokenCounts{
		{"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010, "prompt_tokens_details": details},
		{"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": details},
		anthropic(tokenCounts{"input_tokens": 100, "output_tokens": 10}),
		anthropic(tokenCounts{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 1010}),
		anthropic(tokenCounts{"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": tokenCounts{"cached_tokens": 600}}),
	}
	p := newCallsProject(t, "", numberedPosts(len(servers)), func(request scripted.Request) scripted.Reply {
		return scripted.Reply{Text: plainClaim, Usage: servers[postOf(request)]}
	})
	for keys, cost := range map[string]float64{
		"": 100*4 + 600*4 + 300*5 + 10*20,
		"cache_read_price = 1\ncache_write_price = 8": 100*4 + 600*1 + 300*8 + 10*20,
	} {
		p.configure("input_price = 4\noutput_price = 20\n" + keys)
		p.run(0)
		want := trace.Usage{InputTokens: 1000, OutputTokens: 10, CacheReadTokens: 600, CacheWriteTokens: 300, Cost: cost / 1e6}
		for i, item := range p.records() {
			if got := item.Steps[0].Usage; got != want {
				t.Errorf("%v gives %+v, want %+v", servers[i], got, want)
			}
		}
		if use := p.summary().Models[0]; math.Abs(use.Spent.Cost-float64(use.Calls)*want.Cost) > 1e-12 {
			t.Errorf("the run's total is %+v", use)
		}
	}
}

var longPost = []string{strings.Repeat("word ", 3000)}

func TestAServersCountShowsThatItCutThePrompt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys  string
		usage tokenCounts
		want  int
	}{
		"half of a window":          {"", tokenCounts{"prompt_tokens": 2048}, 3},
		"a frugal tokenizer":        {"", tokenCounts{"prompt_tokens": 2900}, 0},
		"no window":                 {"", tokenCounts{"prompt_tokens": 256}, 3},
		"a window that is too wide": {"context_window = 32000", tokenCounts{"prompt_tokens": 2048}, 3},
		"a tiny window":             {"context_window = 64", tokenCounts{"prompt_tokens": 32}, 3},
		"cut and cached":            {"", tokenCounts{"prompt_tokens": 256, "prompt_tokens_details": tokenCounts{"cached_tokens": 200}}, 3},
		"a whole count":             {"context_window = 4000", tokenCounts{"prompt_tokens": 3500}, 0},
		"cached, as llama.cpp says": {"", tokenCounts{"prompt_tokens": 3500, "prompt_tokens_details": tokenCounts{"cached_tokens": 3244}}, 0},
		"cached, as Anthropic says": {"", tokenCounts{"prompt_tokens": 256, "cache_read_input_tokens": 3244}, 0},
		"too few for any window":    {"", tokenCounts{"prompt_tokens": 20}, 0},
		"a count declared partial":  {"partial_count = true", tokenCounts{"prompt_tokens": 256}, 0},
		"no count":                  {"", tokenCounts{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := newCallsProject(t, c.keys, longPost, scripted.Always(scripted.Reply{Text: plainClaim, Usage: c.usage}))
			said := p.run(c.want)
			if c.want != 0 {
				contains(t, said, "1 too-long")
			}
		})
	}
}

func TestAReplyToACutPromptIsPaidForOnce(t *testing.T) {
	t.Parallel()
	for _, shared := range []bool{false, true} {
		for _, firstKeys := range []string{"", "context_window = 512", "partial_count = true"} { // the last stores it as complete
			p := newCallsProject(t, firstKeys, longPost, func(request scripted.Request) scripted.Reply {
				if request.Attempt == 1 {
					return scripted.Reply{Text: plainClaim, InputTokens: 256}
				}
				return plainReply(request)
			})
			if shared {
				p.cache("share")
			}
			if firstKeys == "partial_count = true" {
				p.run(0)
			} else {
				p.run(3)
			}
			p.configure("context_window = 32000")
			p.run(3)
			contains(t, p.records()[0].Error, "read only 256 tokens", "cache prune --failed")
			p.wantChats(1)

			p.cache("prune", "--failed")
			p.run(0)
			p.wantChats(2)
		}
	}
}

func TestACellNeverMixesTwoModels(t *testing.T) {
	t.Parallel()
	var served atomic.Value
	served.Store("weights-a")
	p := newCallsProject(t, `identity = "mine"`, numberedPosts(6), func(scripted.Request) scripted.Reply {
		return scripted.Reply{Text: plainClaim, Model: served.Load().(string)}
	})
	p.run(0, "--limit", "5")
	if got := p.records()[0].Steps[0].Served; got != "weights-a" {
		t.Errorf("the record names %q", got)
	}

	served.Store("weights-b")
	for _, flags := range [][]string{nil, nil, {"--offline"}} { // the other's reply is new, and then stored
		contains(t, p.run(2, flags...), `"weights-a" and others from "weights-b"`, "identity", "served_as", "--model mine --served")
	}
	p.wantChats(6)

	// The names travel in an export.
	p.cache("export", p.path("replies.jsonl"))
	p.claimgrid(0, "cache", "import", p.path("replies.jsonl"), "--cache", p.path("copy"))
	p.run(2, "--offline", "--cache", p.path("copy"))

	p.configure("identity = 'mine'\nserved_as = ['weights-a', 'weights-b']")
	p.run(0, "--offline")

	p.configure(`identity = "mine"`)
	p.cache("prune", "--model", "mine", "--served", "weights-a")
	contains(t, p.run(0), "5 calls made, 1 from the cache")
}

func TestVectorsOfTwoModelsAreNotCompared(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	args := p.runArgs("out", "--only", "adaptive")
	p.claimgrid(0, append(args, "--limit", "2")...)
	p.server.OnEmbed(scripted.Always(scripted.Reply{Model: "embed-2"}))
	_, said := p.claimgrid(2, args...)
	contains(t, said, `"embed-1" and others from "embed-2"`)
}

func TestTwoRunsOnOneCacheSendEachRequestOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, 60, shorten)
	var runs sync.WaitGroup
	for _, out := range []string{"one", "two"} {
		runs.Go(func() { p.claimgrid(0, p.runArgs(out, "--only", "system=zero-shot,adaptive")...) })
	}
	runs.Wait()
	sent := map[string]int{}
	for _, request := range p.server.Requests() {
		if request.Messages != nil {
			sent[request.Raw]++
		}
		for _, text := range request.Texts {
			sent[text]++
		}
	}
	for request, times := range sent {
		if times > 1 {
			t.Fatalf("sent %d times: %s", times, request)
		}
	}
}

func TestAModelThatOnlyReasonsIsStopped(t *testing.T) {
	t.Parallel()
	const items, concurrency, streak = 200, 4, 8
	keys := fmt.Sprint("max_tokens = 20\nconcurrency = ", concurrency)
	for name, thought := range map[string]scripted.Reply{
		"hidden":     {Finish: "length", OutputTokens: 20},
		"in tags":    {Finish: "length", Text: "<think>Let me see"},
		"in a field": {Body: `{"choices":[{"message":{"content":null,"reasoning_content":"Let me see"},"finish_reason":"length"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			p := newCallsProject(t, keys, numberedPosts(items), scripted.Always(thought))
			contains(t, p.run(3), "spent their whole cap on reasoning", "raise max_tokens", "reasoning_effort")
			if n := p.chats(); n < streak || n >= streak+concurrency {
				t.Errorf("%d replies were paid for", n)
			}
		})
	}
	t.Run("now and then", func(t *testing.T) {
		var replies atomic.Int64
		p := newCallsProject(t, keys, numberedPosts(items), func(request scripted.Request) scripted.Reply {
			if replies.Add(1)%3 == 0 {
				return scripted.Reply{Finish: "length"}
			}
			return plainReply(request)
		})
		p.run(3)
		p.wantChats(items)
	})
}

func TestAServerMayLeaveTheSystemPromptOutOfItsCount(t *testing.T) {
	t.Parallel()
	p := newCallsProject(t, "", []string{strings.Repeat("word ", 150)}, scripted.Always(scripted.Reply{Text: plainClaim, InputTokens: 150}))
	p.run(0)
}

func TestAStreakOfReasoningStopsOnlyItsOwnCell(t *testing.T) {
	t.Parallel()
	const items, streak = 40, 8
	var hard atomic.Int64
	p := newCallsProject(t, "max_tokens = 20\nconcurrency = 1", numberedPosts(items), func(request scripted.Request) scripted.Reply {
		if strings.Contains(fmt.Sprint(request.Messages), "Think it through") {
			hard.Add(1)
			return scripted.Reply{Finish: "length", OutputTokens: 20}
		}
		return plainReply(request)
	})
	p.write("hard.txt", "Think it through.")
	p.write("grid.toml", p.read("grid.toml")+"[[system]]\nname = 'hard'\nmethod = 'zero-shot'\nmodel = 'm'\nguidelines = 'hard.txt'\n")
	for runs := 1; runs <= 2; runs++ { // the second gets further
		contains(t, p.run(3), "hard, 8 replies in a row")
		if got := int(hard.Load()); got != runs*streak {
			t.Errorf("after %d runs, %d empty replies are paid for", runs, got)
		}
		p.wantChats(items + runs*streak)
	}
}
