package search

import (
	"math"
	"math/bits"
	"sync/atomic"
)

// A tableKey is all that a table depends on, within one pool.
type tableKey struct {
	ranker uint32
	term   uint32 // in the index that gives the statistics
	weight float64
}

// A tableCache holds the latest tables of all of a pool's rankers, so its memory does not grow with
// the cells of a grid. A key has one slot, from which another may push it out, so no lock is needed.
type tableCache struct {
	slots   []atomic.Pointer[table]
	scores  atomic.Int64 // in all its tables
	rankers atomic.Uint32
}

const (
	mostSlotBits     = 15
	mostCachedScores = 4 << 20
)

func newTableCache(terms int) *tableCache {
	return &tableCache{slots: make([]atomic.Pointer[table], 1<<min(bits.Len(uint(terms)), mostSlotBits))}
}

// slot keeps the terms of one ranker and weight in their order, so they push one another out only in a large vocabulary.
// Rankers are counted from the newest. So each cell of a grid replaces the tables of the one before, which are then freed.
func (c *tableCache) slot(key tableKey) *atomic.Pointer[table] {
	age := c.rankers.Load() - key.ranker
	first := (uint64(age) ^ math.Float64bits(key.weight)>>20) * 0x9e3779b97f4a7c15 >> (64 - mostSlotBits)
	return &c.slots[(first+uint64(key.term))&uint64(len(c.slots)-1)]
}

// get returns nil for a table that the cache lacks.
func (c *tableCache) get(key tableKey) *table {
	if t := c.slot(key).Load(); t != nil && t.key == key {
		return t
	}
	return nil
}

// put starts afresh when the cache is full.
func (c *tableCache) put(t *table) {
	if c.scores.Add(int64(len(t.scores))) > mostCachedScores {
		for i := range c.slots {
			c.release(c.slots[i].Swap(nil))
		}
	}
	c.release(c.slot(t.key).Swap(t))
}

func (c *tableCache) release(t *table) {
	if t != nil {
		c.scores.Add(-int64(len(t.scores)))
	}
}
