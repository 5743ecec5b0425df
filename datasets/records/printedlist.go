package records

import (
	"regexp"
	"strconv"
	"strings"
)

// printedElement matches a text or a number as Python prints it in a list, and what parts it from the next.
// NumPy prints an array without commas, and an element taken from one as np.int64(7).
var printedElement = regexp.MustCompile(`^(?:np\.\w+\()?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*)\)?(?:\s*,\s*|\s+|$)`)

// ListInCell is List that also takes a list written as text, in JSON or as Python prints it.
// That is how a data frame saves a column of lists to CSV. An empty cell has no elements.
func (r *Row) ListInCell(v Value, what string) []Value {
	if v.Kind != String {
		return r.List(v, what)
	}
	if IsNoValue(v.Text) {
		return nil
	}
	if items, ok := parsePrintedList(v.Text); ok {
		return items
	}
	if list, _, alone := firstValue(v.Text); alone && list.Kind == List {
		return list.Items
	}
	cure := ""
	switch {
	case strings.Contains(v.Text, "..."):
		cure = ": NumPy prints only the ends of a long array, so save it as a list"
	case strings.Count(v.Text, ",") >= MaxValues:
		cure = " of at most " + strconv.Itoa(MaxValues) + " values, which is the limit"
	}
	r.Failf("%s is %s, not a list such as ['a', 'b']%s", what, Quote(v.Text), cure)
	return nil
}

// OrPrintedTexts returns the list that a text such as ['a', 'b'] or [] stands for, and any other value as it is.
// A text such as [1] stays one, since it may be a footnote's mark.
func (v Value) OrPrintedTexts() Value {
	if v.Kind != String {
		return v
	}
	items, ok := parsePrintedList(v.Text)
	if !ok || len(items) > 0 && items[0].Kind != String {
		return v
	}
	return Value{Kind: List, Items: items}
}

// parsePrintedList reads a flat list of texts and numbers.
func parsePrintedList(text string) (items []Value, ok bool) {
	text, opened := strings.CutPrefix(strings.TrimSpace(text), "[")
	text, closed := strings.CutSuffix(text, "]")
	if !opened || !closed {
		return nil, false
	}
	for text = strings.TrimSpace(text); text != ""; {
		match := printedElement.FindStringSubmatch(text)
		if match == nil || len(items) == MaxValues {
			return nil, false
		}
		item, ok := parsePrinted(match[1])
		if !ok {
			return nil, false
		}
		items, text = append(items, item), text[len(match[0]):]
	}
	return items, true
}

func parsePrinted(element string) (v Value, ok bool) {
	quote := element[0]
	if quote != '\'' && quote != '"' {
		return Value{Kind: Number, Text: strings.TrimSuffix(element, ".")}, IsNumber(element) // NumPy prints 7.0 as 7.
	}
	var text strings.Builder
	for rest := element[1 : len(element)-1]; rest != ""; {
		char, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			return Value{}, false
		}
		text.WriteRune(char)
		rest = tail
	}
	return Value{Kind: String, Text: text.String()}, true
}
