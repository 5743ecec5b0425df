package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

// fallbackProject has been run on dev. Of its 12 test posts, zero-shot fails on the three about a ferry.
func fallbackProject(t *testing.T) (p *project, submit []string) {
	p = newProject(t, 2, func(request scripted.Request) scripted.Reply {
		reply := shorten(request)
		if len(request.Messages) <= 2 && strings.Contains(request.Last(), "Fähre test") {
			reply = scripted.Reply{Finish: "content_filter"}
		}
		reply.InputTokens, reply.OutputTokens = 100, 50 // which cost 0.2
		return reply
	})
	p.write("test.csv", posts("test", 12))
	p.claimgrid(0, p.runArgs("out", "--set", "dataset.deu.test=test.csv")...)
	return p, []string{"submit", p.path("out"), "--cache", p.path("cache"), "--use", "zero-shot", "--fallback", "k=1"}
}

func TestAFallbackPaysOnlyForTheItemsThatFailed(t *testing.T) {
	t.Parallel()
	p, submit := fallbackProject(t)
	before := p.chats()
	stdout, stderr := p.claimgrid(3, append(submit, "--json")...)
	contains(t, stdout, "task2_deu")
	if paid := p.chats() - before; paid != 12+3 {
		t.Errorf("%d calls were paid for", paid)
	}
	if strings.Contains(stderr, "incomplete") || strings.Contains(stderr, "without a reply") {
		t.Errorf("the items that needed no fallback are reported: %s", stderr)
	}
}

func TestAFallbackNamesTheBudgetThatWasTyped(t *testing.T) {
	t.Parallel()
	p, submit := fallbackProject(t)
	p.write("long.txt", strings.Repeat("Be brief. ", 500))
	_, stderr := p.claimgrid(1, append(submit, "--budget", "7", "--set", "system.fixed.guidelines="+p.path("long.txt"))...)
	contains(t, stderr, "the budget of 7 does not cover", "with 2.4 spent")
}

func TestSubmitFollowsOnlyTheCacheOfTheUsersOwnRun(t *testing.T) {
	r := newReview(t, callsNear)
	t.Setenv("CLAIMGRID_CACHE", "")
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, r.path("home"))
	}
	submit := []string{"submit", "out", "--use", "s"}
	r.run(0, "--cache", r.path("mine"))
	r.do(0, submit...)
	if _, err := os.Stat(r.path("home")); err == nil {
		t.Error("the run's cache was not used")
	}

	stored := fmt.Sprint(r.files("mine"))
	t.Setenv(trust.FolderVariable, r.path("another user"))
	contains(t, r.do(0, submit...), r.path("mine"), "name it with --cache", "1 calls made")
	if fmt.Sprint(r.files("mine")) != stored {
		t.Error("the cache that the results name was written to")
	}
}
