// Package heapfloor makes a process with a small heap collect its garbage less often. A program imports it for that effect.
//
// Go collects whenever the heap has doubled. A run keeps a few megabytes and allocates hundreds, so it would collect all
// the time, starting among the package initialisers. A block that is never touched takes no memory, but counts as heap.
// It is given up once the heap is large, so it adds nothing to the peak of a large command.
package heapfloor

import (
	"os"
	"runtime"
	"runtime/metrics"
)

// floor is how much may at least be allocated between two collections.
const floor = 32 << 20

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		hold(make([]byte, floor))
	}
}

// hold keeps the block until the next collection, and from then on while the rest of the heap is smaller.
func hold(block []byte) {
	runtime.AddCleanup(new(*byte), func(block []byte) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() < 2*floor {
			hold(block)
		}
	}, block)
}
