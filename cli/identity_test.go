package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

func TestAnotherModelsIdentityNeedsAGrant(t *testing.T) {
	hex := strings.Repeat("0a", 32)
	for _, identity := range []string{
		"gpt-4.1-mini@https://api.openai.com/v1", "org/name@" + hex[:40], "org/name@local", "sha256:" + hex, "model-" + hex[:32],
	} {
		t.Run(identity, func(t *testing.T) {
			r := newReview(t, callsNear)
			r.replace("theirs/grid.toml", "[models.near]", fmt.Sprintf("[models.near]\nidentity = %q", identity))
			grant := "store the replies of chat-1@" + r.server.URL + " as those of " + identity
			contains(t, r.do(0, "plan", "grid.toml"), grant+" (needs a grant)")
			r.refuses(grant, "run", "grid.toml", "--out", "out")
			r.run(0, "--set", "models.near.identity="+identity)
			r.do(0, "trust", "grid.toml")
			r.run(0)
		})
	}
}

func TestAPlainIdentityOrAModelsOwnNeedsNoGrant(t *testing.T) {
	r := newReview(t, callsNear)
	r.run(0)
	own := "chat-1@" + r.server.URL
	r.replace("theirs/grid.toml", "[models.near]", fmt.Sprintf("[models.near]\nidentity = %q", own))
	contains(t, r.do(0, "run", "grid.toml", "--out", "out"), "0 calls made")
	r.replace("theirs/grid.toml", own, "llama-3.1-8b-instruct-q8_0")
	r.run(0)
}

func TestAnIdentityHoldsNoToken(t *testing.T) {
	t.Parallel()
	const token = "gw7Hq2Lx9Zp4Kd8Mn3Bv"
	p := newCallsProject(t, `identity = "m@https://gateway.invalid/`+token+`/v1"`, numberedPosts(1), plainReply)
	said := p.run(2, "--trust")
	contains(t, said, `key "identity"`, "looks like a key")
	if strings.Contains(said, token) {
		t.Error(said)
	}
}

// The token is made of words, so that it can still be spelled out in an address.
func TestRepliesOutliveTheMoveOfATokenIntoAVariable(t *testing.T) {
	const token = "correct-horse-battery-staple"
	p := newProject(t, 3, func(request scripted.Request) scripted.Reply {
		return scripted.Reply{Text: `{"normalized_claim": "you called ` + request.Path + `"}`}
	})
	at := func(out, segment string, more ...string) []string {
		address := p.server.Root + "/" + segment + "/v1"
		return p.runArgs(out, append(more, "--only", "adaptive",
			"--set", "models.chat.base_url="+address, "--set", "models.embedder.base_url="+address)...)
	}
	p.claimgrid(0, at("before", token)...)
	paid := len(p.server.Requests())

	t.Setenv("GATE_TOKEN", token)
	p.claimgrid(0, at("offline", "${GATE_TOKEN}", "--offline")...)
	p.claimgrid(2, "bundle", p.path("offline"), "--out", p.path("run.zip")) // it would lack the replies
	p.claimgrid(0, "cache", "prune", "--stages", "--cache", p.path("cache"))
	p.claimgrid(0, at("out", "${GATE_TOKEN}")...)
	if n := len(p.server.Requests()); n != paid {
		t.Errorf("%d requests were paid for again", n-paid)
	}

	t.Setenv("GATE_TOKEN", "")
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("again"))
	if strings.Contains(fmt.Sprint(p.files("out"), readZip(t, p.path("run.zip"))), token) {
		t.Error("the results or the bundle hold the token")
	}
}
