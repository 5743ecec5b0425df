// Package heapfloor sets how much a process may allocate between two collections. A program imports it for that effect.
//
// Go collects whenever the heap has doubled. A run keeps a few megabytes and allocates hundreds, so it would collect all
// the time, starting among the package initialisers. A block that is never touched takes no memory, but counts as heap.
// It is given up once the heap is large, so it adds nothing to the peak of a large command.
//
// A large heap is mostly texts and postings. Those hold no pointers and cost a collection nothing, so it need not double.
package heapfloor

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// floor is how much may at least be allocated between two collections.
const floor = 32 << 20

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		hold(make([]byte, floor), 100)
	}
}

// hold keeps the block until the next collection, and from then on while the rest of the heap is smaller.
// After each collection it sets the percent by which the heap may grow.
func hold(block []byte, percent int) {
	runtime.AddCleanup(new(*byte), func(block []byte) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, scanned := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		if live >= 2*floor {
			block = nil
		}
		if next := growth(live, scanned); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
		hold(block, percent)
	}, block)
}

// growth returns the percent by which a heap may grow: by as much as a collection has to scan,
// but by at least a quarter and twice the floor, and by at most all of it.
func growth(live, scanned uint64) int {
	return int(min(100, 100*max(scanned, live/4, 2*floor)/max(live, 1)))
}
