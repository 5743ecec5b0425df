package search

import (
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A top holds the best documents so far.
type top struct {
	index *index.Index
	limit int
	best  []scored // in the order of answers.Compare
	floor float64  // no document with a lower score can enter

	// Scratch space of add.
	pending []scored
	buckets []uint16
}

type scored struct {
	score    float64
	document int
}

func (t *top) start(limit int) {
	t.limit, t.best, t.floor = min(limit, t.index.Len()), t.best[:0], math.Inf(-1)
}

func (t *top) full() bool { return len(t.best) == t.limit }

// bucketCount is how finely add divides the range of scores.
const bucketCount = 512

// add offers documents of the segment that starts at first.
//
// It puts them into buckets by score, and sorts only the buckets that reach
// the top. A heap would spend most of its time on mispredicted comparisons.
func (t *top) add(first int, offered []candidate) {
	if len(offered) == 0 || t.limit <= 0 {
		return
	}
	pending := append(t.pending[:0], t.best...)
	for _, h := range offered {
		pending = append(pending, scored{h.sum, first + int(h.document)})
	}
	t.pending = pending

	var ends [bucketCount]int32
	buckets := t.assignBuckets(pending, &ends)
	kept, last := 0, 0
	for ; last < bucketCount && kept < t.limit; last++ {
		size := int(ends[last])
		ends[last], kept = int32(kept), kept+size
	}
	best := slices.Grow(t.best[:0], kept)[:kept]
	for i, bucket := range buckets {
		if int(bucket) < last {
			best[ends[bucket]] = pending[i]
			ends[bucket]++
		}
	}
	start := int32(0)
	for _, end := range ends[:last] {
		if end-start > 1 {
			slices.SortFunc(best[start:end], t.compare)
		}
		start = end
	}
	t.best = best[:min(kept, t.limit)]
	if t.full() {
		t.floor = t.best[t.limit-1].score
	}
}

// assignBuckets returns each document's bucket, and counts the buckets' sizes. A higher
// score never has a later bucket.
func (t *top) assignBuckets(pending []scored, sizes *[bucketCount]int32) []uint16 {
	lowest, highest := pending[0].score, pending[0].score
	for _, p := range pending {
		if p.score < lowest {
			lowest = p.score
		}
		if p.score > highest {
			highest = p.score
		}
	}
	scale := (bucketCount - 1) / max(highest-lowest, 1e-300)
	buckets := slices.Grow(t.buckets[:0], len(pending))[:len(pending)]
	for i, p := range pending {
		bucket := uint16((highest-p.score)*scale) % bucketCount
		buckets[i] = bucket
		sizes[bucket]++
	}
	t.buckets = buckets
	return buckets
}

// compare is answers.Compare, but fetches ids only for a tie.
func (t *top) compare(a, b scored) int {
	switch {
	case a.score > b.score:
		return -1
	case a.score < b.score:
		return 1
	}
	return answers.Compare(t.hit(a), t.hit(b))
}

func (t *top) hit(s scored) answers.Hit {
	return answers.Hit{ID: t.index.ID(s.document), Score: s.score}
}

func (t *top) hits() []answers.Hit {
	hits := make([]answers.Hit, len(t.best))
	for i, s := range t.best {
		hits[i] = t.hit(s)
	}
	return hits
}
