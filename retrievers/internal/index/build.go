package index

import (
	"bytes"
	"context"
	"io"
	"iter"
	"runtime"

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
	BlockTokens int
	MemoSize    int // the fields that a worker remembers before it starts afresh
}

// A batch is some consecutive documents on their way to the index.
type batch struct {
	documents []datasets.Document
	analysed  chan *analysed // delivers one value
}

// Build returns an index that is held in memory.
func (b Builder) Build(ctx context.Context, documents iter.Seq2[datasets.Document, error]) (*Index, error) {
	var content bytes.Buffer
	if err := b.Write(ctx, documents, &content); err != nil {
		return nil, err
	}
	return inMemory(content.Bytes())
}

// Write streams documents into the file of an index. One goroutine reads them, several analyse them, and one
// inverts them into blocks in the corpus's order. Memory holds a few batches of text, and two bytes for each token.
func (b Builder) Write(ctx context.Context, documents iter.Seq2[datasets.Document, error], w io.Writer) error {
	b = b.withDefaults()
	inverter, err := b.invert(ctx, documents)
	if err != nil {
		return err
	}
	if err := inverter.writePostings(ctx, w, b.Workers, b.BatchBytes); err != nil {
		return err
	}
	return inverter.head.write(w)
}

func (b Builder) invert(ctx context.Context, documents iter.Seq2[datasets.Document, error]) (*inverter, error) {
	group, ctx := errgroup.WithContext(ctx)
	toAnalyse, toInvert := make(chan batch, 4*b.Workers), make(chan batch, 4*b.Workers)
	group.Go(func() error {
		defer close(toAnalyse)
		defer close(toInvert)
		return b.read(ctx, documents, func(documents []datasets.Document) {
			next := batch{documents, make(chan *analysed, 1)}
			toAnalyse <- next
			toInvert <- next
		})
	})
	for number := range b.Workers {
		group.Go(func() error {
			worker := newWorker(b, number)
			for batch := range toAnalyse {
				batch.analysed <- worker.analyse(batch.documents)
			}
			return nil
		})
	}
	inverter := newInverter(b)
	for batch := range toInvert {
		inverter.add(batch.documents, <-batch.analysed)
	}
	inverter.seal()
	return inverter, group.Wait()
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
		b.BatchBytes = 256 << 10
	}
	if b.BlockTokens == 0 {
		b.BlockTokens = 1 << 20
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
