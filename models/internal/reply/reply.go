// Package reply reads the answer out of the text of a model's reply. The methods of models.Reply state its rules.
//
// A reply with one plain meaning is read, and one with two gives an error that names
// the cause. Where words can't settle which it is, the reply is unreadable.
package reply

import (
	"errors"
	"fmt"
	"regexp"
)

// answerTag matches the marks in which a model may set off its answer. One of its groups holds the answer.
var answerTag = regexp.MustCompile(`(?is)<(?:final_answer|answer|final|output)>(.*?)</(?:final_answer|answer|final|output)>` +
	`|\\boxed\{\s*\\text\w*\{([^{}]*)\}\s*\}|\\boxed\{([^{}]*)\}`)

// amendment matches the words with which a model goes back on an answer, or begins another.
var amendment = regexp.MustCompile(`(?i)\b(?:answer|correction)[*_]*:` +
	`|\b(?:final|corrected|revised)(?: (?:verdict|label|claim|ranking|version))?[*_]*:` +
	`|\bwait[,.!:…—]|\bon second thought|\bscratch that\b|\bI was wrong\b|\boops\b|[.…] *not(?: really)?[.!]`)

var errAmended = errors.New("the reply goes back on its answer, or begins another")

// Match returns what the one group of a pattern matches, marked as the answer for the other functions.
func Match(text string, pattern *regexp.Regexp) (string, error) {
	matches := pattern.FindAllStringSubmatch(text, -1)
	if matches == nil {
		return "", fmt.Errorf("the reply does not match the pattern %s", pattern)
	}
	answer, err := agreed(matches)
	if err != nil || answerTag.MatchString(answer) {
		return answer, err
	}
	return "<answer>" + answer + "</answer>", nil
}
