package index

import (
	"strings"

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

	fields     map[string]span
	fieldTerms []uint32

	tally []uint32 // by term, for the current document
}

// A span is a part of fieldTerms.
type span struct{ start, end uint32 }

// A longer field is unlikely to recur, and is not remembered.
const maxFieldBytes = 64

func newCounter(b Builder, worker int) *counter {
	return &counter{Builder: b, worker: worker, vocabulary: vocabulary{numbers: map[string]uint32{}}, fields: map[string]span{}}
}

func (c *counter) count(documents []datasets.Document) *counts {
	if len(c.fields) > c.MemoSize {
		clear(c.fields)
		c.fieldTerms = c.fieldTerms[:0]
	}
	size := 0
	for _, document := range documents {
		size += len(document.Text)
	}
	known := len(c.vocabulary.terms)
	out := &counts{worker: c.worker, terms: make([]termCount, 0, size/6), ends: make([]int, len(documents))}
	for i, document := range documents {
		out.terms = c.countText(out.terms, document.Text)
		out.ends[i] = len(out.terms)
	}
	out.newTerms = c.vocabulary.terms[known:]
	return out
}

// countText appends the distinct terms of a text to terms.
func (c *counter) countText(terms []termCount, text string) []termCount {
	first := len(terms)
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && text[end] != ' ' && text[end] != '\n' {
			end++
		}
		for _, term := range c.termsOf(text[start:end]) {
			if c.tally[term] == 0 {
				terms = append(terms, termCount{term: term})
			}
			c.tally[term]++
		}
		start = end + 1
	}
	for i := first; i < len(terms); i++ {
		tally := &c.tally[terms[i].term]
		terms[i].count, *tally = *tally, 0
	}
	return terms
}

// termsOf returns a field's terms, which are valid until the next call.
func (c *counter) termsOf(field string) []uint32 {
	if s, known := c.fields[field]; known {
		return c.fieldTerms[s.start:s.end]
	}
	start := len(c.fieldTerms)
	c.Analyzer.Each(field, func(_, term string) {
		c.fieldTerms = append(c.fieldTerms, c.vocabulary.number(term))
	})
	c.tally = append(c.tally, make([]uint32, len(c.vocabulary.terms)-len(c.tally))...)
	terms := c.fieldTerms[start:]
	if len(field) > maxFieldBytes {
		c.fieldTerms = c.fieldTerms[:start]
	} else {
		c.fields[strings.Clone(field)] = span{uint32(start), uint32(len(c.fieldTerms))}
	}
	return terms
}
