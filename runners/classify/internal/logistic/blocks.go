package logistic

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// sumOverBlocks calls work for each block of rows, on all processors. The matrix
// alone decides the blocks, and their results are added in order.
func (s *sparse) sumOverBlocks(work func(from, to int) float64) float64 {
	results := make([]float64, len(s.blocks)-1)
	var taken atomic.Int64
	worker := func() {
		for block := int(taken.Add(1)) - 1; block < len(results); block = int(taken.Add(1)) - 1 {
			results[block] = work(s.blocks[block], s.blocks[block+1])
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(results)) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	sum := 0.0
	for _, result := range results {
		sum += result
	}
	return sum
}
