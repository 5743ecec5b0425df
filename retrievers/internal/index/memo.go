package index

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A memo maps fields to their terms. It is looked up for every word of the
// corpus, so a short field is kept in the slot itself, where one cache miss
// finds both it and its term. Go's map, which takes the rest, needs three.
type memo struct {
	slots []slot // open addressing; a power of 2 long and at most half full
	used  int
	seed  shortKey // so that no corpus can be written to collide
	long  map[string]span
}

type slot struct {
	key   shortKey // zero in a free slot
	terms span
}

// A span is a part of counter.fieldTerms. A span of one term holds that term
// in place of its start.
type span struct{ start, length uint32 }

// A shortKey is a field of fewer than keyBytes bytes, the space that ends it,
// and then zeros.
type shortKey struct{ low, high uint64 }

const keyBytes = 16

// readKey reads the field at the start of text, which has keyBytes bytes or
// more. It returns a length of keyBytes for a field that is not short.
func readKey(text []byte) (key shortKey, length int) {
	low, high := binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])
	lowSpaces, highSpaces := spaces(low), spaces(high)
	length = bits.TrailingZeros64(lowSpaces) / 8
	// As arithmetic, since the length of the next word cannot be predicted.
	reachesHigh := -uint64(length / 8)
	length += bits.TrailingZeros64(highSpaces) / 8 & int(reachesHigh)
	return shortKey{low & (lowSpaces ^ (lowSpaces - 1)), high & (highSpaces ^ (highSpaces - 1)) & reachesHigh}, length
}

// spaces returns a word whose lowest set bit is the top bit of the first byte
// that is a space, or zero if none is.
func spaces(word uint64) uint64 {
	const ones = 0x0101010101010101
	word ^= ' ' * ones
	return (word - ones) &^ word & (0x80 * ones)
}

func newMemo() memo {
	return memo{slots: make([]slot, 256), seed: shortKey{rand.Uint64(), rand.Uint64()}, long: map[string]span{}}
}

func (m *memo) len() int { return m.used + len(m.long) }

// find returns the key's slot, or the free one where it belongs.
func (m *memo) find(key shortKey) *slot {
	high, low := bits.Mul64(key.low^m.seed.low, key.high^m.seed.high)
	for i := (high ^ low) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if s := &m.slots[i&uint64(len(m.slots)-1)]; s.key == key || s.key == (shortKey{}) {
			return s
		}
	}
}

func (m *memo) insert(key shortKey, terms span) {
	m.used++
	if 2*m.used > len(m.slots) {
		old := m.slots
		m.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.key != (shortKey{}) {
				*m.find(s.key) = s
			}
		}
	}
	*m.find(key) = slot{key, terms}
}
