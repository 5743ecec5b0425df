package models_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

const apiKey = "sk-Zq81/mWx7+Lk29Rt5Vb3Np60"

func TestAnEchoedKeyIsHidden(t *testing.T) {
	t.Setenv("MY_KEY", apiKey+"\n")
	for name, reply := range map[string]scripted.Reply{
		"in a halt":              {Status: 401, Text: "Incorrect key " + apiKey},
		"shortened":              {Status: 400, Text: apiKey[:20] + "..."},
		"escaped":                {Status: 500, Body: "<p>" + strings.ReplaceAll(apiKey, "/", "%2F")},
		"where a message is cut": {Status: 400, Text: strings.Repeat("x", 470) + apiKey},
		"in a stored verdict":    {Status: 413, Text: apiKey},
		"in a reply":             {Text: "<think>" + apiKey + "</think>You sent " + apiKey},
	} {
		t.Run(name, func(t *testing.T) {
			server, cache := scripted.New(t, scripted.Always(reply)), t.TempDir()
			r := start(t, models.Options{Cache: cache})
			o := ask(r.model(server.URL, table{"api_key_env": "MY_KEY", "retries": 0}), "hi")
			same(t, "header", server.Requests()[0].Header.Get("Authorization"), "Bearer "+apiKey)
			must(t, r.Close())
			stored, err := os.ReadFile(filepath.Join(cache, "replies.db"))
			must(t, err)
			seen := fmt.Sprint(o.Reply, o.call, o.err, r.said())
			if !strings.Contains(seen, "[redacted]") || strings.Contains(seen+string(stored), apiKey[8:16]) {
				t.Errorf("the key is not hidden: %s", seen)
			}
		})
	}
}

func TestAStandInKeyLeavesRepliesAlone(t *testing.T) {
	t.Setenv("MY_KEY", "password")
	m, _ := serve(t, table{"api_key_env": "MY_KEY"}, nil)
	same(t, "reply", ask(m, "a password leaked").Text, "a password leaked")
}

func TestAKeyInTheConfigIsRefusedUnrepeated(t *testing.T) {
	const key = "AIzaSyD4kq93Lm0Xw7"
	server := scripted.New(t, nil)
	for _, keys := range []table{
		{"api_key_env": key},
		{"api_key_env": "sk-" + key},
		{"base_url": strings.Replace(server.URL, "//", "//me:"+key+"@", 1)},
		{"base_url": server.URL + "?key=" + key},
		{"base_url": "http://%zz" + key},
	} {
		if _, err := start(t, models.Options{}).Model(specOf(t, server.URL, keys)); !fault.IsInput(err) || strings.Contains(err.Error(), key) {
			t.Errorf("%v: got %v", keys, err)
		}
	}
}

func TestVendorsKeysGoNowhereElse(t *testing.T) {
	for _, variable := range []string{"OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "GEMINI_API_KEY"} {
		t.Setenv(variable, apiKey)
	}
	for _, keys := range []table{{}, {"provider": "azure"}, {"provider": "ollama"}, {"provider": "gemini"}, {"provider": "vertex", "project": "p"}} {
		server := scripted.New(t, nil)
		keys["retries"] = 0
		_, _, _ = embed(start(t, models.Options{}).model(server.Root, keys), "hi")
		request := server.Requests()[0]
		if sent := request.Header.Get("Authorization") + request.Header.Get("Api-Key") + request.Header.Get("X-Goog-Api-Key"); sent != "" {
			t.Errorf("%v sent the credential %q", keys, sent)
		}
	}
}

// Open only describes a model, so no address here is contacted.
func TestVendorsAddresses(t *testing.T) {
	for _, c := range []struct {
		provider, address, variable string
		maxTexts                    int
	}{
		{"openai", "https://API.openai.com/v1/", "OPENAI_API_KEY", 2048},
		{"openai", "http://api.openai.com/v1", "", 2048},
		{"openai", "https://api.openai.com.invalid/v1", "", 2048},
		{"openai", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", 100},
		{"azure", "https://name.openai.azure.com", "AZURE_OPENAI_API_KEY", 2048},
		{"azure", "https://name.invalid/.openai.azure.com", "", 2048},
		{"gemini", "https://generativelanguage.googleapis.com", "GEMINI_API_KEY", 100},
	} {
		for _, provider := range models.Builtins() {
			if provider.Name == c.provider {
				e, err := provider.Open(specOf(t, c.address, table{"provider": c.provider}))
				must(t, err)
				same(t, c.address, []any{e.KeyVariable, e.MaxTexts}, []any{c.variable, c.maxTexts})
			}
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	t.Setenv("MY_KEY", apiKey)
	elsewhere := scripted.New(t, nil)
	redirect := scripted.Always(scripted.Reply{Status: 307, Header: map[string]string{"Location": elsewhere.URL + "?token=hidden"}})
	for _, provider := range []string{"openai", "azure", "ollama", "gemini"} {
		m, server := serve(t, table{"provider": provider, "api_key_env": "MY_KEY"}, redirect)
		server.OnEmbed(redirect)
		_, _, err := embed(m, "hi")
		wantStatus(t, err, models.Stopped, "redirects to "+elsewhere.URL+", ")
	}
	same(t, "requests elsewhere", len(elsewhere.Requests()), 0)
}
