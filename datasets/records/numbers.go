package records

import (
	"math"
	"strconv"
	"strings"
)

// IsDigits reports whether text is one or more ASCII digits.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// IsNumber reports whether text is a number, with or without spaces round it.
func IsNumber(text string) bool {
	if len(text) <= len(powersOfTen) && IsDigits(text) {
		return true
	}
	_, err := ParseNumber(text)
	return err == nil
}

// ParseNumber is strconv.ParseFloat for a text that may have spaces round it.
func ParseNumber(text string) (float64, error) {
	if x, ok := shortDecimal(text); ok {
		return x, nil
	}
	return strconv.ParseFloat(strings.TrimSpace(text), 64)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// shortDecimal reads the usual rank or score, such as 12 or -0.25. Up to 15 digits and
// their power of ten are both exact, so their quotient is rightly rounded.
func shortDecimal(text string) (x float64, ok bool) {
	text, negative := strings.CutPrefix(text, "-")
	if text == "" || text == "." || len(text) > len(powersOfTen) {
		return 0, false
	}
	digits, point := int64(0), -1
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			digits = 10*digits + int64(digit)
		case text[i] == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	x = float64(digits)
	if point >= 0 {
		x /= powersOfTen[len(text)-1-point]
	}
	if negative {
		x = -x
	}
	return x, true
}

// Float returns a value as a finite number. It takes a decimal comma where that
// can't be a thousands separator.
func (r *Row) Float(v Value, what string) float64 {
	if v.Kind == Null {
		r.Failf("%s is null or NaN, not a finite number", what)
	}
	return r.textAsFloat(r.Text(v, what), what)
}

func (r *Row) textAsFloat(text, what string) float64 {
	x, err := ParseNumber(text)
	if err != nil {
		whole, fraction, found := strings.Cut(strings.TrimSpace(text), ",")
		if digits := strings.TrimPrefix(whole, "-"); found && (len(fraction) != 3 || len(digits) > 3 || digits == "0") {
			x, err = ParseNumber(whole + "." + fraction)
		}
	}
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		r.Failf("%s is %s, not a finite number such as 12 or 0.5", what, Quote(text))
		return 0
	}
	return x
}
