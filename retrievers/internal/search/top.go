package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A top holds the best documents so far, among a few more and in no order.
//
// It selects and sorts them by putting them into buckets by score. A heap would
// spend most of its time on mispredicted comparisons.
type top struct {
	index   *index.Index
	limit   int
	kept    []scored
	floor   float64 // no document with a lower score can enter
	highest float64 // of the scores
	due     int     // how many it keeps before it raises the floor

	// Scratch space of assignBuckets.
	buckets, sizes []uint32
}

type scored struct {
	score    float64
	document int
}

func (t *top) start(x *index.Index, limit int) {
	t.index, t.limit, t.kept, t.floor = x, min(limit, x.Len()), t.kept[:0], math.Inf(-1)
	t.highest, t.due = math.Inf(-1), t.limit
}

// add takes those of some documents whose scores are the floor or more.
func (t *top) add(offered []scored) {
	if t.limit <= 0 {
		return
	}
	offered = keepAbove(offered, t.floor)
	for _, s := range offered {
		if s.score > t.highest {
			t.highest = s.score
		}
	}
	t.kept = append(t.kept, offered...)
	if len(t.kept) >= t.due {
		t.narrow()
		t.due = len(t.kept) + t.limit
	}
}

// narrow drops the buckets that do not reach the top, and raises the floor.
func (t *top) narrow() {
	buckets, sizes := t.assignBuckets(len(t.kept))
	var end uint32
	for n := 0; n < t.limit; end++ {
		n += int(sizes[end])
	}
	kept, n := t.kept, 0
	for i, bucket := range buckets {
		kept[n] = kept[i]
		if bucket < end {
			n++
		}
	}
	t.kept = kept[:n]
	if n > 2*t.limit+16 { // many scores are equal, or nearly so
		slices.SortFunc(t.kept, t.compare)
		t.kept = kept[:t.limit]
	}
	t.floor = lowest(t.kept)
}

// assignBuckets returns the bucket of each kept document, and the size of each bucket. A higher score never has a later bucket.
func (t *top) assignBuckets(count int) (buckets, sizes []uint32) {
	t.buckets, t.sizes = slices.Grow(t.buckets[:0], len(t.kept))[:len(t.kept)], slices.Grow(t.sizes[:0], count)[:count]
	buckets, sizes = t.buckets, t.sizes
	clear(sizes)
	least, highest := t.floor, t.highest
	if math.IsInf(least, -1) {
		least = lowest(t.kept)
	}
	last := uint32(count - 1)
	scale := float64(last) / max(highest-least, 1e-290)
	for i, s := range t.kept {
		bucket := min(uint32((highest-s.score)*scale), last)
		buckets[i] = bucket
		sizes[bucket]++
	}
	return buckets, sizes
}

func lowest(documents []scored) float64 {
	least := math.Inf(1)
	for _, s := range documents {
		if s.score < least {
			least = s.score
		}
	}
	return least
}

// keepAbove keeps the documents whose score is floor or more.
func keepAbove(documents []scored, floor float64) []scored {
	n := 0
	for _, s := range documents {
		documents[n] = s
		if s.score >= floor {
			n++
		}
	}
	return documents[:n]
}

// compare is answers.Compare, but fetches ids only for a tie.
func (t *top) compare(a, b scored) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return answers.Compare(t.hit(a), t.hit(b))
}

func (t *top) hit(s scored) answers.Hit {
	return answers.Hit{ID: t.index.ID(s.document), Score: s.score}
}

// hits returns the ranking. Once the hits are in the order of their buckets, an insertion sort has little left to do.
func (t *top) hits() []answers.Hit {
	if len(t.kept) > t.limit+t.limit/8 {
		t.narrow()
	}
	hits := make([]answers.Hit, len(t.kept))
	buckets, next := t.assignBuckets(4*len(hits) + 1)
	var total, largest uint32
	for bucket, size := range next {
		next[bucket], total, largest = total, total+size, max(largest, size)
	}
	for i, bucket := range buckets {
		hits[next[bucket]] = t.hit(t.kept[i])
		next[bucket]++
	}
	const crowded = 16
	if largest > crowded {
		var start uint32
		for _, end := range next {
			if end-start > crowded {
				slices.SortFunc(hits[start:end], answers.Compare)
			}
			start = end
		}
	}
	for i := 1; i < len(hits); i++ {
		for j := i; j > 0 && before(hits[j], hits[j-1]); j-- {
			hits[j], hits[j-1] = hits[j-1], hits[j]
		}
	}
	return hits[:min(len(hits), t.limit)]
}

func before(a, b answers.Hit) bool {
	return a.Score > b.Score || a.Score == b.Score && answers.Compare(a, b) < 0
}
