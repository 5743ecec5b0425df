package index

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// A lexicon numbers strings. It holds them in a few allocations, which the garbage collector need not scan.
type lexicon struct {
	text  []byte // only ever appended to
	ends  []uint64
	slots []uint32 // a hash table with open addressing, of 1 + a string's number
}

var lexiconSeed = maphash.MakeSeed()

func (l *lexicon) len() int { return len(l.ends) }

func (l *lexicon) at(number uint32) string {
	var start uint64
	if number > 0 {
		start = l.ends[number-1]
	}
	return asString(l.text[start:l.ends[number]])
}

// add appends a string, which cannot be found before rehash.
func (l *lexicon) add(s string) {
	l.text = append(withRoom(l.text, len(s)), s...)
	l.ends = append(withRoom(l.ends, 1), uint64(len(l.text)))
}

// withRoom doubles a slice that has no room for n more values. Append would grow it by only a quarter, and so copy it more often.
func withRoom[T any](values []T, n int) []T {
	if len(values)+n > cap(values) {
		return slices.Grow(values, len(values)+n)
	}
	return values
}

// number returns a string's number, which is the next free one if the string is new.
func (l *lexicon) number(s string) uint32 {
	if 2*l.len() >= len(l.slots) {
		l.rehash()
	}
	slot := l.slot(s)
	if *slot == 0 {
		l.add(s)
		*slot = uint32(l.len())
	}
	return *slot - 1
}

func (l *lexicon) find(s string) (number uint32, found bool) {
	slot := *l.slot(s)
	return max(slot, 1) - 1, slot != 0
}

// slot returns the string's slot, or the free one where it belongs.
func (l *lexicon) slot(s string) *uint32 {
	for i := maphash.String(lexiconSeed, s); ; i++ {
		if slot := &l.slots[i&uint64(len(l.slots)-1)]; *slot == 0 || l.at(*slot-1) == s {
			return slot
		}
	}
}

// rehash makes a table that is less than half full.
func (l *lexicon) rehash() {
	l.slots = make([]uint32, 2<<bits.Len(uint(l.len())))
	for number := range uint32(l.len()) {
		*l.slot(l.at(number)) = number + 1
	}
}
