package stages_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/stages"
)

func TestGetBuildsOnceForManyCallers(t *testing.T) {
	g := stages.NewGraph(t.Context(), "")
	defer g.Close()
	var builds atomic.Int32
	var callers sync.WaitGroup
	for i := range 50 {
		callers.Go(func() {
			got, err := stages.Get(t.Context(), g, stages.NewKey("square", i%2), func(context.Context) (int, error) {
				builds.Add(1)
				return i % 2, nil
			})
			if got != i%2 || err != nil {
				t.Errorf("caller %d got %d, %v", i, got, err)
			}
		})
	}
	callers.Wait()
	if builds.Load() != 2 {
		t.Errorf("%d builds for 2 keys", builds.Load())
	}
}

func TestCallerLeavingDoesNotSpoilTheStage(t *testing.T) {
	g := stages.NewGraph(t.Context(), "")
	defer g.Close()
	release := make(chan struct{})
	build := func(ctx context.Context) (string, error) {
		<-release
		return "built", ctx.Err()
	}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := stages.Get(gone, g, "k", build); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first caller got %v", err)
	}
	close(release)
	if got, err := stages.Get(t.Context(), g, "k", build); got != "built" || err != nil {
		t.Errorf("the second caller got %q, %v", got, err)
	}
}

func TestStoredOutlivesTheRunAndMendsDamage(t *testing.T) {
	cache, builds := t.TempDir(), 0
	run := func(fail error) (string, error) {
		g := stages.NewGraph(t.Context(), cache)
		defer g.Close()
		return stages.Stored(t.Context(), g, "index-1",
			func(_ context.Context, dir string) error {
				builds++
				return errors.Join(os.WriteFile(filepath.Join(dir, "data"), []byte("whole"), 0o666), fail)
			},
			func(dir string) (string, error) {
				data, err := os.ReadFile(filepath.Join(dir, "data"))
				return string(data), err
			})
	}
	expect := func(wantBuilds int) {
		t.Helper()
		if got, err := run(nil); got != "whole" || err != nil || builds != wantBuilds {
			t.Fatalf("got %q, %v after %d builds, want %d", got, err, builds, wantBuilds)
		}
	}

	if _, err := run(errors.New("killed")); err == nil {
		t.Fatal("a failed build gave no error")
	}
	if left, _ := os.ReadDir(cache); len(left) != 0 {
		t.Fatalf("a failed build left %v", left)
	}
	expect(2)
	expect(2)
	if err := os.Remove(filepath.Join(cache, "index-1", "data")); err != nil {
		t.Fatal(err)
	}
	expect(3)
}

func TestSettledGraphKeepsOnlyRecentStages(t *testing.T) {
	g := stages.NewGraph(t.Context(), "")
	defer g.Close()
	built := ""
	ask := func(keys string) {
		for _, key := range keys {
			_, _ = stages.Get(t.Context(), g, stages.Key(key), func(context.Context) (int, error) {
				if built += string(key); key == '!' {
					return 0, errors.New("an outage")
				}
				return 1, nil
			})
		}
	}
	ask("w!!")
	g.Settle(2)
	ask("abacab" + "w" + "!!")
	if want := "w!" + "abcb" + "!!"; built != want {
		t.Errorf("built %s, want %s", built, want)
	}
}
