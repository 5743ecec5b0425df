package index

import (
	"math"

	"github.com/claimgrid/claimgrid/datasets"
)

// A block is the tokens of some consecutive documents, sorted by term.
type block struct {
	first     uint32   // its first document
	terms     []uint32 // those that occur in it, in ascending order
	starts    []uint32 // where each one's tokens start, and where the last's end
	documents []uint16 // of each token, counted from first
}

// An inverter turns the tokens of documents into blocks.
type inverter struct {
	head        head
	blockTokens int
	renumber    [][]uint32 // for each worker, the index's numbers of its terms
	lengths     []uint32   // of all documents
	blocks      []block

	// These are for the block being filled.
	first  int
	tokens []uint32 // the terms of each document in turn
	counts []uint32 // of those, by term
}

func newInverter(b Builder) *inverter {
	return &inverter{head: head{SegmentSize: b.SegmentSize}, blockTokens: b.BlockTokens, renumber: make([][]uint32, b.Workers)}
}

// add takes the next batch. A term that is new to the corpus is also new to
// the batch's worker, so its number does not depend on who analysed what.
func (v *inverter) add(documents []datasets.Document, batch *analysed) {
	h, renumber := &v.head, v.renumber[batch.worker]
	for _, term := range batch.newTerms {
		renumber = append(renumber, h.terms.number(term))
	}
	v.renumber[batch.worker] = renumber
	v.counts = append(v.counts, make([]uint32, h.terms.len()-len(v.counts))...)

	start := 0
	for i, end := range batch.ends {
		v.addDocument(batch.tokens[start:end], renumber)
		h.ids.add(documents[i].ID)
		start = end
	}
}

func (v *inverter) addDocument(tokens, renumber []uint32) {
	if len(v.lengths)-v.first > math.MaxUint16 || len(v.tokens) >= v.blockTokens {
		v.seal()
	}
	v.lengths = append(withRoom(v.lengths, 1), uint32(len(tokens)))
	v.head.Tokens += uint64(len(tokens))
	if len(tokens) == 0 {
		v.head.Empty++
	}
	start := len(v.tokens)
	v.tokens = withRoom(v.tokens, len(tokens))[:start+len(tokens)]
	added, counts := v.tokens[start:], v.counts
	for i, token := range tokens {
		term := renumber[token]
		added[i] = term
		counts[term]++
	}
}

// seal closes the block being filled, by a counting sort.
func (v *inverter) seal() {
	h := &v.head
	h.Occurrences = append(h.Occurrences, make([]uint64, len(v.counts)-len(h.Occurrences))...)
	present := 0
	for _, count := range v.counts {
		present += int(min(count, 1))
	}
	b := block{first: uint32(v.first), terms: make([]uint32, 0, present), starts: make([]uint32, 1, present+1)}
	next, total := v.counts, uint32(0)
	for term, count := range v.counts {
		if count > 0 {
			h.Occurrences[term] += uint64(count)
			next[term], total = total, total+count
			b.terms, b.starts = append(b.terms, uint32(term)), append(b.starts, total)
		}
	}
	tokens, documents := v.tokens, make([]uint16, total)
	for document, length := range v.lengths[v.first:] {
		for _, term := range tokens[:length] {
			documents[next[term]] = uint16(document)
			next[term]++
		}
		tokens = tokens[length:]
	}
	b.documents = documents
	v.blocks = append(v.blocks, b)
	v.first, v.tokens = len(v.lengths), v.tokens[:0]
	clear(v.counts)
}
