package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// serving writes a config of one system, and returns the arguments that serve it on a free port.
func serving(t *testing.T, task, system string, flags ...string) []string {
	t.Helper()
	t.Setenv("CLAIMGRID_TOKEN", "")
	dir := t.TempDir()
	const config = `task = %q
[[dataset]]
name = "town"
format = "table"
dev = "dev.jsonl"
[models.m]
provider = "openai"
model = "m"
base_url = %q
[[system]]
%s`
	model := scripted.New(t, scripted.Always(scripted.Reply{Text: `{"label": "False"}`}))
	for name, text := range map[string]string{
		"town.toml": fmt.Sprintf(config, task, model.URL, system),
		"dev.jsonl": `{"claim": "a", "label": "True", "evidence": ["b"]}` + "\n" + `{"claim": "c", "label": "False", "evidence": ["d"]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return append([]string{"serve", filepath.Join(dir, "town.toml"), "--data", dir, "--cache", filepath.Join(dir, "cache"), "--addr", "127.0.0.1:0"}, flags...)
}

const askingSystem = "method = \"direct\"\nmodel = \"m\""

func TestServeAnswersUntilInterrupted(t *testing.T) {
	args := serving(t, "verify", askingSystem, "--set", `dataset.town.labels=["True", "False", "Unused"]`)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	var stderr bytes.Buffer
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- cli.Main(ctx, args, nil, stdout, &stderr)
	}()
	url, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatalf("status %d: %s", <-status, &stderr)
	}
	root, token, _ := strings.Cut(strings.TrimSpace(url), "/?token=")
	if len(token) < 16 {
		t.Errorf("the address is %s", url)
	}
	for given, want := range map[string]string{"": `"wrong-token"`, token + "x": `"wrong-token"`, token: `"verdict":"False"`} {
		contains(t, verify(t, root, given), want)
	}
	interrupt()
	if got := <-status; got != 0 || strings.Contains(stderr.String(), "warning") {
		t.Errorf("status %d: %s", got, &stderr)
	}
}

// verify returns a server's answer to a client with the given token.
func verify(t *testing.T, root, token string) string {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, root+"/v1/verify", strings.NewReader(`{"claim": "x", "summary": "y"}`))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestServeCallsNoModelUntilItIsAsked(t *testing.T) {
	model := scripted.New(t, scripted.Always(scripted.Reply{Text: `{"label": "False"}`}))
	args := serving(t, "verify", askingSystem, "--set", "models.m.base_url="+model.URL)
	ctx, interrupt := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	var served sync.WaitGroup
	defer served.Wait()
	defer interrupt()
	served.Go(func() {
		defer stdout.Close()
		cli.Main(ctx, args, nil, stdout, io.Discard)
	})
	url, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil || len(model.Requests()) > 0 {
		t.Fatalf("%d requests before it listened: %v", len(model.Requests()), err)
	}
	root, token, _ := strings.Cut(strings.TrimSpace(url), "/?token=")
	contains(t, verify(t, root, token), `"verdict":"False"`)
	if n := len(model.Requests()); n != 1 {
		t.Errorf("one claim made %d requests", n)
	}
}

func TestServeRefuses(t *testing.T) {
	for want, args := range map[string][]string{
		"needs a token: set CLAIMGRID_TOKEN":    serving(t, "verify", askingSystem, "--allow-host", "lab.test"),
		"--max-requests must be":                serving(t, "verify", askingSystem, "--max-requests", "0"),
		"only justify and verify can be served": serving(t, "classify", askingSystem),
		"CLAIMGRID_UNSET_KEY":                   serving(t, "verify", askingSystem, "--set", "models.m.api_key_env=CLAIMGRID_UNSET_KEY"),
		"more than a guess":                     serving(t, "verify", `method = "random"`),
	} {
		var stderr bytes.Buffer
		if status := cli.Main(t.Context(), args, nil, io.Discard, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("status %d and %q, want 2 and %q", status, &stderr, want)
		}
	}
}
