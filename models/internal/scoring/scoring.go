// Package scoring turns a model's log-probabilities into a probability for each of some answers.
//
// A local model scores each answer whole. A server shows only the likeliest alternatives to each token
// that it wrote, so the answers are followed along that one reply: an alternative counts for the answers
// that begin with it, whatever its case and the marks before it. Either way the result is scaled to sum to 1.
package scoring

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// Probabilities returns the probability of each value. In a reply that is JSON, the value is that of the last of the fields.
// It also reports whether a value was not among a server's alternatives.
func Probabilities(scored endpoint.Scored, values, fields []string) (weights []float64, absent bool, err error) {
	if scored.Choices != nil {
		highest := slices.Max(scored.Choices)
		for _, logProb := range scored.Choices {
			weights = append(weights, math.Exp(logProb-highest))
		}
	} else {
		weights, absent = follow(fromValue(scored.Tokens, fields), values)
	}
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	if len(weights) != len(values) || !(total > 0) {
		return nil, false, errors.New("none of the answers is among its likeliest tokens")
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights, absent, nil
}

// fromValue returns the tokens from the one in which the value begins, which loses the text before the value.
func fromValue(tokens []endpoint.Token, fields []string) []endpoint.Token {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.Text)
	}
	start := valueStart(text.String(), fields)
	for len(tokens) > 0 && len(tokens[0].Text) <= start {
		start, tokens = start-len(tokens[0].Text), tokens[1:]
	}
	if len(tokens) == 0 || start == 0 {
		return tokens
	}
	first := tokens[0]
	lead := first.Text[:start]
	first.Text, first.Top = first.Text[start:], slices.Clone(first.Top)
	for i := range first.Top {
		first.Top[i].Text = strings.TrimPrefix(first.Top[i].Text, lead)
	}
	return append([]endpoint.Token{first}, tokens[1:]...)
}

// valueMark matches a field's name with its colon, or the end of reasoning.
func valueMark(fields []string) *regexp.Regexp {
	quoted := make([]string, len(fields))
	for i, field := range fields {
		quoted[i] = regexp.QuoteMeta(field)
	}
	names := strings.Join(quoted, "|")
	mark, ok := valueMarks.Load(names)
	if !ok {
		mark = regexp.MustCompile(`(?i)"(?:` + names + `)"\s*:|</think>`)
		valueMarks.Store(names, mark)
	}
	return mark.(*regexp.Regexp)
}

// valueMarks holds each pattern by its names. A program's methods have only a few between them.
var valueMarks sync.Map

// valueStart returns the place after a field's name and its colon, or else after any reasoning.
func valueStart(text string, fields []string) int {
	marks := valueMark(fields).FindAllStringIndex(text, -1)
	if marks == nil {
		return 0
	}
	return marks[len(marks)-1][1]
}

// follow returns the chance of each value along a reply's tokens. It goes on to the next token
// for as long as those that were written fit several values, or are only marks.
func follow(tokens []endpoint.Token, values []string) (chances []float64, absent bool) {
	chances = make([]float64, len(values))
	share := func(chance float64, among []int) {
		for _, i := range among {
			chances[i] += chance / float64(len(among))
		}
	}
	unseen := make([]float64, len(values)) // what a value gets if no alternative stands for it
	written, reached, among := "", 1.0, fitting("", values, false)
	for len(tokens) > 0 && (bare(written) == "" || len(among) > 1) {
		token := tokens[0]
		for _, other := range token.Top {
			if other.Text != token.Text && bare(written+other.Text) != "" {
				share(reached*math.Exp(other.LogProb), fitting(written+other.Text, values, true))
			}
		}
		for _, i := range among {
			unseen[i] = reached * unlisted(token)
		}
		written, reached = written+token.Text, reached*math.Exp(max(token.LogProb, leastLogProb))
		tokens, among = tokens[1:], fitting(written, values, false)
	}
	if bare(written) != "" {
		share(reached, fitting(written, values, true))
	}
	if slices.Max(chances) == 0 {
		return chances, true
	}
	for i, chance := range chances {
		if chance == 0 {
			chances[i], absent = unseen[i], true
		}
	}
	return chances, absent
}

// unlisted returns the chance to assume of a token that a full list of alternatives lacks. It is half of the most that it
// can have, since zero would make a certainty of an answer that the schema had to force.
func unlisted(token endpoint.Token) float64 {
	if len(token.Top) < endpoint.TopTokens {
		return 0
	}
	least := max(token.LogProb, leastLogProb)
	for _, other := range token.Top {
		least = min(least, other.LogProb)
	}
	return math.Exp(least) / 2
}

// leastLogProb stands in for a placeholder such as -9999, so that a token that was written keeps some chance.
const leastLogProb = -50

// bare returns the start of a value without the marks before it, in small letters.
func bare(text string) string {
	return strings.ToLower(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`*:", r) }))
}

// fitting returns the values that begin with a text, or else the longest with which it begins as with a whole word.
// If no more is known of the text than this, one that is a whole value stands for that alone.
func fitting(text string, values []string, isAll bool) (among []int) {
	text = bare(text)
	longest := -1
	for i, value := range values {
		value = bare(value)
		rest, ends := strings.CutPrefix(text, value)
		next, _ := utf8.DecodeRuneInString(rest)
		switch {
		case isAll && text == value:
			return []int{i}
		case strings.HasPrefix(value, text):
			among = append(among, i)
		case ends && !unicode.IsLetter(next) && !unicode.IsDigit(next) && (longest < 0 || len(values[i]) > len(values[longest])):
			longest = i
		}
	}
	if among == nil && longest >= 0 {
		return []int{longest}
	}
	return among
}
