// Package portable has logarithms and an exponential that give the same bits on every processor.
// Those of package math do not: some are written in assembly, and the compiler may fuse the others' products with their sums.
package portable

import "math"

// Ln is the natural logarithm of a positive number.
func Ln(x float64) float64 {
	power, rest := reduce(x)
	return float64(power*math.Ln2) + rest
}

// Lg is the logarithm to base 2 of a positive number.
func Lg(x float64) float64 {
	power, rest := reduce(x)
	return power + float64(rest*math.Log2E)
}

// reduce writes x as m·2^power with m between 1/√2 and √2, and returns power
// and ln m. With f = m − 1 and s = f/(2 + f),
//
//	ln m = 2·atanh s = f − s·(f − 2s²/3 − 2s⁴/5 − …),
//
// and since s² < 0.03, ten terms of the series exhaust a float64.
func reduce(x float64) (power, rest float64) {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = float64(2*m), exponent-1
	}
	f := m - 1
	s := f / (2 + f)
	series := 0.0
	for _, coefficient := range [...]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3} {
		series = float64(s * s * (coefficient + series))
	}
	return float64(exponent), f - float64(s*(f-series))
}

// Exp is e^x for x ≤ 0. It writes x as k·ln 2 + r with |r| < 0.35, where 14 terms of Taylor's series exhaust a float64.
func Exp(x float64) float64 {
	if x < -746 {
		return 0
	}
	k := math.Round(x / math.Ln2)
	r := x - float64(k*math.Ln2)
	series := 1.0
	for n := 14.0; n > 0; n-- {
		series = 1 + r*series/n
	}
	return math.Ldexp(series, int(k))
}
