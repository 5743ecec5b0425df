package predictions

import (
	"iter"
	"sync"

	"github.com/claimgrid/claimgrid/datasets/internal/trec"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// A hitBatch is the packed hits of some neighbouring rows.
type hitBatch struct {
	packed      []byte
	stretches   []stretch
	last        place // of the last hit
	hasDocument bool  // other than "0"
}

// A stretch is neighbouring hits of one query.
type stretch struct {
	query string
	start int // in the packed hits
}

var spareBatches = sync.Pool{New: func() any { return new(hitBatch) }}

// newHitBatch returns a copy of a spare batch, since processors that write to neighbouring ones would slow each other.
func newHitBatch() hitBatch { return *spareBatches.Get().(*hitBatch) }

// gatherHits adds the hits of a file's rows to the store. With numberIsRank, a hit's number is both its score and its rank.
func gatherHits(file *records.Reader, fields trec.Fields, numberIsRank bool, store *hitStore) error {
	isQrels := file.Headerless && len(file.Header) == 4 // their lines would pass for MS MARCO's, with 0 for every document
	batcher := hitBatcher(file, fields, numberIsRank)
	batcher.Keep = func(b *hitBatch) {
		isQrels = isQrels && !b.hasDocument
		b.addTo(store)
		b.recycle()
	}
	batcher.Run(file)
	if isQrels && file.Err() == nil {
		return fault.Inputf("%s has lines of query, 0, document and relevance, so it holds qrels and not a run", file.Name)
	}
	return file.Err()
}

// hitBatcher returns the ways to read a batch of the file.
func hitBatcher(file *records.Reader, fields trec.Fields, numberIsRank bool) records.Batcher[*hitBatch] {
	rank := rankField()
	batcher := records.Batcher[*hitBatch]{Read: func(rows iter.Seq[*records.Row]) *hitBatch {
		b, triples, ranks := newHitBatch(), fields.NewReader(file), rank.Finder()
		for row := range rows {
			for _, t := range triples.Read(row) {
				at := place{t.Number, row.Line}
				if !numberIsRank {
					at.rank, _ = records.ParseNumber(ranks.Text(row)) // without ranks, all tie at 0
				}
				b.add(t.Query, t.Document, t.Number, at)
			}
		}
		return &b
	}}
	if first := file.Peek(); file.Headerless && first != nil && fields.Number.In(first.Folded) {
		plain := plainLines{
			width: len(file.Header), query: first.Index(fields.Query), document: first.Index(fields.Document),
			number: first.Index(fields.Number), rank: first.Index(rank),
		}
		batcher.Plain = func(text string, line int) (*hitBatch, bool) {
			b := newHitBatch()
			if !plain.add(&b, text, line) {
				b.recycle()
				return nil, false
			}
			return &b, true
		}
	}
	return batcher
}

func (b *hitBatch) add(query, document string, score float64, at place) {
	continues := len(b.stretches) > 0 && b.stretches[len(b.stretches)-1].query == query
	if !continues {
		b.stretches = append(b.stretches, stretch{query, len(b.packed)})
	}
	b.packed, b.last = pack(b.packed, document, score, at, continues && at == b.last.next()), at
	b.hasDocument = b.hasDocument || document != "0"
}

func (b *hitBatch) addTo(store *hitStore) {
	for i, s := range b.stretches {
		end := len(b.packed)
		if i+1 < len(b.stretches) {
			end = b.stretches[i+1].start
		}
		store.add(s.query, b.packed[s.start:end])
	}
}

// recycle gives the batch's memory to a later one.
func (b *hitBatch) recycle() {
	clear(b.stretches)
	*b = hitBatch{packed: b.packed[:0], stretches: b.stretches[:0]}
	spareBatches.Put(b)
}
