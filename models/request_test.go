package models_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

func TestWhatIsSent(t *testing.T) {
	for name, c := range map[string]struct{ keys, want table }{
		"temperature 0 by default": {nil, table{"temperature": 0}},
		"zeros":                    {table{"top_p": 0, "seed": 0}, table{"temperature": 0, "top_p": 0, "seed": 0}},
		"a compatible server":      {table{"max_tokens": 9, "temperature": 0.7, "stop": "\n"}, table{"temperature": 0.7, "max_tokens": 9, "stop": []string{"\n"}}},
		"a reasoning model":        {table{"model": "o3-mini", "max_tokens": 9, "reasoning_effort": "low"}, table{"max_completion_tokens": 9, "reasoning_effort": "low"}},
		"a tuned reasoning model":  {table{"model": "ft:o4-mini:x", "max_tokens": 9}, table{"max_completion_tokens": 9}},
		"a routed reasoning model": {table{"model": "openai/gpt-5"}, table{}},
		"GPT-6":                    {table{"model": "gpt-6-sol"}, table{}},
		"reasoning turned off":     {table{"model": "gpt-6-sol", "reasoning_effort": "none"}, table{"temperature": 0, "reasoning_effort": "none"}},
		"a name that looks like one": {
			table{"model": "o1-local-llama", "max_tokens": 9, "temperature": 0.5}, table{"temperature": 0.5, "max_tokens": 9},
		},
		"a declared reasoning model": {table{"reasoning": true, "max_tokens": 9}, table{"max_completion_tokens": 9}},
		"a declared cap field":       {table{"max_tokens_field": "max_completion_tokens", "max_tokens": 9}, table{"temperature": 0, "max_completion_tokens": 9}},
		"an omitted field":           {table{"seed": 3, "omit": "seed"}, table{"temperature": 0}},
		"extra fields": {
			table{"extra_body": table{"presence_penalty": 0, "structured_outputs": table{"choice": []string{"a"}}}},
			table{"temperature": 0, "presence_penalty": 0, "structured_outputs": table{"choice": []string{"a"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, server := serve(t, c.keys, nil)
			o := ask(m, "hi")
			must(t, o.err)
			request := server.Requests()[0]
			delete(request.Body, "messages")
			delete(request.Body, "model")
			same(t, "body", request.Body, c.want)
			same(t, "route", request.Path, "/v1/chat/completions")
			_, sent := c.want["temperature"]
			same(t, "a warning of the temperature", len(o.warnings) == 1, !sent)
		})
	}
}

func TestRequestReplacesSampling(t *testing.T) {
	m, server := serve(t, table{"temperature": 0.9, "seed": 5}, nil)
	request := question("hi")
	request.Temperature, request.Seed = new(0.0), new(0)
	request.Messages = append(request.Messages, models.Message{Role: "assistant"})
	must(t, send(m, request).err)
	same(t, "bytes", server.Requests()[0].Raw,
		`{"model":"tiny","seed":0,"messages":[{"role":"user","content":"hi"},{"role":"assistant","content":""}],"temperature":0}`)
}

func TestAPromptMayQuoteTheFieldsOfARequest(t *testing.T) {
	const text = `{"a":1,"stream":false,"messages":null}`
	m, server := serve(t, nil, nil)
	request := question(text)
	request.Schema = json.RawMessage(`{"const":` + text + `}`)
	for _, messages := range [][]models.Message{request.Messages, {{Role: "system"}, request.Messages[0]}} {
		request.Messages = messages
		same(t, "echo", send(m, request).Text, text)
	}
	for _, sent := range server.Requests() {
		if _, streams := sent.Body["stream"]; streams || !strings.Contains(sent.Raw, string(request.Schema)) {
			t.Errorf("sent %s", sent.Raw)
		}
	}
}

func TestSchemaKeepsItsOrder(t *testing.T) {
	const properties = `{"type":"object","properties":{"reasoning":{"type":"string"},"label":{"type":"string"}}`
	const closed = properties + `,"required":["reasoning","label"],"additionalProperties":false}`
	const optional = properties + `,"required":["label"],"additionalProperties":false}`
	for _, c := range []struct{ mode, schema, want string }{
		{"schema", closed, `"response_format":{"type":"json_schema","json_schema":{"name":"reply","schema":` + closed + `,"strict":true}}`},
		{"schema", optional, optional + `,"strict":false}`},
		{"object", closed, `"response_format":{"type":"json_object"}`},
		{"none", closed, `}],"temperature":0}`},
	} {
		m, server := serve(t, table{"structured_output": c.mode}, nil)
		request := question("hi")
		request.Schema = json.RawMessage(c.schema)
		must(t, send(m, request).err)
		if sent := server.Requests()[0].Raw; !strings.Contains(sent, c.want) {
			t.Errorf("%s lacks %s", sent, c.want)
		}
	}
}

func TestAzure(t *testing.T) {
	t.Setenv("MY_KEY", "azure-key-0123456789")
	server := scripted.New(t, nil)
	m := start(t, models.Options{}).model(server.Root+"/", table{"provider": "azure", "model": "gpt-3.5:eu", "api_key_env": "MY_KEY", "max_tokens": 9})
	must(t, ask(m, "hi").err)
	_, _, err := embed(m, "hi")
	must(t, err)
	chat, embedding := server.Requests()[0], server.Requests()[1]
	same(t, "route", chat.Path, "/openai/deployments/gpt-3.5:eu/chat/completions?api-version=2024-10-21")
	same(t, "route", embedding.Path, "/openai/deployments/gpt-3.5:eu/embeddings?api-version=2024-10-21")
	same(t, "key", chat.Header.Get("Api-Key"), "azure-key-0123456789")
	same(t, "cap", chat.Body["max_completion_tokens"], 9)
}

func TestBadSettingsStopBeforeAnyCall(t *testing.T) {
	server := scripted.New(t, nil)
	for want, keys := range map[string]table{
		"takes no temperature":      {"model": "gpt-5-mini", "temperature": 0.7},
		"takes no stop":             {"model": "o4-mini", "stop": "x"},
		"at most four":              {"provider": "azure", "stop": []string{"a", "b", "c", "d", "e"}},
		`sets "stream"`:             {"extra_body": table{"stream": true}},
		`sets "options.num_ctx"`:    {"provider": "ollama", "extra_body": table{"options": table{"num_ctx": 1}}},
		`"extra_body": json`:        {"extra_body": table{"x": math.NaN()}},
		"begins with http://":       {"base_url": "localhost:8080"},
		"no room for a prompt":      {"max_tokens": 64, "context_window": 64},
		`"model" is empty`:          {"model": ""},
		"must be one line":          {"identity": "a\nb"},
		"UNSET_KEY is not set":      {"api_key_env": "UNSET_KEY"},
		`"location": want a region`: {"provider": "vertex", "project": "p", "location": "x/y"},
	} {
		_, err := start(t, models.Options{}).Model(specOf(t, server.URL, keys))
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), `model "m": `) {
			t.Errorf("%v: got %v, want bad input that mentions %q", keys, err, want)
		}
	}
	same(t, "requests", len(server.Requests()), 0)
}

func TestFits(t *testing.T) {
	prompt := question(strings.Repeat("word ", 100)).Messages
	for _, c := range []struct {
		keys table
		want bool
	}{
		{nil, true},
		{table{"context_window": 400, "max_tokens": 100}, true},
		{table{"context_window": 400, "max_tokens": 300}, false},
		{table{"context_window": 220}, false},
	} {
		if m, _ := serve(t, c.keys, nil); m.Fits(prompt) != c.want {
			t.Errorf("%v: Fits is not %v", c.keys, c.want)
		}
	}
}
