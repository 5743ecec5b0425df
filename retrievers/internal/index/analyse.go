package index

import (
	"bytes"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
)

// analysed is the terms of a batch of documents, as one worker numbers them.
type analysed struct {
	worker   int
	newTerms []string // those that the worker first met in this batch
	tokens   []uint32 // the terms of each document in turn
	ends     []int    // where each document's tokens end
}

// A worker analyses documents. It remembers the terms of each field, so that a field met before costs one look-up.
type worker struct {
	Builder
	number     int
	vocabulary lexicon
	memo       memo
	addTerms   func(text string) // to terms

	// These are for the current document.
	text         []byte
	fields       [fieldsAtOnce]field
	entryNumbers [fieldsAtOnce]uint32
	terms        []uint32
}

const fieldsAtOnce = 128

func newWorker(b Builder, number int) *worker {
	w := &worker{Builder: b, number: number, memo: newMemo()}
	w.addTerms = b.Analyzer.Bind(func(_, term string) { w.terms = append(w.terms, w.vocabulary.number(term)) })
	return w
}

func (w *worker) analyse(documents []datasets.Document) *analysed {
	if w.memo.len() > w.MemoSize {
		w.memo = newMemo()
	}
	size := 0
	for _, document := range documents {
		size += len(document.Text)
	}
	known := w.vocabulary.len()
	out := &analysed{worker: w.number, tokens: make([]uint32, 0, size/6), ends: make([]int, len(documents))}
	for i, document := range documents {
		out.tokens = w.appendTokens(out.tokens, document.Text)
		out.ends[i] = len(out.tokens)
	}
	for term := known; term < w.vocabulary.len(); term++ {
		out.newTerms = append(out.newTerms, w.vocabulary.at(uint32(term)))
	}
	return out
}

// A field is a run of text between spaces, on its way through the memo.
type field struct {
	key   shortKey
	start int
	guess entry // the one in the key's first slot
}

// appendTokens appends the terms of a text, some fields at a time. Each loop does one thing, and
// the two that look into the memo do not use what they find, so that they wait for many fields at once.
func (w *worker) appendTokens(tokens []uint32, text string) []uint32 {
	const padding = "                " // keyBytes spaces, for readKey
	w.text = append(append(w.text[:0], text...), padding...)
	for at := 0; at < len(text); {
		var fields []field
		fields, at = w.split(at, len(text))
		numbers, slots, entries := w.entryNumbers[:len(fields)], w.memo.slots, w.memo.entries
		for i := range fields {
			numbers[i] = slots[w.memo.home(fields[i].key)]
		}
		for i, number := range numbers {
			fields[i].guess = entries[number]
		}
		for i := range fields {
			f := &fields[i]
			if n := len(tokens); f.guess.key == f.key && n+entryTerms <= cap(tokens) {
				*(*[entryTerms]uint32)(tokens[n : n+entryTerms]) = f.guess.terms
				tokens = tokens[:n+int(f.guess.length)]
			} else {
				tokens = append(tokens, w.termsOf(f)...)
			}
		}
	}
	return tokens
}

// split returns the next fields of w.text that start from at and before end, and where it stopped.
func (w *worker) split(at, end int) ([]field, int) {
	n, text := 0, w.text
	for ; n < len(w.fields) && at < end; n++ {
		key, length := readKey(text[at:])
		if length == keyBytes {
			length = bytes.IndexByte(text[at:], ' ')
		}
		w.fields[n].key, w.fields[n].start = key, at
		at += length + 1
	}
	return w.fields[:n], at
}

// A longer field is unlikely to recur, and is not remembered.
const maxFieldBytes = 64

// termsOf returns a field's terms, which are valid until the next call.
func (w *worker) termsOf(f *field) []uint32 {
	if e := w.memo.find(f.key); e != nil {
		return e.terms[:e.length]
	}
	field, _, _ := bytes.Cut(w.text[f.start:], []byte(" "))
	if terms, known := w.memo.others[string(field)]; known {
		return terms
	}
	text := string(field)
	w.terms = w.terms[:0]
	w.addTerms(text)
	switch {
	case len(field) < keyBytes && len(w.terms) <= entryTerms:
		w.memo.insert(f.key, w.terms)
	case len(field) <= maxFieldBytes:
		w.memo.others[text] = slices.Clone(w.terms)
	}
	return w.terms
}
