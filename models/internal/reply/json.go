package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// JSON decodes into v the text's last JSON object.
func JSON(text string, v any) error {
	o, err := findObject(text)
	if err != nil {
		return err
	}
	if o.isDraft() || amendment.MatchString(o.after) {
		return errAmended
	}
	if err := json.Unmarshal([]byte(o.text), v); err != nil {
		return fmt.Errorf("the reply's JSON object is not of the form asked for: %w", err)
	}
	return nil
}

// An object is the JSON object that holds a reply's answer.
type object struct {
	text          string
	fields        map[string]any // by name in lower case; a number is a json.Number
	before, after string         // the words around it
}

var (
	objectOpening = regexp.MustCompile(`\{\s*(?:["'“}]|\w+\s*:)`)

	// emptyForm matches an object whose values are all left open, as a prompt shows it.
	emptyForm = regexp.MustCompile(`^\{(?:\s*"\w+"\s*:\s*\[?"?(?:\.\.\.|…|LABEL|NUMBER)"?\]?\s*,?)+\}$`)

	errNoObject = errors.New("the reply holds no JSON object")
	errBroken   = errors.New("the reply holds a broken JSON object")
)

// findObject returns a text's last object. It passes over an empty form, but no
// other broken object, since that may be the final answer.
func findObject(text string) (object, error) {
	var last object
	var all []map[string]any
	for rest := text; ; {
		at := objectOpening.FindStringIndex(rest)
		if at == nil {
			break
		}
		var span string
		before := text[:len(text)-len(rest)+at[0]]
		span, rest = cutObject(rest[at[0]:])
		if emptyForm.MatchString(span) {
			continue
		}
		fields, err := fieldsOf(span)
		if err != nil {
			return object{}, err
		}
		last, all = object{span, fields, before, rest}, append(all, fields)
	}
	if all == nil {
		return object{}, errNoObject
	}
	for _, fields := range all[:len(all)-1] {
		for name, value := range fields {
			if final, shared := last.fields[name]; shared && !reflect.DeepEqual(value, final) {
				return object{}, errors.New("the reply holds two JSON objects that disagree")
			}
		}
	}
	return last, nil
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
			return nil, errors.New("the reply's JSON object gives one field two values")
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

// isDraft reports whether words follow an object that is called a draft, or that stands in tags and they do not.
func (o object) isDraft() bool {
	if o.after == "" {
		return false
	}
	tag := wordsBeyond.FindStringSubmatch(o.after)
	return draftBefore.MatchString(o.before) && anyWord.MatchString(o.after) || tag != nil && !holdsAnswers.MatchString(tag[1])
}

// value returns, as text, the first of the named fields that is neither empty nor the one excepted.
func (o object) value(names []string, except string) string {
	for _, name := range names {
		switch value := o.fields[name].(type) {
		case string, json.Number, bool:
			if text := strings.TrimSpace(fmt.Sprint(value)); text != "" && text != except {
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
