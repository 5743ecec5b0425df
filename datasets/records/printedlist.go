package records

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A data frame that saves a nested column to CSV or to a workbook prints each value into its cell.

// Nested returns the list or the object that a table's cell holds as text, and any other value as it is.
// In JSON, which has nested values of its own, a text stays one.
func (r *Row) Nested(v Value) Value {
	if r.reader.Header == nil {
		return v
	}
	return v.orPrinted()
}

// wantNested is Nested where no text will do. An empty cell is null.
func (r *Row) wantNested(v Value) Value {
	if r.reader.Header != nil && v.Kind == String && IsNoValue(v.Text) {
		return Value{Kind: Null}
	}
	return r.Nested(v)
}

// HasNested reports whether a row has a value, perhaps an empty list or object, where a nested one belongs.
func (r *Row) HasNested(v Value) bool { return r.wantNested(v).Kind > Null }

// ListInCell is List that takes a list written as text in JSON too. An empty text has no elements.
func (r *Row) ListInCell(v Value, what string) []Value {
	if v = v.orPrinted(); v.Kind != String {
		return r.List(v, what)
	}
	if !IsNoValue(v.Text) {
		r.Failf("%s is %s, not a list such as ['a', 'b']%s", what, Quote(v.Text), printingCure(v))
	}
	return nil
}

// printingCure says why a text that starts as a list or an object could not be read as one, if it can tell.
func printingCure(v Value) string {
	const mostInExcel = 32767
	switch {
	case !opensNesting(v.Text):
		return ""
	case strings.Count(v.Text, ",") >= MaxValues:
		return " of at most " + strconv.Itoa(MaxValues) + " values, which is the limit"
	case utf8.RuneCountInString(v.Text) == mostInExcel:
		return ": a workbook cuts a cell at 32,767 characters, so save the file as JSON Lines or Parquet"
	case strings.Contains(v.Text, "..."):
		return ": NumPy prints only the ends of a long array, so save it as a list"
	}
	return ""
}

// OrPrintedTexts returns the list that a text such as ['a', 'b'] or [] stands for, and any other value as it is.
// A text such as [1] stays one, since it may be a footnote's mark.
func (v Value) OrPrintedTexts() Value {
	list := v.orPrinted()
	isNested := func(item Value) bool { return item.Kind >= List }
	if list.Kind != List || len(list.Items) > 0 && list.Items[0].Kind != String || slices.ContainsFunc(list.Items, isNested) {
		return v
	}
	return list
}

// IsPrinted reports whether a value is a text that spells a list of texts or something more deeply nested.
func (v Value) IsPrinted() bool {
	return v.Kind == String && opensNesting(v.Text) && printedNesting.MatchString(v.Text) && v.orPrinted().Kind != String
}

func opensNesting(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '[' || text[0] == '{')
}

// orPrinted returns the list or the object that a text spells, in JSON or as Python prints it, and any other value as it is.
func (v Value) orPrinted() Value {
	if v.Kind != String || !opensNesting(v.Text) {
		return v
	}
	if nested, _, alone := firstValue(v.Text); alone {
		return nested
	}
	if nested, ok := parsePython(v.Text); ok {
		return nested
	}
	return v
}
