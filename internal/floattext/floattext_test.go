package floattext

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendAgreesWithStrconv(t *testing.T) {
	check := func(x float64) {
		for _, x := range []float64{x, -x, math.Nextafter(x, 0), math.Nextafter(x, math.Inf(1))} {
			if got, want := string(Append([]byte("10"), x)), "10"+strconv.FormatFloat(x, 'g', -1, 64); got != want {
				t.Fatalf("%b: got %s, want %s", x, got, want)
			}
		}
	}
	for _, x := range []float64{0, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64} {
		check(x)
	}
	for exponent := -30; exponent <= 30; exponent++ {
		check(math.Ldexp(1, exponent))
		check(math.Pow10(exponent))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := math.Ldexp(1+random.Float64(), random.IntN(34)-12)
		check(x)
		check(math.Float64frombits(math.Float64bits(x) &^ (1<<random.IntN(53) - 1))) // few bits make ties
		scale := math.Pow10(random.IntN(18))
		check(math.Round(x*scale) / scale)
	}
}

func TestPlainNumbersAreAsInJSON(t *testing.T) {
	for _, x := range []float64{0x1p-10, -0.25, 3, math.Nextafter(1e6, 0)} {
		want, err := json.Marshal(x)
		if got := Append(nil, x); err != nil || !IsPlain(x) || string(got) != string(want) {
			t.Errorf("got %s, want %s (%v)", got, want, err)
		}
	}
}

func TestAppendWholeAgreesWithStrconv(t *testing.T) {
	for _, power := range powers {
		for n := power - min(power, 1000); n < power+10_000; n++ {
			if got, want := string(AppendWhole([]byte("0"), n)), "0"+strconv.FormatUint(n, 10); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
