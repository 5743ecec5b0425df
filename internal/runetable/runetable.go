// Package runetable remembers a property of characters, which spares a loop over text the search of Unicode's ranges.
package runetable

import (
	"sync/atomic"
	"unicode"
)

const pageSize = 256

// A Table holds what a function gives for each character. It fills a page when one of its characters is first asked for.
// It is safe for concurrent use.
type Table[T any] struct {
	of    func(rune) T
	pages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]T]
}

// New returns the table of a function that depends on its character alone.
func New[T any](of func(rune) T) *Table[T] { return &Table[T]{of: of} }

// At returns the value of a character, which is at least 0 and at most unicode.MaxRune.
func (t *Table[T]) At(r rune) T {
	page := t.pages[uint32(r)/pageSize].Load()
	if page == nil {
		page = t.fill(r / pageSize)
	}
	return page[uint8(r)]
}

func (t *Table[T]) fill(number rune) *[pageSize]T {
	page := new([pageSize]T)
	for i := range page {
		page[i] = t.of(number*pageSize + rune(i))
	}
	t.pages[number].Store(page)
	return page
}
