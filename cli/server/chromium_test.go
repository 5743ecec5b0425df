//go:build chromium

package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/browser"
)

func TestPageTakesTheTokenFromItsAddress(t *testing.T) {
	s := start(t, openSystems(t, justifying), func(s *Server) { s.options.Token = token })
	tab := browser.Open(t, s.url+"/?token="+token)
	tab.Wait(`document.querySelector("#claim") && location.search === ""`)

	tab.Reload()
	tab.Type("#claim", "The toll doubled.\r")
	tab.Wait(`document.querySelector("#verdict")?.textContent === "False"`)
}

func TestPage(t *testing.T) {
	w := newWaiter()
	s := start(t, append(openSystems(t, justifying), w.systems()...), func(s *Server) { s.options.Token = token })
	tab := browser.Open(t, s.url)
	sees := func(selector string, want ...string) {
		t.Helper()
		tab.Wait(`document.querySelector("#result")?.ariaBusy === "false"`)
		if got := tab.Texts(selector); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", selector, got, want)
		}
	}

	tab.Type("#token", "wrong\r")
	tab.Wait(`document.querySelector("[role=alert]")`)
	tab.Type("#token", token+"\r")

	// The searcher has no verifier, so its summary goes to the judge.
	tab.Type("#claim", "The toll doubled.\r")
	sees("#verdict", "False")
	sees(".passage .text", "The toll never doubled.")
	sees(".premise .badge", "attacks")
	tab.Wait(`document.querySelector("#graph").naturalWidth > 0`)
	if graph := browser.Eval[string](tab, `decodeURIComponent(document.querySelector("#graph").src)`); !strings.Contains(graph, "The toll never doubled.") {
		t.Errorf("the graph is %s", graph)
	}
	tab.Screenshot("serve")

	const markup, arabic = `<b id="markup">It did.</b>`, "ارتفعت رسوم الجسر"
	tab.Set("#system", "reader")
	tab.Set("#source", markup+"\n\n"+arabic)
	tab.Click("#check")
	sees("#verdict", "True")
	sees(".passage .text", markup, arabic)
	sees(".passage [dir=rtl]", arabic)
	sees("#markup")

	tab.Set("#source", "gibberish")
	tab.Click("#check")
	sees("#verdict")
	sees(".call .entry:last-child .text", "hmm")
	if got := tab.Texts("[role=alert]"); len(got) != 1 || !strings.HasPrefix(got[0], "No answer: ") {
		t.Errorf("the alerts are %q", got)
	}

	tab.Set("#system", "waiter")
	tab.Click("#check")
	<-w.started
	tab.Click("#stop")
	sees("[role=status]", "Stopped.")
	if err := <-w.ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the work ended with %v", err)
	}
}
