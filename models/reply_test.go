package models_test

import (
	"cmp"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func choice(fields string) scripted.Reply {
	return scripted.Reply{Body: `{"choices":[{` + fields + `}]}`}
}

// Each of these is a reply, so it is stored, and a rerun reads it the same way.
func TestReplies(t *testing.T) {
	for name, c := range map[string]struct {
		reply           scripted.Reply
		text, reasoning string
		status          models.Status
	}{
		"plain":              {reply: scripted.Reply{Text: " yes\n"}, text: "yes"},
		"reasoning_content":  {reply: choice(`"message":{"content":"yes","reasoning_content":"hm"}`), text: "yes", reasoning: "hm"},
		"reasoning":          {reply: choice(`"message":{"content":"yes","reasoning":"hm"}`), text: "yes", reasoning: "hm"},
		"tags":               {reply: scripted.Reply{Text: "<think>no?</think>\nyes"}, text: "yes", reasoning: "no?"},
		"tags and a field":   {reply: choice(`"message":{"content":"<think>hm</think>yes","reasoning_content":"hm"}`), text: "yes", reasoning: "hm"},
		"only a closing tag": {reply: scripted.Reply{Text: "no?</think>yes"}, text: "yes", reasoning: "no?"},
		"two blocks":         {reply: scripted.Reply{Text: "<think>a</think>yes<think>b</think>"}, text: "yes", reasoning: "a\n\nb"},
		"a quoted tag":       {reply: scripted.Reply{Text: `<think>a</think>{"c":"<think>"}`}, text: `{"c":"<think>"}`, reasoning: "a"},
		"an unclosed block":  {reply: scripted.Reply{Text: `<think>{"label":"no"}`}, reasoning: `{"label":"no"}`, status: models.CutOff},
		"null content":       {reply: choice(`"message":{"content":null}`)},
		"parts":              {reply: choice(`"message":{"content":[{"type":"text","text":"y"},{"type":"text","text":"es"}]}`), text: "yes"},
		"a refusal":          {reply: choice(`"message":{"content":null,"refusal":"I can't"}`), text: "I can't", status: models.Refused},
		"the cap":            {reply: scripted.Reply{Text: "ye", Finish: "length"}, text: "ye", status: models.CutOff},
		"all spent thinking": {reply: choice(`"message":{"content":""},"finish_reason":"length"`), status: models.CutOff},
		"a filtered reply":   {reply: scripted.Reply{Finish: "content_filter"}, status: models.Filtered},
		"a filtered prompt": {
			reply:  scripted.Reply{Status: 400, Body: `{"error":{"message":"no","code":"content_filter","innererror":{"code":"ResponsibleAIPolicyViolation"}}}`},
			status: models.Filtered,
		},
		"a failed filter": {reply: choice(`"message":{"content":"yes"},"content_filter_results":{"error":{"code":"content_filter_error"}}`), text: "yes"},
		"a null error":    {reply: scripted.Reply{Body: `{"error":null,"choices":[{"message":{"content":"yes"}}]}`}, text: "yes"},
	} {
		t.Run(name, func(t *testing.T) {
			server, cache := scripted.New(t, scripted.Always(c.reply)), t.TempDir()
			first := ask(start(t, models.Options{Cache: cache}).model(server.URL, nil), "hi")
			wantStatus(t, first.err, cmp.Or(c.status, models.OK), "")
			same(t, "reply", first.Reply, models.Reply{Text: c.text, Reasoning: c.reasoning})
			same(t, "recorded status", first.call.Status, cmp.Or(c.status, models.OK))

			again := ask(start(t, models.Options{Cache: cache}).model(server.URL, nil), "hi")
			same(t, "the rerun's record", again.call, first.call)
			same(t, "origins", []trace.Origin{first.call.Origin, again.call.Origin}, []trace.Origin{trace.Endpoint, trace.Cache})
			same(t, "requests", len(server.Requests()), 1)
		})
	}
}
