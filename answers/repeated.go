package answers

import (
	"hash/maphash"
	"math/bits"
)

var idSeed = maphash.MakeSeed()

// FirstRepeated returns the index of the first hit whose id an earlier one has, or -1.
// Every ranking of a run is checked, so it uses a table of indexes, which is several times as quick as a map.
func FirstRepeated(ranking []Hit) int {
	var small [1024]int32
	size := 4 << bits.Len(uint(len(ranking)))
	places := small[:min(size, len(small))] // from 1, so that 0 is an empty slot
	if size > len(small) {
		places = make([]int32, size)
	}
	mask := uint64(size - 1)
	for i := range ranking {
		id := ranking[i].ID
		slot := maphash.Comparable(idSeed, id) & mask
		for ; places[slot] != 0; slot = (slot + 1) & mask {
			if ranking[places[slot]-1].ID == id {
				return i
			}
		}
		places[slot] = int32(i + 1)
	}
	return -1
}
