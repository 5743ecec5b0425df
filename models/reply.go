package models

// The files reply*.go are the one reader of replies. Its rule: a reply with one
// plain meaning is read, and one with two is an Unreadable Failure that names
// the cause. Where words can't settle which it is, the reply is unreadable.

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

// separate takes the reasoning out of a reply as received, and the tokens of a
// chat template from its ends. It reports false if a block of reasoning never closes.
func separate(received string) (reply Reply, closed bool) {
	text := strings.TrimSpace(received)
	if json.Valid([]byte(text)) { // any tag is inside a string, so it is quoted and not meant
		return Reply{Text: text}, true
	}
	var thoughts []string
	closed = true
	for _, tags := range reasoningTags {
		// Some chat templates write the opening tag into the prompt.
		thought, rest, found := strings.Cut(text, tags[1])
		if found && !strings.Contains(thought, tags[0]) && !json.Valid([]byte(text)) {
			thoughts, text = append(thoughts, trimmed(thought)), rest
		}
		var answer strings.Builder
		for closed && !json.Valid([]byte(text)) {
			before, rest, found := strings.Cut(text, tags[0])
			if !found {
				break
			}
			thought, text, closed = strings.Cut(rest, tags[1])
			thoughts = append(thoughts, trimmed(thought))
			answer.WriteString(before)
		}
		text = answer.String() + text
	}
	return Reply{Text: trimmed(text), Reasoning: strings.TrimSpace(strings.Join(thoughts, "\n\n"))}, closed
}

func trimmed(text string) string {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "<") {
		return text
	}
	return outerTemplateTokens.ReplaceAllString(text, "")
}

// answerTag matches the marks in which a model may set off its answer. One of its groups holds the answer.
var answerTag = regexp.MustCompile(`(?is)<(?:final_answer|answer|final|output)>(.*?)</(?:final_answer|answer|final|output)>` +
	`|\\boxed\{\s*\\text\w*\{([^{}]*)\}\s*\}|\\boxed\{([^{}]*)\}`)

// amendment matches the words with which a model goes back on an answer, or begins another.
var amendment = regexp.MustCompile(`(?i)\b(?:answer|correction)[*_]*:` +
	`|\b(?:final|corrected|revised)(?: (?:verdict|label|claim|ranking|version))?[*_]*:` +
	`|\bwait[,.!:…—]|\bon second thought|\bscratch that\b|\bI was wrong\b|\boops\b|[.…] *not(?: really)?[.!]`)

var errAmended = Failf(Unreadable, "the reply goes back on its answer, or begins another")
