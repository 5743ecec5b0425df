package records

import (
	"slices"
	"strings"
)

var (
	// noValueCodes are what data frames, databases and spreadsheets write for a missing value.
	noValueCodes = []string{"", "NaN", "nan", "NAN", "<NA>", "NULL", "null", "#N/A", "#DIV/0!", "#NAME?", "#REF!", "#VALUE!"}

	// noValueWords stand for a missing value too, but a person may also mean them.
	noValueWords = []string{"None", "NA", "N/A", "n/a"}
)

// IsNoValue reports whether text is blank, or is a program's code for a missing value, such as NaN.
func IsNoValue(text string) bool { return slices.Contains(noValueCodes, strings.TrimSpace(text)) }

// IsNoLabel is IsNoValue that also takes words such as None. One such row would add a class to macro-F1.
func IsNoLabel(text string) bool { return IsNoValue(text) || slices.Contains(noValueWords, text) }

// ResemblesNoValue is IsNoLabel with case ignored.
func ResemblesNoValue(text string) bool {
	spells := func(word string) bool { return strings.EqualFold(word, strings.TrimSpace(text)) }
	return slices.ContainsFunc(noValueCodes, spells) || slices.ContainsFunc(noValueWords, spells)
}
