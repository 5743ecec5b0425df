// Package floattext writes scores with the fewest digits that read back as the same number.
// A run has millions of them, and numbers of their usual size need no table of powers and no wide arithmetic.
package floattext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// IsPlain reports whether x is of a size that strconv's 'g' and encoding/json both write without an exponent, and Append writes quickly.
func IsPlain(x float64) bool { return math.Abs(x) >= 0x1p-10 && math.Abs(x) < 1e6 }

// Append gives the same bytes as strconv.AppendFloat(text, x, 'g', -1, 64).
func Append(text []byte, x float64) []byte {
	if !IsPlain(x) {
		return strconv.AppendFloat(text, x, 'g', -1, 64)
	}
	if x < 0 {
		text, x = append(text, '-'), -x
	}
	// x is mantissa / 2^shift.
	mantissa, shift := math.Float64bits(x)&(1<<52-1)|1<<52, (1075-uint(math.Float64bits(x)>>52))&63
	text = AppendWhole(text, mantissa>>shift)
	fraction := mantissa << ((64 - shift) & 63)
	if fraction == 0 {
		return text
	}
	digits, places := shortest(fraction, shift)
	text = append(text, '.')
	for ; places > 16; places-- {
		text, digits = append(text, '0'+byte(digits/powers[places-1])), digits%powers[places-1]
	}
	digits *= powers[16-places]
	first, second := eightDigits(uint32(digits/1e8)), eightDigits(uint32(digits%1e8))
	text = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(text, first|zeros), second|zeros)
	if second != 0 {
		return text[:len(text)-bits.LeadingZeros64(second)/8]
	}
	text = text[:len(text)-8]
	for text[len(text)-1] == '0' {
		text = text[:len(text)-1]
	}
	return text
}

// AppendWhole gives the same bytes as strconv.AppendUint(text, n, 10).
func AppendWhole(text []byte, n uint64) []byte {
	switch {
	case n < 10:
		return append(text, '0'+byte(n))
	case n < 100:
		return append(text, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	return strconv.AppendUint(text, n, 10)
}

var powers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// shortest returns the decimal places of fraction / 2^64, in a number whose neighbours are 2^-shift away. They may end in zeros.
//
// As in Giulietti's Schubfach, the places are so many that the values which round to the number span between 1 and 10
// units of the last. If one of them is a multiple of ten, it alone is the shortest. Otherwise the nearest is taken.
func shortest(fraction uint64, shift uint) (digits uint64, places uint) {
	places = shift*1233>>12 + 1 // 1233 / 2^12 is log₁₀ 2
	scale, halfway := powers[places], uint64(1)<<((63-shift)&63)
	low, _ := bits.Mul64(fraction-halfway, scale)
	high, _ := bits.Mul64(fraction+halfway, scale)
	digits, rest := bits.Mul64(fraction, scale)
	_, up := bits.Add64(rest, 1<<63-1, digits&1) // a tie goes to the even digit
	digits += up
	round := high / 10 * 10
	_, inside := bits.Sub64(low, round, 0)
	return digits ^ (digits^round)&-inside, places // round if it is inside, without a branch that no processor could predict
}

const zeros = 0x3030303030303030 // the character 0 in each byte

// eightDigits returns the digits of n < 10^8, one in each byte and the first in the lowest.
func eightDigits(n uint32) uint64 { return uint64(fourDigits[n/1e4]) | uint64(fourDigits[n%1e4])<<32 }

var fourDigits [1e4]uint32

func init() {
	for n := range uint32(len(fourDigits)) {
		fourDigits[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
}
