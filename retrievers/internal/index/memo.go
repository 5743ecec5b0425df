package index

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A memo maps fields to their terms. It is looked up for every word of the corpus, so a short field
// with few terms has an entry that holds it all. Common fields come early, so their entries lie
// together and take the slots that they hash to. Go's map, which is several times slower, takes the rest.
type memo struct {
	entries []entry  // the first matches no field, and is that of a free slot
	slots   []uint32 // open addressing; a power of 2 long and at most a quarter full
	seed    shortKey // so that no corpus can be written to collide
	others  map[string][]uint32
}

type entry struct {
	key    shortKey
	terms  [entryTerms]uint32
	length uint32
}

const entryTerms = 3

// A shortKey is a field of fewer than keyBytes bytes, the space that ends it,
// and then zeros.
type shortKey struct{ low, high uint64 }

const keyBytes = 16

// readKey reads the field at the start of text, which has keyBytes bytes or
// more. It returns a length of keyBytes for a field that is not short, whose key then has no space.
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
	return memo{
		entries: make([]entry, 1), slots: make([]uint32, 256),
		seed: shortKey{rand.Uint64(), rand.Uint64()}, others: map[string][]uint32{},
	}
}

func (m *memo) len() int { return len(m.entries) + len(m.others) }

// home returns the first slot to try.
func (m *memo) home(key shortKey) int {
	high, low := bits.Mul64(key.low^m.seed.low, key.high^m.seed.high)
	return int((high^low)*0x9e3779b97f4a7c15>>33) & (len(m.slots) - 1)
}

// slot returns the key's slot, or the free one where it belongs.
func (m *memo) slot(key shortKey) *uint32 {
	i := m.home(key)
	for m.slots[i] != 0 && m.entries[m.slots[i]].key != key {
		i = (i + 1) & (len(m.slots) - 1)
	}
	return &m.slots[i]
}

// find returns nil for a key without an entry.
func (m *memo) find(key shortKey) *entry {
	if number := *m.slot(key); number != 0 {
		return &m.entries[number]
	}
	return nil
}

func (m *memo) insert(key shortKey, terms []uint32) {
	if 4*len(m.entries) > len(m.slots) {
		m.slots = make([]uint32, 2*len(m.slots))
		for i, e := range m.entries[1:] {
			*m.slot(e.key) = uint32(1 + i)
		}
	}
	e := entry{key: key, length: uint32(len(terms))}
	copy(e.terms[:], terms)
	*m.slot(key) = uint32(len(m.entries))
	m.entries = append(withRoom(m.entries, 1), e)
}
