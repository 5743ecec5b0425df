package models_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

const childQuestions, childConcurrency = 200, 4

// TestMain lets the test binary stand in for a run in another process.
func TestMain(m *testing.M) {
	url, cache, isChild := strings.Cut(os.Getenv("MODELS_TEST_CHILD"), " ")
	if !isChild {
		os.Exit(m.Run())
	}
	hub := models.NewHub(models.Builtins(), models.Options{Cache: cache})
	model, err := hub.Model(specOf(new(testing.T), url, table{"concurrency": childConcurrency}))
	if err != nil {
		panic(err)
	}
	for _, o := range askAll(model, childQuestions, strconv.Itoa) {
		fmt.Println(o.Text, o.err)
	}
	if err := hub.Close(); err != nil {
		panic(err)
	}
}

func child(t *testing.T, url, cache string) (*exec.Cmd, *bytes.Buffer) {
	command, out := exec.CommandContext(t.Context(), os.Args[0]), new(bytes.Buffer)
	command.Env = append(os.Environ(), "MODELS_TEST_CHILD="+url+" "+cache, "GORACE=atexit_sleep_ms=0")
	command.Stdout, command.Stderr = out, out
	must(t, command.Start())
	return command, out
}

// The server never repeats itself, so the processes agree only through the cache.
func TestProcessesShareACache(t *testing.T) {
	t.Parallel()
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		return scripted.Reply{Text: fmt.Sprint(r.Last(), "#", r.Attempt)}
	})
	cache := t.TempDir()
	var commands [4]*exec.Cmd
	var outputs [4]*bytes.Buffer
	for i := range commands {
		commands[i], outputs[i] = child(t, server.URL, cache)
	}
	for i, command := range commands {
		must(t, command.Wait())
		same(t, "replies", strings.Count(outputs[i].String(), "<nil>"), childQuestions)
		same(t, "output", outputs[i].String(), outputs[0].String())
	}
	same(t, "requests", len(server.Requests()), childQuestions)
}

func TestAKillLosesOnlyCallsInFlight(t *testing.T) {
	t.Parallel()
	const kills = 5
	server := scripted.New(t, func(r scripted.Request) scripted.Reply { return scripted.Reply{Text: r.Last(), Delay: 2e6} })
	cache := t.TempDir()
	for range kills {
		enough := min(len(server.Requests())+25, childQuestions)
		command, _ := child(t, server.URL, cache)
		server.Await(enough)
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	command, out := child(t, server.URL, cache)
	must(t, command.Wait())
	var want strings.Builder
	for i := range childQuestions {
		fmt.Fprintln(&want, i, nil)
	}
	same(t, "output", out.String(), want.String())
	if n := len(server.Requests()); n > childQuestions+kills*childConcurrency {
		t.Errorf("%d requests for %d questions", n, childQuestions)
	}
}
