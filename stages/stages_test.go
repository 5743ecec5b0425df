package stages_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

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

// buildsOf asks for the stage of each letter, before and after Settle, and returns those that were built.
// A capital takes a minute to build, a small letter a second, and "!" fails.
func buildsOf(t *testing.T, before string, spare int, after string) (built string) {
	synctest.Test(t, func(t *testing.T) {
		g := stages.NewGraph(t.Context(), "")
		defer g.Close()
		ask := func(keys string) {
			for _, key := range keys {
				_, _ = stages.Get(t.Context(), g, stages.Key(key), func(context.Context) (int, error) {
					built += string(key)
					switch {
					case key == '!':
						return 0, errors.New("an outage")
					case unicode.IsUpper(key):
						<-time.After(time.Minute)
					default:
						<-time.After(time.Second)
					}
					return 1, nil
				})
			}
		}
		ask(before)
		g.Settle(spare)
		ask(after)
	})
	return built
}

func TestSettledGraphKeepsOnlyRecentStages(t *testing.T) {
	if got, want := buildsOf(t, "w!!", 2, "abacab"+"w"+"!!"), "w!"+"abcb"+"!!"; got != want {
		t.Errorf("built %s, want %s", got, want)
	}
}

func TestSettledGraphKeepsASlowStageLongerButNotForGood(t *testing.T) {
	if got := buildsOf(t, "", 2, "MabcdefgM"); got != "Mabcdefg" {
		t.Errorf("after a few quick stages, built %s", got)
	}
	if got := buildsOf(t, "", 2, "M"+strings.Repeat("abc", 50)+"M"); strings.Count(got, "M") != 2 {
		t.Errorf("after very many, built %s", got)
	}
}
