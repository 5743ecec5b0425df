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
	collect := func() uint64 {
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return memory.HeapAlloc
	}
	for range 5 {
		if live := collect(); live < floor {
			t.Fatalf("a small heap counts as %d bytes", live)
		}
	}
	large := make([]byte, 3*floor)
	for collect() >= 4*floor { // until the cleanup has run, and the block is collected
		runtime.Gosched()
	}
	runtime.KeepAlive(large)
}
