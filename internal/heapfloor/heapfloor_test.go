package heapfloor

import "testing"

func TestOnlyALargeHeapWithFewPointersGrowsByLess(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		live, scanned uint64
		want          int
	}{
		{0, 0, 100}, {40 * mib, mib, 100}, {128 * mib, mib, 50},
		{1000 * mib, mib, 25}, {1000 * mib, 600 * mib, 60}, {1000 * mib, 1000 * mib, 100},
	} {
		if got := growth(c.live, c.scanned); got != c.want {
			t.Errorf("%d bytes of which %d are scanned: got %d%%, want %d%%", c.live, c.scanned, got, c.want)
		}
	}
}
