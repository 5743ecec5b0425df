package labels

import (
	"testing"

	"github.com/claimgrid/claimgrid/models"
)

func TestRead(t *testing.T) {
	verdicts := []string{"True", "False", "Conflicting"}
	liar := []string{"true", "mostly-true", "false", "NOT ENOUGH INFO"}
	for _, c := range []struct {
		reply string
		set   []string
		want  string // empty for unreadable
	}{
		{"False", verdicts, "False"},
		{"  **conflicting**.\n", verdicts, "Conflicting"},
		{`"TRUE"`, verdicts, "True"},
		{"Verdict: False", verdicts, "False"},
		{"Label:\nFalse", verdicts, "False"},
		{"The claim is false. The figure was 3%, so it is false.", verdicts, "False"},
		{"```json\n{\"label\": \"Conflicting\"}\n```", verdicts, "Conflicting"},
		{`{"verdict": false}`, verdicts, "False"},
		{"Mostly true. It is mostly-true, really.", liar, "mostly-true"},
		{"not_enough_info", liar, "NOT ENOUGH INFO"},

		{"", verdicts, ""},
		{"Not True", verdicts, ""},
		{"T", verdicts, ""},
		{"Falsely accused", verdicts, ""},
		{"True or False", verdicts, ""},
		{"Half True/False", verdicts, ""},
		{"True? Hardly.", verdicts, ""},
		{"True. On reflection, False.", verdicts, ""},
		{"I cannot tell whether this is true", verdicts, ""},
		{`{"claim": "True"}`, verdicts, ""},
		{`{"label": "Not True"}`, verdicts, ""},
		{`{"label": "True", "verdict": "False"}`, verdicts, ""},
		{`False. {"label": "True"}`, verdicts, ""},
		{`{"label": "True"} No wait, the final answer is False.`, verdicts, ""},
		{"Mostly true. Or simply true.", liar, ""},
	} {
		got, err := Read(models.Reply{Text: c.reply}, c.set)
		if got != c.want || (c.want == "") != (models.StatusOf(err) == models.Unreadable) {
			t.Errorf("%q: got %q, %v; want %q", c.reply, got, err, c.want)
		}
	}
}

func TestMajorityBreaksTiesByFirstVote(t *testing.T) {
	if got := Majority([]string{"b", "a", "c", "a", "b"}); got != "b" {
		t.Errorf("got %q", got)
	}
	if got := Majority([]string{"b", "a", "a"}); got != "a" {
		t.Errorf("got %q", got)
	}
}
