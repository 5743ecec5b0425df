package safetensors

import (
	"encoding/binary"
	"math"
)

// A Float reads and writes the elements of one floating-point type.
type Float struct {
	Width int // in bytes
	Get   func(b []byte) float64
	Put   func(b []byte, x float64) // rounds to the nearest, and ties to even
}

// FloatOf returns the Float for a header's "dtype", if it is F64, F32, F16 or BF16.
func FloatOf(dtype string) (Float, bool) {
	le := binary.LittleEndian
	switch dtype {
	case "F64":
		return Float{
			8, func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) },
			func(b []byte, x float64) { le.PutUint64(b, math.Float64bits(x)) },
		}, true
	case "F32":
		return Float{
			4, func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) },
			func(b []byte, x float64) { le.PutUint32(b, math.Float32bits(float32(x))) },
		}, true
	case "F16":
		return half{fraction: 10, bias: 15}.float(), true
	case "BF16":
		return half{fraction: 7, bias: 127}.float(), true
	}
	return Float{}, false
}

// A half is a 16-bit type laid out as in IEEE 754: a sign, an exponent with
// this bias, and this many bits of fraction.
type half struct{ fraction, bias int }

const signBit = 1 << 15

func (h half) float() Float {
	return Float{
		2, func(b []byte) float64 { return h.decode(binary.LittleEndian.Uint16(b)) },
		func(b []byte, x float64) { binary.LittleEndian.PutUint16(b, h.encode(x)) },
	}
}

func (h half) infinity() int { return (2*h.bias + 1) << h.fraction }

func (h half) decode(bits uint16) float64 {
	var x float64
	switch magnitude := int(bits &^ signBit); {
	case magnitude > h.infinity():
		return math.NaN()
	case magnitude == h.infinity():
		x = math.Inf(1)
	default:
		exponent := max(magnitude>>h.fraction, 1) // subnormals share the least
		x = float64(magnitude-(exponent-1)<<h.fraction) * powerOfTwo(exponent-h.bias-h.fraction)
	}
	if bits&signBit != 0 {
		return -x
	}
	return x
}

// encode rounds once, where a way through float32 would round twice.
func (h half) encode(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>48) & signBit
	exponent := max(int(math.Float64bits(x)>>52&0x7ff)-1023+h.bias, 1)
	switch {
	case math.IsNaN(x):
		return uint16(h.infinity() | 1<<(h.fraction-1))
	case exponent > 2*h.bias:
		return sign | uint16(h.infinity())
	}
	// A significand that rounds up to the next power of two carries into the exponent.
	significand := math.RoundToEven(math.Abs(x) * powerOfTwo(h.bias+h.fraction-exponent))
	return sign | uint16((exponent-1)<<h.fraction+int(significand))
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }
