package models

import (
	"encoding/json"
	"reflect"
	"strings"
)

// separate takes the reasoning out of a reply as received. It reports false if
// a block of reasoning never closes.
func separate(received string) (reply Reply, closed bool) {
	text := strings.TrimSpace(received)
	if json.Valid([]byte(text)) { // any tag is inside a string, so it is quoted and not meant
		return Reply{Text: text}, true
	}
	var thoughts []string
	closed = true
	for _, tags := range [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"[THINK]", "[/THINK]"}} {
		// Some chat templates write the opening tag into the prompt.
		if thought, rest, found := strings.Cut(text, tags[1]); found && !strings.Contains(thought, tags[0]) {
			thoughts, text = append(thoughts, strings.TrimSpace(thought)), rest
		}
		var answer strings.Builder
		for closed && !json.Valid([]byte(text)) {
			before, rest, found := strings.Cut(text, tags[0])
			if !found {
				break
			}
			var thought string
			thought, text, closed = strings.Cut(rest, tags[1])
			thoughts = append(thoughts, strings.TrimSpace(thought))
			answer.WriteString(before)
		}
		text = answer.String() + text
	}
	return Reply{Text: strings.TrimSpace(text), Reasoning: strings.TrimSpace(strings.Join(thoughts, "\n\n"))}, closed
}

// JSON decodes into v the one JSON object in the reply, which may stand in a
// code fence or among other words. The error is an Unreadable Failure if there
// is none, if two disagree, or if the object does not suit v. Nothing is
// repaired, and no object is taken from inside a broken one.
func (r Reply) JSON(v any) error {
	var first string
	var value any
	for rest := r.Text; ; {
		var object string
		if object, rest = nextObject(rest); object == "" {
			break
		}
		var other any
		switch {
		case json.Unmarshal([]byte(object), &other) != nil:
		case contradicts(object):
			return Failf(Unreadable, "the reply's JSON object gives one field two values")
		case first == "":
			first, value = object, other
		case !reflect.DeepEqual(value, other):
			return Failf(Unreadable, "the reply holds two JSON objects that disagree")
		}
	}
	if first == "" {
		return Failf(Unreadable, "the reply holds no JSON object")
	}
	if err := json.Unmarshal([]byte(first), v); err != nil {
		return Failf(Unreadable, "the reply's JSON object is not of the form asked for: %v", err)
	}
	return nil
}

// nextObject returns the first span that opens like a JSON object, up to its
// closing brace or the end of the text, and what follows it.
func nextObject(text string) (object, rest string) {
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return "", ""
		}
		text = text[start:]
		if inside := strings.TrimLeft(text[1:], " \t\r\n"); inside != "" && strings.Contains(`"'}`, inside[:1]) {
			break
		}
		text = text[1:]
	}
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return text[:i+1], text[i+1:]
			}
		}
	}
	return text, ""
}

// contradicts reports a valid object that repeats a field with another value.
// Letter case is ignored, as it is when the object is decoded into a struct.
func contradicts(object string) bool {
	decoder, fields := json.NewDecoder(strings.NewReader(object)), map[string]any{}
	_, _ = decoder.Token() // the opening brace
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		name = strings.ToLower(name)
		var value any
		if decoder.Decode(&value) != nil {
			return true
		}
		if earlier, ok := fields[name]; ok && !reflect.DeepEqual(earlier, value) {
			return true
		}
		fields[name] = value
	}
	return false
}
