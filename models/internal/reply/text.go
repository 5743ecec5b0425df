package reply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Field returns the text that a JSON object has under the first of the names, or a line that is marked as the answer.
func Field(text string, names []string) (string, error) {
	answer, err := textField(text, names[:1], names)
	if !errors.Is(err, errNoObject) {
		return answer, err
	}
	answer, isMarked, err := Line(text, names)
	if err != nil || !isMarked {
		return "", fmt.Errorf(
			`the reply holds no JSON object with %q: set reply = "text" or a pattern, or have a server enforce one with schema = "built-in"`,
			names[0])
	}
	return answer, nil
}

// Prose returns an answer without what a model may put around it.
func Prose(text string, names []string) (string, error) {
	answer, _, err := unwrap(text, names, false)
	return answer, err
}

// IsPlaceholder reports whether a text only stands for one, as a prompt's "..." and "<your claim>" do.
func IsPlaceholder(text string) bool { return placeholder.MatchString(text) }

var (
	placeholder = regexp.MustCompile(`^(?:[\s.…]*|<[\pL ]+>)$`)
	element     = regexp.MustCompile(`^<\w+>.*</\w+>`)
	fence       = regexp.MustCompile("(?s)^(?:[^`]*:\\s*)?```(?:\\w*[ \t]*\r?\n)?(.*?)```([^`]*)$")
	quoted      = regexp.MustCompile(`^(?:"([^"]*)"|“([^“”]*)”|\*\*([^*]*)\*\*)$`)

	// anyAnswer holds what a reply may call its answer, whatever was asked for.
	anyAnswer = []string{"answer", "output"}
)

// Line is Prose for an answer of one line. It also reports whether the reply set that line off.
func Line(reply string, names []string) (text string, isMarked bool, err error) {
	text, isMarked, err = unwrap(reply, names, true)
	switch {
	case !isMarked && strings.Contains(text, "\n"):
		return "", false, errors.New("the reply has several lines, and does not mark one as the answer: the key pattern can pick it")
	case element.MatchString(text), anyTemplateToken.MatchString(text):
		return "", false, errors.New("the reply has unknown tags: the key pattern can pick the answer")
	}
	return text, isMarked, err
}

// unwrap also reports whether the reply set its answer off. With oneLine, a lead-in may open any line.
func unwrap(text string, names []string, oneLine bool) (answer string, isMarked bool, err error) {
	text, after := strings.TrimSpace(text), ""
	if tagged := answerTag.FindAllStringSubmatch(text, -1); tagged != nil {
		after = text[strings.LastIndex(text, tagged[len(tagged)-1][0]):]
		after, isMarked = answerTag.ReplaceAllString(after, ""), true
		text, err = agreed(tagged)
		if err != nil {
			return "", false, err
		}
	}
	if fenced := fence.FindStringSubmatch(text); fenced != nil {
		text, after, isMarked = strings.TrimSpace(fenced[1]), fenced[2]+after, true
	}
	allNames := slices.Concat(names, anyAnswer)
	hasField := func(name string) bool { return strings.Contains(text, `"`+name+`":`) }
	if at := objectOpening.FindStringIndex(text); at != nil && (at[0] == 0 || slices.ContainsFunc(allNames, hasField)) {
		text, err = textField(text, allNames, allNames)
		isMarked = true
	} else if rest, found := cutLeadIn(text, names, oneLine); found {
		rest, _ = cutLeadIn(rest, names, false) // as in "Here is the claim:\nClaim: …"
		text, isMarked = quoted.ReplaceAllString(rest, "$1$2$3"), true
		if oneLine && strings.Contains(text, "\n") {
			err = errors.New("more lines follow the reply's answer: the key pattern can pick it")
		}
	}
	switch {
	case err != nil:
		return "", false, err
	case IsPlaceholder(text):
		return "", false, errors.New("the reply is empty")
	case offersAnother(after, text):
		return "", false, errAmended
	}
	return text, isMarked, nil
}

var (
	// presentation matches a reply's opening such as "Sure! Here is a short summary of the post:".
	presentation = regexp.MustCompile(`(?i)^[#*_ ]*(?:(?:sure|certainly|okay|of course|based on [\w ]+)\W+)?` +
		`(?:here|below|the following)(?: is|['’]s| are) (?:an?|the|my|your) ([^:.\n]+):[*_]*(\s*)`)

	// lineOpening matches the start of a line as far as a lead-in would go.
	lineOpening = regexp.MustCompile(`(?m)^[#*_ ]*([\pL'’,.!_ -]{3,80}?)(?: \([\w ]+\))?[*_]*(?::[*_]*\s*| is that +)`)
)

// cutLeadIn returns what follows the lead-in of a text's first line or, with anyLine, of any.
// A presentation may have any words, if it names what was asked for or has a line to itself.
func cutLeadIn(text string, names []string, anyLine bool) (rest string, found bool) {
	for _, at := range lineOpening.FindAllStringSubmatchIndex(text, -1) {
		if (anyLine || at[0] == 0) && leadsIn(splitWords(text[at[2]:at[3]]), slices.Concat(names, anyAnswer)...) {
			return text[at[1]:], true
		}
	}
	shown := presentation.FindStringSubmatch(text)
	if shown != nil && (presents(splitWords(shown[1]), names) || strings.Contains(shown[2], "\n")) {
		return text[len(shown[0]):], true
	}
	return text, false
}

var (
	remarkHeading = regexp.MustCompile(`(?i)\b(?:notes?|explanation|reason(?:ing)?|rationale|why|confidence|source)[*_]*:`)
	introduction  = regexp.MustCompile(`:[*_]*(?:\s|$)|\b(?:is|be) ["“]`)
)

// offersAnother reports whether the words after a text may hold another in its
// place. Since any words may be that one, all that they introduce counts, but for a remark.
func offersAnother(after, text string) bool {
	return after != "" && !strings.Contains(after, `"`+text+`"`) && !strings.HasSuffix(after, " "+text) &&
		(amendment.MatchString(after) || introduction.MatchString(remarkHeading.ReplaceAllString(after, "")))
}

// agreed returns what the groups of a pattern's matches hold, which must be the same in each.
func agreed(matches [][]string) (string, error) {
	answer := func(match []string) string { return strings.TrimSpace(strings.Join(match[1:], "")) }
	first := answer(matches[0])
	if slices.ContainsFunc(matches, func(match []string) bool { return answer(match) != first }) {
		return "", errors.New("the reply gives two answers that differ")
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
	switch {
	case IsPlaceholder(text):
		return "", fmt.Errorf("the reply's JSON has no %q, or an empty one", fields[0])
	case o.value(finalNames(names), text) != "", o.isDraft() && !strings.Contains(o.after, text), offersAnother(o.after, text):
		return "", errAmended
	}
	return text, nil
}
