package experiments_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// modelLab has a model m on the server, with further keys or tables, and one system.
func modelLab(t *testing.T, server *scripted.Server, model, system string) *lab {
	return newLab(t, "metrics = ['ROUGE-L']"+postsConfig+fmt.Sprintf(`
[models.m]
provider = "openai"
base_url = %q
model = "tiny"
%s
[[system]]
name = "s"
%s
`, server.URL, model, system), posts())
}

const asksM = "method = 'direct'\nmodel = 'm'\n"

func TestOneIdentityForTwoModels(t *testing.T) {
	server := scripted.New(t, nil)
	_, err := modelLab(t, server, "identity = 'w'", asksM+`grid."models.m.model" = ["small", "large"]`).tryRun(experiments.Options{})
	if !fault.IsInput(err) || !strings.Contains(err.Error(), "would share replies") || len(server.Requests()) > 0 {
		t.Errorf("at one address: got %v after %d requests", err, len(server.Requests()))
	}
	for name, warnings := range map[string]int{"tiny": 0, "renamed": 1} {
		elsewhere := fmt.Sprintf("identity = 'w'\nserved_as = ['tiny', 'renamed']\n[models.n]\nfrom = 'm'\nmodel = %q\nbase_url = %q", name, scripted.New(t, nil).URL)
		said := modelLab(t, server, elsewhere, "method = 'direct'\ngrid.model = ['m', 'n']").run(experiments.Options{}).Warnings
		if strings.Count(strings.Join(said, "\n"), "share replies") != warnings {
			t.Errorf("%s at another address: warned %q", name, said)
		}
	}
}

func TestSecretsAreRefusedAtLoad(t *testing.T) {
	const secret = "sk-Zq81mWx7Lk29"
	t.Setenv("oddlyNamed1", "")
	server := scripted.New(t, nil)
	load := func(model, system string) error {
		_, err := modelLab(t, server, strings.ReplaceAll(model, "SECRET", secret), strings.ReplaceAll(system, "SECRET", secret)).load(experiments.Options{})
		return err
	}
	for _, unused := range []string{"[models.n]\nprovider = 'openai'\nmodel = 'x'\n", "[models.n]\nfrom = 'm'\n", "[models.n]\nfrom = 'm'\ntrain = {}\n"} {
		for _, line := range []string{
			"api_key_env = 'SECRET'", "base_url = 'http://me:SECRET@127.0.0.1'", "base_url = 'http://me:a/SECRET@127.0.0.1'",
			"base_url = 'me:SECRET@127.0.0.1'", "base_url = 'http://127.0.0.1/v1?key=SECRET'", "extra_body.api_key = 'SECRET'",
			"extra_body.headers.X-Auth-Token = 'SECRET'", "extra_body.sources = [{login = {key = 'SECRET'}}]",
			"[[models.n.extra_body.sources]]\nclientSecret = 'SECRET'",
		} {
			if err := load(unused+line, asksM); !fault.IsInput(err) || strings.Contains(err.Error(), secret) || !strings.Contains(err.Error(), "api_key_env") {
				t.Errorf("%s%s: got %v", unused, line, err)
			}
		}
		for _, line := range []string{
			"api_key_env = 'UNSET_KEY'", "api_key_env = 'oddlyNamed1'", "base_url = 'http://127.0.0.1/run/@cf'",
			"extra_body = {max_new_tokens = 5, eos_token = '</s>', pad_token = '_', prompt_cache_key = 'a', guided_json.properties.key.type = 'string'}",
		} {
			if err := load(unused+line, asksM); err != nil {
				t.Errorf("%s%s: got %v", unused, line, err)
			}
		}
	}
	if err := load("", asksM+`grid."models.m.extra_body.api_key" = ["SECRET"]`); err == nil || strings.Contains(err.Error(), secret) || !strings.Contains(err.Error(), "credential") {
		t.Errorf("on an axis: got %v", err)
	}
}

func TestSpentIsWhatTheServerCounted(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		return scripted.Reply{OutputTokens: 10, Cut: r.Attempt == 1}
	})
	server.OnEmbed(func(r scripted.Request) scripted.Reply { return scripted.Reply{InputTokens: len(r.Texts)} })
	l := modelLab(t, server, "max_tokens = 10\noutput_price = 1e5\n[models.e]\nfrom = 'm'\nidentity = 'vectors'\ninput_price = 1e6",
		"method = 'fixed-icl'\nmodel = 'm'\nk = 1\nretriever = {method = 'dense', model = 'e'}")
	uses := l.run(experiments.Options{}).Models
	if e := uses[0]; e.Calls == 0 || e.Spent.InputTokens != e.Calls || e.Spent.Cost != float64(e.Calls) || !slices.Equal(e.Identities, []string{"vectors"}) {
		t.Errorf("texts that cost 1 each: %+v", e)
	}
	if m := uses[1]; m.Calls != 3 || m.Lost != 3 || m.Spent.Cost != 6 || !slices.Equal(m.Identities, []string{"tiny@" + server.URL}) {
		t.Errorf("three chats that cost 1 each, and were each lost once: %+v", m)
	}
	for _, use := range l.run(experiments.Options{}).Models {
		if use.Spent.Cost != 0 || len(use.Identities) != 1 {
			t.Errorf("from the cache: %+v", use)
		}
	}
}

func TestABudgetNeedsAnOutputPriceBeforeAnyWork(t *testing.T) {
	const tables = "input_price = 1\n[models.priced]\nfrom = 'm'\noutput_price = 1\n"
	for system, refused := range map[string]bool{
		asksM: true,
		"method = 'fixed-icl'\nmodel = 'priced'\nretriever = {method = 'llm-pointwise', model = 'm'}": true,
		"method = 'fixed-icl'\nmodel = 'priced'\nretriever = {method = 'dense', model = 'm'}":         false,
	} {
		l := modelLab(t, scripted.New(t, nil), tables, system)
		e, err := l.load(experiments.Options{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = e.Run(t.Context(), experiments.RunOptions{Out: l.out(), Cache: t.TempDir(), Budget: new(1.0)})
		if _, unclaimed := os.Stat(l.out()); refused != (unclaimed != nil) || refused != (err != nil) || refused && !strings.Contains(err.Error(), "output_price") {
			t.Errorf("%s: got %v; the results folder: %v", system, err, unclaimed)
		}
	}
}
