package safetensors

import (
	"math"
	"testing"
)

var f16, bf16 = half{10, 15}, half{7, 127}

func TestHalvesHaveTheirKnownValues(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 0x0001: 0x1p-24, 0x0400: 0x1p-14, 0x3555: 0x1.554p-2, 0x7c00: math.Inf(1)} {
		if got := f16.decode(bits); got != want {
			t.Errorf("F16 %#04x is %v, want %v", bits, got, want)
		}
	}
	for bits := range uint32(1 << 16) { // BF16 is the upper half of a float32
		if got, want := bf16.decode(uint16(bits)), float64(math.Float32frombits(bits<<16)); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("BF16 %#04x is %v, want %v", bits, got, want)
		}
	}
}

func TestHalvesRoundToTheNearestAndTiesToEven(t *testing.T) {
	for _, h := range []half{f16, bf16} {
		for bits := range uint16(h.infinity()) {
			x, next := h.decode(bits), h.decode(bits+1)
			if math.IsInf(next, 1) {
				next = 2*x - h.decode(bits-1)
			}
			middle := (x + next) / 2
			for x, want := range map[float64]uint16{x: bits, math.Nextafter(middle, 0): bits, middle: bits + bits&1, math.Nextafter(middle, next): bits + 1} {
				if got, negative := h.encode(x), h.encode(-x); got != want || negative != want|signBit {
					t.Fatalf("%+v: ±%v gives %#04x and %#04x, want %#04x", h, x, got, negative, want)
				}
			}
		}
		if !math.IsNaN(h.decode(h.encode(math.NaN()))) || !math.IsInf(h.decode(h.encode(-1e300)), -1) {
			t.Errorf("%+v loses NaN or overflow", h)
		}
	}
}
