package index

import (
	"bytes"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
)

// counts are the terms of a batch of documents, as one worker numbers them.
type counts struct {
	worker   int
	newTerms []string    // those that the worker first met in this batch
	terms    []termCount // of each document in turn
	ends     []int       // where each document's terms end
}

type termCount struct{ term, count uint32 }

// A counter is one worker. It remembers the terms of each field, meaning a run
// of text between spaces, so that a field met before costs one look-up.
type counter struct {
	Builder
	worker     int
	vocabulary vocabulary
	memo       memo
	fieldTerms []uint32

	// These are for the current document.
	text  []byte
	terms []uint32
	tally []uint32 // by term
}

// A longer field is unlikely to recur, and is not remembered.
const maxFieldBytes = 64

func newCounter(b Builder, worker int) *counter {
	return &counter{Builder: b, worker: worker, vocabulary: vocabulary{numbers: map[string]uint32{}}, memo: newMemo()}
}

func (c *counter) count(documents []datasets.Document) *counts {
	if c.memo.len() > c.MemoSize {
		c.memo, c.fieldTerms = newMemo(), c.fieldTerms[:0]
	}
	size := 0
	for _, document := range documents {
		size += len(document.Text)
	}
	known := len(c.vocabulary.terms)
	out := &counts{worker: c.worker, terms: make([]termCount, 0, size/8), ends: make([]int, len(documents))}
	for i, document := range documents {
		c.analyse(document.Text)
		out.terms = c.appendCounts(out.terms)
		out.ends[i] = len(out.terms)
	}
	out.newTerms = c.vocabulary.terms[known:]
	return out
}

// analyse leaves a text's terms in c.terms.
func (c *counter) analyse(text string) {
	const padding = "                " // keyBytes spaces, for readKey
	c.text, c.terms = append(append(c.text[:0], text...), padding...), c.terms[:0]
	for rest := c.text; len(rest) > len(padding); {
		key, length := readKey(rest)
		if length == keyBytes {
			length = bytes.IndexByte(rest, ' ')
			c.addLong(rest[:length])
		} else if s := c.memo.find(key); s.key == key {
			c.add(s.terms)
		} else {
			c.memo.insert(key, c.keep(c.addNew(rest[:length])))
		}
		rest = rest[length+1:]
	}
}

func (c *counter) add(s span) {
	if s.length == 1 {
		c.terms = append(c.terms, s.start)
	} else {
		c.terms = append(c.terms, c.fieldTerms[s.start:][:s.length]...)
	}
}

func (c *counter) addLong(field []byte) {
	if s, known := c.memo.long[string(field)]; known {
		c.add(s)
		return
	}
	terms := c.addNew(field)
	if len(field) <= maxFieldBytes {
		c.memo.long[string(field)] = c.keep(terms)
	}
}

// addNew runs the analyser on a field, and returns the terms that it added.
func (c *counter) addNew(field []byte) []uint32 {
	start := len(c.terms)
	c.Analyzer.Each(string(field), func(_, term string) { c.terms = append(c.terms, c.vocabulary.number(term)) })
	return c.terms[start:]
}

// keep stores a field's terms for the memo.
func (c *counter) keep(terms []uint32) span {
	if len(terms) == 1 {
		return span{terms[0], 1}
	}
	start := len(c.fieldTerms)
	c.fieldTerms = append(c.fieldTerms, terms...)
	return span{uint32(start), uint32(len(terms))}
}

// appendCounts appends each distinct term of c.terms, in order, with its count.
func (c *counter) appendCounts(counts []termCount) []termCount {
	c.tally = append(c.tally, make([]uint32, len(c.vocabulary.terms)-len(c.tally))...)
	tally, n := c.tally, len(counts)
	for _, term := range c.terms {
		tally[term]++
	}
	counts = slices.Grow(counts, len(c.terms))[:n+len(c.terms)]
	for _, term := range c.terms {
		count := tally[term]
		counts[n], tally[term] = termCount{term, count}, 0
		if count > 0 {
			n++
		}
	}
	return counts[:n]
}
