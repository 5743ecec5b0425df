package models_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

// BenchmarkChat times a run of 1,171 calls at concurrency 64, from opening the
// cache to closing it. At 100 ms a call, the ideal is 19 rounds: 1.9 s.
func BenchmarkChat(b *testing.B) {
	post := strings.Repeat("some words of a post ", 30)
	for _, c := range []struct {
		name   string
		script func(scripted.Request) scripted.Reply
	}{
		{"instant", scripted.Always(scripted.Reply{Text: "yes"})},
		{"cached", scripted.Always(scripted.Reply{Text: "yes"})},
		{"100ms", scripted.Always(scripted.Reply{Text: "yes", Delay: 100 * time.Millisecond})},
		{"100ms-flaky", scripted.Flaky(scripted.Always(scripted.Reply{Text: "yes", Delay: 100 * time.Millisecond}))},
	} {
		b.Run(c.name, func(b *testing.B) {
			var options models.Options
			pass := func() {
				r := start(b, options)
				m := r.model(scripted.New(b, c.script).URL, table{"concurrency": 64, "identity": "w"})
				var workers errgroup.Group
				workers.SetLimit(m.Concurrency())
				for i := range 1171 {
					workers.Go(func() error { return ask(m, post+strconv.Itoa(i)).err })
				}
				must(b, workers.Wait())
				must(b, r.Close())
			}
			if c.name == "cached" {
				options.Cache = b.TempDir()
				pass()
			}
			for b.Loop() {
				pass()
			}
		})
	}
}

// BenchmarkEmbed times 100,000 texts, with the scripted server's own work.
func BenchmarkEmbed(b *testing.B) {
	texts := numbered(100_000)
	for _, name := range []string{"new", "cached"} {
		b.Run(name, func(b *testing.B) {
			var options models.Options
			pass := func() {
				r := start(b, options)
				_, _, err := embed(r.model(scripted.New(b, nil).URL, table{"identity": "w"}), texts...)
				must(b, err)
				must(b, r.Close())
			}
			if name == "cached" {
				options.Cache = b.TempDir()
				pass()
			}
			for b.Loop() {
				pass()
			}
		})
	}
}
