package models

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Field returns the text that the reply's JSON object has under the first of
// the names. A reply without an object is read only if it marks its answer, as
// with "Claim:", since other words may as well be a refusal.
func (r Reply) Field(names ...string) (string, error) {
	text, err := textField(r.Text, names[:1], names)
	if !errors.Is(err, errNoObject) {
		return text, err
	}
	text, isMarked, err := r.line(names)
	if err != nil || !isMarked {
		return "", Failf(Unreadable,
			`the reply holds no JSON object with %q: enforce one with schema = "built-in", or set reply = "text" or a pattern`, names[0])
	}
	return text, nil
}

// Prose returns an answer that was asked for as bare text, without what a model
// may put around one: tags such as <answer>, a code fence, a JSON object, or a
// lead-in that calls it by one of the names, such as "Here is the summary:".
func (r Reply) Prose(names ...string) (string, error) {
	text, _, err := r.unwrapped(names, false)
	return text, err
}

// Line is Prose for an answer of one line, such as a claim. Reasoning may
// precede a line with a lead-in. Any other line makes the reply unreadable,
// since in no language can a remark be told from the answer.
func (r Reply) Line(names ...string) (string, error) {
	text, _, err := r.line(names)
	return text, err
}

var element = regexp.MustCompile(`^<\w+>.*</\w+>`)

func (r Reply) line(names []string) (text string, isMarked bool, err error) {
	text, isMarked, err = r.unwrapped(names, true)
	switch {
	case err != nil:
		return "", false, err
	case !isMarked && strings.Contains(text, "\n"):
		return "", false, Failf(Unreadable, "the reply has several lines, and does not mark one as the answer: the key pattern can pick it")
	case element.MatchString(text), anyTemplateToken.MatchString(text):
		return "", false, Failf(Unreadable, "the reply has unknown tags: the key pattern can pick the answer")
	}
	return text, isMarked, nil
}

var (
	fence = regexp.MustCompile("(?s)^(?:[^`]*:\\s*)?```(?:\\w*[ \t]*\r?\n)?(.*?)```([^`]*)$")

	// lineOpening matches the start of a line as far as a lead-in would go.
	lineOpening = regexp.MustCompile(`(?m)^[#*_ ]*([\pL'’,.!_ ]{3,80}?)[*_]*(?::[*_]*\s*| is that )`)

	quoted = regexp.MustCompile(`^(?:"([^"]*)"|“([^“”]*)”|\*\*([^*]*)\*\*)$`)
)

// unwrapped also reports whether the reply set its answer off. With oneLine, a lead-in may open any line.
func (r Reply) unwrapped(names []string, oneLine bool) (text string, isMarked bool, err error) {
	text, isMarked, err = unwrap(strings.TrimSpace(r.Text), append(slices.Clip(names), "answer"), oneLine)
	if err == nil && strings.Trim(text, ".… ") == "" {
		err = Failf(Unreadable, "the reply is empty")
	}
	if err != nil {
		return "", false, err
	}
	return text, isMarked, nil
}

func unwrap(text string, names []string, oneLine bool) (answer string, isMarked bool, err error) {
	if tagged := answerTag.FindAllStringSubmatch(text, -1); tagged != nil {
		text, err = agreed(tagged)
		if err != nil {
			return "", false, err
		}
		isMarked = true
	}
	if fenced := fence.FindStringSubmatch(text); fenced != nil {
		if amendment.MatchString(fenced[2]) {
			return "", false, errAmended
		}
		text, isMarked = strings.TrimSpace(fenced[1]), true
	}
	hasField := func(name string) bool { return strings.Contains(text, `"`+name+`":`) }
	if at := objectOpening.FindStringIndex(text); at != nil && (at[0] == 0 || slices.ContainsFunc(names, hasField)) {
		text, err = textField(text, names, names)
		return text, true, err
	}

	ends := leadInEnds(text, names, oneLine)
	if len(ends) == 0 {
		return text, isMarked, nil
	}
	text = strings.TrimSpace(text[ends[0]:])
	if len(ends) > 1 || oneLine && strings.Contains(text, "\n") {
		return "", false, Failf(Unreadable, "more lines follow the reply's answer: the key pattern can pick it")
	}
	return quoted.ReplaceAllString(text, "$1$2$3"), true, nil
}

// leadInEnds returns where a text goes on after each lead-in: that of its first line or, with anyLine, of all.
func leadInEnds(text string, names []string, anyLine bool) []int {
	var ends []int
	for _, at := range lineOpening.FindAllStringSubmatchIndex(text, -1) {
		if (anyLine || at[0] == 0) && leadsIn(splitWords(text[at[2]:at[3]]), names...) {
			ends = append(ends, at[1])
		}
	}
	return ends
}

// agreed returns what the groups of a pattern's matches hold, which must be the same in each.
func agreed(matches [][]string) (string, error) {
	answer := func(match []string) string { return strings.TrimSpace(strings.Join(match[1:], "")) }
	first := answer(matches[0])
	if slices.ContainsFunc(matches, func(match []string) bool { return answer(match) != first }) {
		return "", Failf(Unreadable, "the reply gives two answers that differ")
	}
	return first, nil
}

// textField returns the text under one of the fields of a reply's object. The names are all that the answer may be called.
func textField(reply string, fields, names []string) (string, error) {
	o, err := findObject(reply)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(fields, func(name string) bool { return o.fields[name] != nil })
	text, _ := o.fields[fields[max(i, 0)]].(string)
	text = strings.TrimSpace(text)
	final := o.value(finalNames(names))
	switch {
	case strings.Trim(text, ".… ") == "":
		return "", Failf(Unreadable, "the reply's JSON has no %q, or an empty one", fields[0])
	case final != "" && final != text, o.superseded() && !strings.Contains(o.after, text):
		return "", errAmended
	}
	return text, nil
}
