package search

import (
	"math"
	"slices"
	"unicode/utf16"
)

// The slots that Terrier's hash tables start with.
const (
	documentSlots = 277 // for the terms of a document that it indexes
	feedbackSlots = 23  // for the terms of the feedback documents
)

// hashOrder returns distinct keys in the order in which one of Terrier's hash tables lists them, from its last slot to its first.
// Such a table probes downwards by double hashing. When it is over half full, it moves to the next prime beyond twice its size.
func hashOrder[K any](keys []K, slots int, hash func(K) uint32) []K {
	table := make([]*K, slots)
	insert := func(key *K) {
		h, size := int(hash(*key)&math.MaxInt32), len(table)
		slot := h % size
		for table[slot] != nil {
			slot = (slot + size - 1 - h%(size-2)) % size
		}
		table[slot] = key
	}
	for i := range keys {
		insert(&keys[i])
		if i+1 > len(table)/2 {
			old := table
			table = make([]*K, nextPrime(2*len(old)))
			for _, key := range slices.Backward(old) {
				if key != nil {
					insert(key)
				}
			}
		}
	}
	listed := make([]K, 0, len(keys))
	for _, key := range slices.Backward(table) {
		if key != nil {
			listed = append(listed, *key)
		}
	}
	return listed
}

func nextPrime(n int) int {
	for divisor := 2; divisor*divisor <= n; divisor++ {
		if n%divisor == 0 {
			return nextPrime(n + 1)
		}
	}
	return n
}

// textHash is Java's hash of a string.
func textHash(text string) uint32 {
	var hash uint32
	for _, unit := range utf16.Encode([]rune(text)) {
		hash = 31*hash + uint32(unit)
	}
	return hash
}
