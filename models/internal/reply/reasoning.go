package reply

import (
	"encoding/json"
	"regexp"
	"strings"
)

// reasoningTags holds the marks that open and close a block of reasoning. Those
// that may hold others come first.
var reasoningTags = [][2]string{
	{"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
	{"assistantanalysis", "assistantfinal"}, // the same, from a server that drops special tokens
	{"<|begin_of_thought|>", "<|end_of_thought|>"},
	{"<|channel>thought", "<channel|>"},
	{"<seed:think>", "</seed:think>"},
	{"[THINK]", "[/THINK]"},
	{"◁think▷", "◁/think▷"},
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"<reasoning>", "</reasoning>"},
	{"<scratchpad>", "</scratchpad>"},
	{"<analysis>", "</analysis>"},
	{"<reflection>", "</reflection>"},
}

// templateToken matches a token of a chat template, which a server should have taken out.
const templateToken = `<\|start\|>assistant|<[|｜][\w▁]+[|｜]>|<end_of_turn>|<eos>|</s>`

var (
	anyTemplateToken    = regexp.MustCompile(templateToken)
	outerTemplateTokens = regexp.MustCompile(`^(?:(?:` + templateToken + `)\s*)+|(?:\s*(?:` + templateToken + `))+$`)
)

// Separate takes the reasoning out of a reply as received, and the tokens of a
// chat template from its ends. It reports false if a block of reasoning never closes.
func Separate(received string) (text, reasoning string, closed bool) {
	text = strings.TrimSpace(received)
	if isJSON(text) {
		return text, "", true
	}
	var thoughts []string
	closed = true
	for _, tags := range reasoningTags {
		// Some chat templates write the opening tag into the prompt.
		thought, rest, found := strings.Cut(text, tags[1])
		if found && !strings.Contains(thought, tags[0]) && !isJSON(text) {
			thoughts, text = append(thoughts, trimmed(thought)), rest
		}
		var answer strings.Builder
		for closed && strings.Contains(text, tags[0]) && !isJSON(text) {
			before, rest, _ := strings.Cut(text, tags[0])
			thought, text, closed = strings.Cut(rest, tags[1])
			thoughts = append(thoughts, trimmed(thought))
			answer.WriteString(before)
		}
		text = answer.String() + text
	}
	return trimmed(text), strings.TrimSpace(strings.Join(thoughts, "\n\n")), closed
}

// isJSON reports a text in which any tag is inside a string, and so is quoted and not meant.
func isJSON(text string) bool { return json.Valid([]byte(text)) }

func trimmed(text string) string {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "<") {
		return text
	}
	return outerTemplateTokens.ReplaceAllString(text, "")
}
