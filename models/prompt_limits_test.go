package models_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

func TestARunawayTemplateIsRefused(t *testing.T) {
	doubling := func(by string) string { return `{{$x := "<a%\\"}}{{range 40}}{{$x = ` + by + `}}{{end}}` }
	const text, steps, depth = "bytes of text", "steps", "deep"
	for source, limit := range map[string]string{
		doubling(`printf "%s%s" $x $x`):                 text,
		doubling(`printf "%q" $x`):                      text,
		doubling(`print $x $x`):                         text,
		doubling(`$x | println $x`):                     text,
		doubling(`json $x`):                             text,
		doubling(`js $x`):                               text,
		doubling(`html $x $x`):                          text,
		doubling(`urlquery $x $x`):                      text,
		`{{range 100000000000}}abcdefghijklmnop{{end}}`: text,
		`{{$f := "%999999[1]d"}}{{range 12}}{{$f = print $f $f}}{{end}}{{printf $f 1}}`:                                            text,
		`{{$f := "%[2]*[1]d"}}{{range 12}}{{$f = print $f $f}}{{end}}{{printf $f 1 999999}}`:                                       text,
		`{{$f := "%[1]s"}}{{range 16}}{{$f = print $f $f}}{{end}}{{printf $f $f}}`:                                                 text,
		`{{$x := printf "%500000d" 1}}{{print` + strings.Repeat(" $x", 2000) + `}}`:                                                text,
		`{{printf "%999999v" .Examples}}`:                                                                                          text,
		`{{define "t"}}{{template "t" print . .}}{{end}}{{template "t" "a"}}`:                                                      text,
		`{{range 100000000000}}{{end}}`:                                                                                            steps,
		`{{with 1}}{{if 0}}{{else}}{{range 0}}{{else}}{{range 100000000000}}{{continue}}{{end}}{{end}}{{end}}{{end}}`:              steps,
		`{{range 10000}}{{range 10000}}{{range 1000}}{{end}}{{end}}{{end}}`:                                                        steps,
		`{{define "t"}}{{if .}}{{template "t" slice . 1}}{{template "t" slice . 1}}{{end}}{{end}}{{template "t" printf "%40d" 1}}`: steps,
		`{{define "t"}}{{template "t"}}{{end}}{{template "t"}}`:                                                                    depth,
		`{{leave}}`: "not defined",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := models.ParsePrompt(settings.PromptSource("p.tmpl", source), view{Examples: make([]string, 1000)})
		runtime.ReadMemStats(&after)
		if !fault.IsInput(err) || !strings.Contains(err.Error(), "p.tmpl") || !strings.Contains(err.Error(), limit) {
			t.Errorf("%.100s: got %v, want the limit on %s", source, err, limit)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 200e6 {
			t.Errorf("%.100s: %d bytes were allocated", source, allocated)
		}
	}
}

func TestWorkOnLargeValuesCounts(t *testing.T) {
	const large = `{{$s := printf "%900000d" 1}}{{$t := printf "%900000d" 2}}`
	for work, limit := range map[string]string{
		`eq $s $t $t`:             "steps",
		`$s | lt $t`:              "steps",
		`index .Meanings $s`:      "steps",
		`$s | index .Meanings`:    "steps",
		`ne .Pair .Pair`:          "steps",
		`printf "%.0s" $s`:        "computes",
		`printf "%.0v" .Examples`: "computes",
	} {
		data := struct {
			Meanings map[string]string
			Pair     struct{ Text string }
			Examples []string
		}{map[string]string{}, struct{ Text string }{strings.Repeat("a", 900_000)}, make([]string, 100_000)}
		source := large + `{{range 10000}}{{with $}}{{if ` + work + `}}{{end}}{{end}}{{end}}` // too few turns to be refused for their number
		_, err := models.ParsePrompt(settings.PromptSource("p.tmpl", source), data)
		if !fault.IsInput(err) || !strings.Contains(err.Error(), limit) {
			t.Errorf("%s: got %v, want the limit on %s", work, err, limit)
		}
	}
}

func TestComparisonsKeepTheirMeaning(t *testing.T) {
	const source = `{{eq .Text "b" "a"}} {{.Text | lt "b"}} {{gt (len .Examples) 1}} {{1 | index .Examples}} {{eq .Examples nil}}`
	data := view{"a", []string{"x", "y"}}
	prompt, err := models.ParsePrompt(settings.PromptSource("p.tmpl", source), data)
	must(t, err)
	messages, err := prompt.Render(data)
	must(t, err)
	same(t, "the text", messages[0].Content, "true false true y false")
}

func TestTheLimitsGrowWithTheData(t *testing.T) {
	const source = `{{range $i, $e := .Examples}}{{user}}{{printf "%4d: %s" $i (json $e)}}{{end}}{{user}}{{.Text}}`
	prompt, err := models.ParsePrompt(settings.PromptSource("p.tmpl", source), view{})
	must(t, err)
	messages, err := prompt.Render(view{strings.Repeat("long ", 1_000_000), slices.Repeat([]string{"an example"}, 100_000)})
	must(t, err)
	same(t, "messages", len(messages), 100_001)
	same(t, "the second", messages[1].Content, `1: "an example"`)
}

// A canceller ends a context when a template calls it.
type canceller struct{ cancel context.CancelFunc }

func (c canceller) Cancel() bool {
	if c.cancel != nil {
		c.cancel()
	}
	return c.cancel != nil
}

func TestRenderingEndsWithItsContext(t *testing.T) {
	prompt, err := models.ParsePrompt(settings.PromptSource("p.tmpl", `{{if .Cancel}}{{range 100000000000}}{{end}}{{end}}`), canceller{})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := prompt.RenderContext(ctx, canceller{cancel}); !errors.Is(err, context.Canceled) || fault.IsInput(err) {
		t.Errorf("got %v", err)
	}
}
