package predictions

import (
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// An altered copy is a column that repeats the gold's ids or texts with something added
// or cut off, as in "req-17" or a prompt. It is too inexact to pair rows by, but it shows their order.

// refuseMovedCopies stops a file in which such a copy is in another order than the rows are paired in.
func (p *pairing) refuseMovedCopies(order []int) error {
	for _, own := range p.columns {
		isExact := slices.ContainsFunc(p.links, func(l link) bool { return l.own == own && l.isComplete() })
		if isExact || !own.mayBeAlteredCopy() {
			continue
		}
		if moved := p.movedRows(own, order); moved != nil {
			return fault.Inputf("%s: %d values of the column %q resemble those of other rows of the gold (%s), %s",
				p.file.Name, len(moved), own.Name, p.linesOf(moved), outOfOrder)
		}
	}
	return nil
}

// movedRows compares a column with the gold's ids and texts, and with its row numbers.
func (p *pairing) movedRows(own *column, order []int) []int {
	mayBeIDs := own.looksLikeIDs()
	for _, gold := range p.fields.goldColumns.all {
		if gold.holdsTexts() && own.variesLike(&gold.column) || mayBeIDs && gold.holdsIDs() && !gold.countsRows() {
			if r := compareRows(own, gold, order); r.isOutOfOrder() {
				return r.moved
			}
		}
	}
	if !mayBeIDs {
		return nil
	}
	// Rows may be numbered from 0 or from 1. They have moved only if both numberings say so.
	fromZero := compareRows(own, rowNumberColumn(0, len(p.gold.Items)), order)
	if fromZero.isOutOfOrder() && compareRows(own, rowNumberColumn(1, len(p.gold.Items)), order).isOutOfOrder() {
		return fromZero.moved
	}
	return nil
}

// holdsAlteredIDs reports whether a column is an altered copy of one of the gold's, in any order.
func (p *pairing) holdsAlteredIDs(own *column, gold *goldColumn) bool {
	if len(own.Values) != len(gold.Values) || !own.mayBeAlteredCopy() || !own.looksLikeIDs() {
		return false
	}
	return compareRows(own, gold, p.position()).unmatched == 0
}

// mayBeAlteredCopy is false for numbers, which are either equal or unrelated.
func (c *column) mayBeAlteredCopy() bool {
	return slices.ContainsFunc(c.Values, func(value string) bool { return value != "" && !records.IsNumber(value) })
}

// variesLike reports whether a column has at least half as many distinct values as another.
func (c *column) variesLike(other *column) bool {
	return 2*len(c.writtenCounts()) >= len(other.writtenCounts())
}

// A resemblance classes the rows that do not resemble their own items.
type resemblance struct {
	moved     []int // they resemble another item
	unmatched int   // they resemble none that was found
	ofTexts   bool
}

// isOutOfOrder allows for chance. Any number may be an id, so ids must nearly all be
// recognised. Texts seldom resemble each other, and those without a rare word are not found.
func (r resemblance) isOutOfOrder() bool {
	if r.ofTexts {
		return len(r.moved) > max(1, r.unmatched/4)
	}
	return len(r.moved) > max(1, r.unmatched*4)
}

func compareRows(own *column, gold *goldColumn, order []int) resemblance {
	rows, items := own.indexWords(), gold.indexWords()
	resembles := func(row, item int) bool {
		// Words that every row has are those of a template.
		isTemplate := func(word string) bool { return rows.inEvery(word) || items.inEvery(word) }
		return mostlyOverlap(rows.words[row], items.words[item], isTemplate)
	}
	r := resemblance{ofTexts: gold.holdsTexts()}
	copies := map[int]string{} // two different values are not both copies of one item
	for row, item := range order {
		if item == noItem || resembles(row, item) {
			continue
		}
		other := items.likeliest(rows.words[row])
		earlier, copied := copies[other]
		if other == noItem || copied && earlier != own.Values[row] || !resembles(row, other) {
			r.unmatched++
			continue
		}
		r.moved, copies[other] = append(r.moved, row), own.Values[row]
	}
	return r
}

// mostlyOverlap reports whether three quarters of the shorter of two sorted lists are in the other.
// A word or two of a longer original are not enough.
func mostlyOverlap(own, original []string, ignored func(string) bool) bool {
	own, original = slices.DeleteFunc(slices.Clone(own), ignored), slices.DeleteFunc(slices.Clone(original), ignored)
	shared := 0
	for _, word := range own {
		if _, found := slices.BinarySearch(original, word); found {
			shared++
		}
	}
	return shared > 0 && shared >= min(3, len(original)) && 4*shared >= 3*min(len(own), len(original))
}

// A wordIndex holds the words of a column.
type wordIndex struct {
	words [][]string     // of each row, sorted and distinct
	rows  map[string]int // how many have the word
	only  map[string]int // the first row of the one value that has the word, or noItem if several do
}

func (c *column) indexWords() *wordIndex {
	if c.words != nil {
		return c.words
	}
	x := &wordIndex{words: make([][]string, len(c.Values)), rows: map[string]int{}, only: map[string]int{}}
	for row, value := range c.Values {
		x.words[row] = wordsOf(value)
		for _, word := range x.words[row] {
			x.rows[word]++
			if first, seen := x.only[word]; !seen {
				x.only[word] = row
			} else if first != noItem && c.Values[first] != value {
				x.only[word] = noItem
			}
		}
	}
	c.words = x
	return x
}

func (x *wordIndex) inEvery(word string) bool { return x.rows[word] == len(x.words) }

// likeliest returns the row that alone has the most of some words, or noItem.
func (x *wordIndex) likeliest(words []string) int {
	best, votes := noItem, map[int]int{}
	for _, word := range words {
		row, seen := x.only[word]
		if !seen || row == noItem {
			continue
		}
		votes[row]++
		if votes[row] > votes[best] {
			best = row
		}
	}
	return best
}

// wordsOf returns the distinct words of a value, sorted. Of a word such as "q017" it keeps the number, 17.
func wordsOf(value string) []string {
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
	for i, word := range words {
		if number := strings.TrimLeftFunc(word, unicode.IsLetter); records.IsDigits(number) {
			words[i] = keyOf(number)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
