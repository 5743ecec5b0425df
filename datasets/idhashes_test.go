package datasets

import (
	"fmt"
	"testing"
)

func TestIDHashesFindEveryRepeat(t *testing.T) {
	seen := newIDHashes()
	for _, want := range []bool{false, true} {
		for i := range 3000 {
			if got := seen.add(fmt.Sprint(i)); got != want {
				t.Fatalf("id %d: got %t, want %t", i, got, want)
			}
		}
	}
}
