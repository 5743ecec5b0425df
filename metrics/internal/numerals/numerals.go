// Package numerals finds the numbers that a text writes in digits, whatever
// its script and its way of grouping thousands.
package numerals

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A group is a run of digits, with the separator that ties it to the one before.
type group struct {
	separator rune // '.', ',', ' ', '\'', or arabicPoint; 0 for none
	digits    string
}

// arabicPoint is the one separator that is always a decimal point.
const arabicPoint = '٫'

// Find returns a text's distinct numbers, spelled as in "45000" and "0.5", sorted as text.
func Find(text string) []string {
	var numbers []string
	for groups := scan([]rune(text)); len(groups) > 0; {
		var found []string
		found, groups = read(groups)
		numbers = append(numbers, found...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func scan(text []rune) []group {
	var groups []group
	for i := 0; i < len(text); i++ {
		if !unicode.IsDigit(text[i]) {
			continue
		}
		var g group
		if i >= 2 && unicode.IsDigit(text[i-2]) {
			g.separator = separator(text[i-1])
		} else if i >= 1 && text[i-1] == '.' && (i == 1 || unicode.IsSpace(text[i-2])) { // ".5"
			groups, g.separator = append(groups, group{digits: "0"}), '.'
		}
		var digits []byte
		for ; i < len(text) && unicode.IsDigit(text[i]); i++ {
			digits = append(digits, ascii(text[i]))
		}
		g.digits = string(digits)
		groups = append(groups, g)
	}
	return groups
}

func separator(r rune) rune {
	switch r {
	case '.', '．':
		return '.'
	case ',', '，', '،':
		return ','
	case ' ', '\u00a0', '\u2009', '\u202f':
		return ' '
	case '\'', '’', '٬':
		return '\''
	case arabicPoint:
		return r
	}
	return 0
}

// ascii converts a digit. Unicode lays out each set of digits in a row from 0 to 9.
func ascii(digit rune) byte {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return '0' + byte((digit-first)%10)
}

// read takes one number off the groups, or the parts of one date or list.
func read(groups []group) (numbers []string, rest []group) {
	whole := wholeGroups(groups)
	end := whole
	for end < len(groups) && groups[end].mayBeFraction() {
		end++
	}
	switch {
	case end == whole:
		return []string{spell(groups[:whole], "")}, groups[end:]
	case end == whole+1 && (whole == 1 || groups[whole].separator != groups[1].separator):
		return []string{spell(groups[:whole], groups[whole].digits)}, groups[end:]
	}
	for i := range end { // "12.03.2020" or "1,2,3"
		numbers = append(numbers, spell(groups[i:i+1], ""))
	}
	return numbers, groups[end:]
}

func (g group) mayBeFraction() bool {
	return g.separator == '.' || g.separator == ',' || g.separator == arabicPoint
}

// wholeGroups counts the groups that make the first number's whole part: one to
// three digits and then threes, or in the Indian manner twos and a last three.
func wholeGroups(groups []group) int {
	if len(groups) < 2 || len(groups[0].digits) > 3 || groups[0].digits[0] == '0' {
		return 1
	}
	mark := groups[1].separator
	if mark == 0 || mark == arabicPoint {
		return 1
	}
	run := func(from, size int) int {
		for from < len(groups) && groups[from].separator == mark && len(groups[from].digits) == size {
			from++
		}
		return from
	}
	twos := 1
	if mark == ',' {
		twos = run(1, 2)
	}
	if end := run(twos, 3); end > twos {
		return end
	}
	return 1
}

func spell(whole []group, fraction string) string {
	var digits strings.Builder
	for _, g := range whole {
		digits.WriteString(g.digits)
	}
	number := cmp.Or(strings.TrimLeft(digits.String(), "0"), "0")
	return strings.TrimSuffix(number+"."+strings.TrimRight(fraction, "0"), ".")
}
