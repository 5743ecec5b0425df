package records

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestParseNumberIsParseFloat(t *testing.T) {
	const alphabet = "01234567890123456789001234567899..-e "
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		text := make([]byte, random.IntN(19))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		got, err := ParseNumber(string(text))
		want, wantErr := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		if math.Float64bits(got) != math.Float64bits(want) || (err == nil) != (wantErr == nil) || IsNumber(string(text)) != (wantErr == nil) {
			t.Fatalf("%q: %v, %v, want %v, %v", text, got, err, want, wantErr)
		}
	}
}
