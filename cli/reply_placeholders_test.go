package cli_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

func TestAnEchoedFormIsNoAnswer(t *testing.T) {
	for _, c := range []struct{ task, method, keys, reply, want string }{
		{"verify", "two-step", "", `{"sentences": [{"text": "...", "label": "True"}]}`, "have no words"},
		{"verify", "two-step", "", `{"sentences": [{"text": "", "label": "True"}]}`, "have no words"},
		{"verify", "two-step", "", `{"sentences": [{"text": "<the sentence>", "label": "True"}]}`, "have no words"},
		{"justify", "direct", "", `{"premises": [{"passage": 1, "text": "...", "relation": "Supports"}]}`, "premise 1 has no text"},
		{"justify", "direct", "reply = 'text'", "Supports: ... [1]", "premise 1 has no text"},
	} {
		system := "method = '" + c.method + "'\nmodel = 'm'\n" + c.keys
		p := bridgeProject(t, c.task, `labels = ["True", "False"]`, system, 1, scripted.Always(scripted.Reply{Text: c.reply}))
		p.claimgrid(3, p.runArgs("out")...)
		_, items := p.recordsOf(c.method)
		contains(t, items[0].Status, "unreadable")
		contains(t, items[0].Error, c.want)
	}
}
