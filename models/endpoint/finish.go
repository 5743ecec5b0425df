package endpoint

import (
	"fmt"
	"slices"
	"strings"
)

// The finish reasons of the servers that are known. A filter's may have more
// after it, as in "content_filter: RECITATION".
var (
	plainReasons  = []string{"", "stop", "eos", "eos_token", "end", "end_turn", "stop_sequence"}
	lengthReasons = []string{"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
	filterReasons = []string{"content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii", "guardrail_intervened"}
	brokenReasons = []string{"error", "abort", "insufficient_system_resource"}
)

// Ended returns the answer as a server's finish reason makes it. It is complete only
// with no reason or a plain one. A reason that says that the server failed is an error.
func (a Answer) Ended(reason string) (Answer, error) {
	switch known := strings.ToLower(strings.TrimSpace(reason)); {
	case slices.Contains(brokenReasons, known):
		return a, fmt.Errorf("its finish reason is %q", reason)
	case slices.ContainsFunc(filterReasons, func(start string) bool { return strings.HasPrefix(known, start) }):
		a.Finish = Filtered
	case a.Finish != Complete, slices.Contains(plainReasons, known):
	case known == "refusal":
		a.Finish = Refused
	case slices.Contains(lengthReasons, known):
		a.Finish = CutOff
	default:
		a.Finish, a.Reason = CutOff, reason
	}
	return a, nil
}
