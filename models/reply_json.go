package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// JSON decodes into v the one JSON object in the reply, which may stand in a
// code fence or among other words. The error is an Unreadable Failure if there
// is none, if one is broken, if two disagree, if the words after it go back on
// it, or if it does not suit v. A line break in a string is the one flaw allowed.
func (r Reply) JSON(v any) error {
	o, err := findObject(r.Text)
	if err != nil {
		return err
	}
	if o.superseded() {
		return errAmended
	}
	if err := json.Unmarshal([]byte(o.text), v); err != nil {
		return Failf(Unreadable, "the reply's JSON object is not of the form asked for: %v", err)
	}
	return nil
}

// An object is the one JSON object of a reply.
type object struct {
	text          string
	fields        map[string]any // by name in lower case; a number is a json.Number
	before, after string         // the words around it
}

var (
	objectOpening = regexp.MustCompile(`\{\s*(?:["'“}]|\w+\s*:)`)

	// emptyForm matches an object whose values are all left open, as a prompt shows it.
	emptyForm = regexp.MustCompile(`^\{(?:\s*"\w+"\s*:\s*\[?"?(?:\.\.\.|…|LABEL|NUMBER)"?\]?\s*,?)+\}$`)

	errNoObject = Failf(Unreadable, "the reply holds no JSON object")
	errBroken   = Failf(Unreadable, "the reply holds a broken JSON object")
)

// findObject passes over an empty form, but no other broken object, since that may be the final answer.
func findObject(text string) (object, error) {
	var found object
	var outside strings.Builder
	for {
		at := objectOpening.FindStringIndex(text)
		if at == nil {
			break
		}
		outside.WriteString(text[:at[0]])
		var span string
		span, text = cutObject(text[at[0]:])
		if emptyForm.MatchString(span) {
			continue
		}
		fields, err := fieldsOf(span)
		switch {
		case err != nil:
			return object{}, err
		case found.fields == nil:
			found = object{text: span, fields: fields, before: outside.String()}
			outside.Reset()
		case !reflect.DeepEqual(found.fields, fields):
			return object{}, Failf(Unreadable, "the reply holds two JSON objects that disagree")
		default: // it is given again, and what counts is what follows that
			found.before += outside.String()
			outside.Reset()
		}
	}
	if found.fields == nil {
		return object{}, errNoObject
	}
	found.after = outside.String() + text
	return found, nil
}

// cutObject cuts a text after the brace that closes its first one, or else at
// its end. Line breaks and tabs in the object's strings are escaped.
func cutObject(text string) (span, rest string) {
	var out strings.Builder
	depth, quoted, escaped := 0, false, false
	for i := range len(text) {
		c := text[i]
		if quoted && c < ' ' {
			fmt.Fprintf(&out, `\u%04x`, c)
		} else {
			out.WriteByte(c)
		}
		switch {
		case escaped:
			escaped = false
		case c == '"':
			quoted = !quoted
		case quoted:
			escaped = c == '\\'
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
		if depth == 0 {
			return out.String(), text[i+1:]
		}
	}
	return out.String(), ""
}

// fieldsOf ignores the letter case of names, as decoding into a struct does.
func fieldsOf(span string) (map[string]any, error) {
	if !json.Valid([]byte(span)) {
		return nil, errBroken
	}
	decoder, fields := json.NewDecoder(strings.NewReader(span)), map[string]any{}
	decoder.UseNumber()
	_, _ = decoder.Token() // the opening brace
	for decoder.More() {
		var value any
		token, err := decoder.Token()
		if errors.Join(err, decoder.Decode(&value)) != nil {
			return nil, errBroken
		}
		name := strings.ToLower(fmt.Sprint(token))
		earlier, repeated := fields[name]
		if repeated && !reflect.DeepEqual(earlier, value) {
			return nil, Failf(Unreadable, "the reply's JSON object gives one field two values")
		}
		fields[name] = value
	}
	return fields, nil
}

var (
	draftBefore  = regexp.MustCompile(`(?i)\b(?:draft|first try|first attempt)\W*:\W*(?:json\s*)?$`)
	wordsBeyond  = regexp.MustCompile(`</(\w+)>\s*[\pL\pN]`)
	holdsAnswers = regexp.MustCompile(`(?i)answer|final|output|json`)
)

// superseded reports whether the words after an object may be the real answer:
// they go back on it, or it is called a draft, or it stands in tags and they do not.
func (o object) superseded() bool {
	tag := wordsBeyond.FindStringSubmatch(o.after)
	return amendment.MatchString(o.after) ||
		draftBefore.MatchString(o.before) && anyWord.MatchString(o.after) ||
		tag != nil && !holdsAnswers.MatchString(tag[1])
}

// value returns, as text, the first of the named fields that is not empty.
func (o object) value(names []string) string {
	for _, name := range names {
		switch value := o.fields[name].(type) {
		case string, json.Number, bool:
			if text := strings.TrimSpace(fmt.Sprint(value)); text != "" {
				return text
			}
		}
	}
	return ""
}

// finalNames returns the names under which an object may correct the named fields.
func finalNames(names []string) []string {
	all := []string{"final", "final_answer", "correction"}
	for _, name := range names {
		all = append(all, "final_"+name, name+"_final", "corrected_"+name, "revised_"+name)
	}
	return all
}
