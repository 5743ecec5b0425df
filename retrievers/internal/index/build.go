package index

import (
	"context"
	"iter"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
)

// A Builder indexes corpora. The index is the same at any number of Workers.
type Builder struct {
	Analyzer *analyzer.Analyzer

	// These are for tests. Zero means the usual value.
	Workers     int
	SegmentSize int
	BatchBytes  int
	MemoSize    int // the fields that a worker remembers before it starts afresh
}

// A batch is some consecutive documents on their way to the index.
type batch struct {
	documents []datasets.Document
	counted   chan *counts // delivers one value
}

// Build streams documents into an index. One goroutine reads them, several
// count their terms, and one inverts the counts in the corpus's order. Beside
// the index, memory holds a few batches of text and one segment's counts.
func (b Builder) Build(ctx context.Context, documents iter.Seq2[datasets.Document, error]) (*Index, error) {
	b = b.withDefaults()
	group, ctx := errgroup.WithContext(ctx)
	toCount, toInvert := make(chan batch, 8*b.Workers), make(chan batch, 8*b.Workers)
	group.Go(func() error {
		defer close(toCount)
		defer close(toInvert)
		return b.read(ctx, documents, func(documents []datasets.Document) {
			next := batch{documents, make(chan *counts, 1)}
			toCount <- next
			toInvert <- next
		})
	})
	for worker := range b.Workers {
		group.Go(func() error {
			counter := newCounter(b, worker)
			for batch := range toCount {
				batch.counted <- counter.count(batch.documents)
			}
			return nil
		})
	}
	inverter := newInverter(b.Workers, b.SegmentSize)
	for batch := range toInvert {
		inverter.add(batch.documents, <-batch.counted)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return inverter.finish(), nil
}

func (b Builder) withDefaults() Builder {
	if b.Workers == 0 {
		// Beyond a few workers, reading or inverting sets the pace.
		b.Workers = min(runtime.GOMAXPROCS(0), 6)
	}
	if b.SegmentSize == 0 {
		b.SegmentSize = SegmentSize
	}
	if b.BatchBytes == 0 {
		b.BatchBytes = 128 << 10
	}
	if b.MemoSize == 0 {
		b.MemoSize = 1 << 20
	}
	return b
}

func (b Builder) read(ctx context.Context, documents iter.Seq2[datasets.Document, error], send func([]datasets.Document)) error {
	var pending []datasets.Document
	size := 0
	for document, err := range documents {
		if err != nil {
			return err
		}
		pending = append(pending, document)
		size += len(document.ID) + len(document.Text) + 1
		if size >= b.BatchBytes {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			send(pending)
			pending, size = make([]datasets.Document, 0, len(pending)), 0
		}
	}
	send(pending)
	return nil
}

// A vocabulary numbers terms in the order in which it first meets them.
type vocabulary struct {
	numbers map[string]uint32
	terms   []string
}

func (v *vocabulary) number(term string) uint32 {
	number, known := v.numbers[term]
	if !known {
		number, term = uint32(len(v.terms)), strings.Clone(term)
		v.numbers[term], v.terms = number, append(v.terms, term)
	}
	return number
}
