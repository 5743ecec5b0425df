package datasets

import "hash/maphash"

// idHashes finds the ids that may have come before. It takes a fraction of the memory of millions of ids,
// and one cache miss for each, where a map takes several.
type idHashes struct {
	seed  maphash.Seed
	slots []uint64 // open addressing; a power of 2 long and at most half full, with 0 in a free slot
	used  int
}

func newIDHashes() *idHashes { return &idHashes{seed: maphash.MakeSeed(), slots: make([]uint64, 256)} }

// add reports whether an earlier id had the same hash.
func (h *idHashes) add(id string) (repeated bool) {
	hash := max(maphash.String(h.seed, id), 1)
	slot := h.slot(hash)
	if *slot != 0 {
		return true
	}
	*slot = hash
	h.used++
	if old := h.slots; 2*h.used > len(old) {
		h.slots = make([]uint64, 2*len(old))
		clear(h.slots) // a fresh page that is read before it is written would take two faults
		for _, hash := range old {
			if hash != 0 {
				*h.slot(hash) = hash
			}
		}
	}
	return false
}

// slot returns the hash's slot, or the free one where it belongs.
func (h *idHashes) slot(hash uint64) *uint64 {
	for i := hash; ; i++ {
		if slot := &h.slots[i&uint64(len(h.slots)-1)]; *slot == hash || *slot == 0 {
			return slot
		}
	}
}
