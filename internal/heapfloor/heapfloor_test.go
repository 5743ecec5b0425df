package heapfloor

import (
	"os"
	"runtime"
	"testing"
)

func TestTheBlockIsHeldUntilTheHeapIsLarge(t *testing.T) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		t.Skip("the environment sets the collector's pace")
	}
	for range 5 {
		runtime.GC()
		if live := liveBytes(); live < floor {
			t.Fatalf("a small heap counts as %d bytes", live)
		}
	}
	large := make([]byte, 3*floor)
	for liveBytes() < 3*floor || liveBytes() >= 4*floor { // until the cleanup has run, and the block is collected
		runtime.GC()
	}
	runtime.KeepAlive(large)
}
