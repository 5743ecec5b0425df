package records

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// pythonCall matches what NumPy puts before a value, as in np.int64(7) and array([1, 2]).
	pythonCall = regexp.MustCompile(`^(?:np\.\w+|array)\(`)

	// pythonCallEnd matches what it puts after one.
	pythonCallEnd = regexp.MustCompile(`^(?:,\s*dtype=[\w'<]+)?\)`)
)

// A pythonParser reads lists, tuples, dicts and NumPy arrays as Python prints them, within the limits on a record.
type pythonParser struct {
	rest   string
	values int
}

func parsePython(text string) (v Value, ok bool) {
	p := pythonParser{rest: text}
	v, ok = p.value(1)
	return v, ok && IsBlank(p.rest)
}

// take skips white space, and then a token if it comes next.
func (p *pythonParser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return found
}

func (p *pythonParser) value(depth int) (Value, bool) {
	p.values++
	switch {
	case p.values > MaxValues || depth > MaxDepth:
		return Value{}, false
	case p.take("["):
		return p.elements(List, "]", depth)
	case p.take("("):
		return p.elements(List, ")", depth)
	case p.take("{"):
		return p.elements(Object, "}", depth)
	case p.take("'"):
		return p.text('\'')
	case p.take(`"`):
		return p.text('"')
	}
	if call := pythonCall.FindString(p.rest); call != "" {
		p.rest = p.rest[len(call):]
		v, ok := p.value(depth + 1)
		end := pythonCallEnd.FindString(p.rest)
		p.rest = p.rest[len(end):]
		return v, ok && end != ""
	}
	return p.word()
}

// elements reads from just after an opening bracket. NumPy prints an array without commas.
func (p *pythonParser) elements(kind Kind, closing string, depth int) (Value, bool) {
	all := Value{Kind: kind}
	for !p.take(closing) {
		v, ok := p.value(depth + 1)
		if ok && kind == Object {
			if v.Kind >= List || !p.take(":") {
				return Value{}, false
			}
			all.Keys = append(all.Keys, v.Text)
			v, ok = p.value(depth + 1)
		}
		if !ok || strings.IndexAny(p.rest, ", \t\r\n"+closing) != 0 {
			return Value{}, false
		}
		all.Items = append(all.Items, v)
		p.take(",")
	}
	return all, true
}

// text reads from just after an opening quote.
func (p *pythonParser) text(quote byte) (Value, bool) {
	var text strings.Builder
	for p.rest != "" {
		if p.rest[0] == quote {
			p.rest = p.rest[1:]
			return Value{Kind: String, Text: text.String()}, true
		}
		char, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			break
		}
		text.WriteRune(char)
		p.rest = rest
	}
	return Value{}, false
}

// word reads a number or a constant.
func (p *pythonParser) word() (Value, bool) {
	end := strings.IndexAny(p.rest, ",:]}) \t\r\n")
	if end < 0 {
		return Value{}, false
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	switch word {
	case "None", "nan", "NaN":
		return Value{Kind: Null}, true
	case "True", "False":
		return Value{Kind: Bool, Text: strings.ToLower(word)}, true
	}
	return Value{Kind: Number, Text: strings.TrimSuffix(word, ".")}, IsNumber(word) // NumPy prints 7.0 as 7.
}
