package records

import (
	"bytes"
	"iter"
	"runtime"
	"strings"
	"sync"
)

// The size of a batch: the bytes of TREC's lines, or else the number of rows.
const (
	batchBytes = 256 << 10
	batchRows  = 4096
)

// A Batcher says what to make of a file that is read a few thousand rows at a time.
type Batcher[T any] struct {
	// Read must take all the rows of a batch. Each of TREC's lines is a row
	// whatever comes before it, so for such a file it is called for several batches at once.
	Read func(rows iter.Seq[*Row]) T

	// Plain, if set, is offered a batch of TREC's lines before Read is: their text, in which each has its end,
	// and the number of the first. It may accept them if each is a row without fault, and must then give what Read would.
	Plain func(text string, line int) (result T, accepted bool)

	// Keep takes the results one at a time and in the file's order, until the file's first error.
	Keep func(T)
}

// Run reads the rest of a file.
func (batcher Batcher[T]) Run(r *Reader) {
	for more := r.Peek() != nil; more; {
		size := batchRows
		if r.lines != nil {
			size = 1 // the row that has been read already
		}
		result := batcher.Read(func(yield func(*Row) bool) {
			for row := range r.Rows() {
				size--
				if !yield(row) || size == 0 {
					return
				}
			}
		})
		if r.err != nil {
			return
		}
		batcher.Keep(result)
		if r.lines != nil {
			batcher.runOnBlocks(r)
			return
		}
		more = size == 0 && r.Peek() != nil
	}
}

// A block is some of TREC's lines.
type block struct {
	text        string // each line has its end
	above, last int    // the lines before it, and its last one
	err         error  // in place of the text
}

// nextBlock takes some whole lines from the table. At the end, the block's error is io.EOF.
func (t *table) nextBlock() block {
	b := block{above: t.line}
	ahead, _ := t.in.Peek(batchBytes) // an error comes again when the lines before it have been taken
	if end := bytes.LastIndexByte(ahead, '\n') + 1; end > 0 {
		b.text = string(ahead[:end])
		t.line += strings.Count(b.text, "\n")
		_, _ = t.in.Discard(end) // they are buffered
	} else { // a very long line, the last one, or none
		b.text, b.err = t.readLine()
		b.text += "\n"
	}
	b.last = t.line
	return b
}

// A readBlock is what came of a block.
type readBlock[T any] struct {
	result     T
	err        error
	blankUntil int // the line before the first row, or else the last one
	lastRow    int // its line, or 0
}

func (batcher Batcher[T]) runOnBlocks(r *Reader) {
	lastRow := r.lines.line
	pending, stop := make(chan chan readBlock[T], 2*min(runtime.GOMAXPROCS(0), 8)), make(chan struct{})
	var working sync.WaitGroup
	defer working.Wait()
	defer close(stop)
	working.Go(func() {
		defer close(pending)
		for more := true; more; {
			b, done := r.lines.nextBlock(), make(chan readBlock[T], 1)
			select {
			case pending <- done:
				working.Go(func() { done <- batcher.readAlone(r, b) })
				more = b.err == nil
			case <-stop:
				return
			}
		}
	})
	for done := range pending {
		b := <-done
		if b.blankUntil-lastRow > MaxBlanks {
			r.failBlanks(lastRow + MaxBlanks + 2)
		}
		r.readFailed(b.err)
		if r.err != nil {
			return
		}
		lastRow = max(lastRow, b.lastRow)
		batcher.Keep(b.result)
	}
}

// readAlone reads one of a file's blocks with a Reader of its own.
func (batcher Batcher[T]) readAlone(file *Reader, b block) readBlock[T] {
	if b.err == nil && batcher.Plain != nil {
		if result, accepted := batcher.Plain(b.text, b.above+1); accepted {
			return readBlock[T]{result: result, blankUntil: b.above, lastRow: b.last}
		}
	}
	r := &Reader{Name: file.Name, Unit: file.Unit, Header: file.Header, Headerless: true, layout: file.layout}
	t := newTable(r, file.lines.start)
	r.row.reader, r.next, t.line = r, t.next, b.above
	if !t.failed(b.above+1, b.err) {
		t.held = b.text
	}
	found := readBlock[T]{blankUntil: b.last}
	found.result = batcher.Read(func(yield func(*Row) bool) {
		for row := range r.Rows() {
			found.blankUntil, found.lastRow = min(found.blankUntil, row.Line-1), row.Line
			if !yield(row) {
				return
			}
		}
	})
	found.err = r.err
	return found
}
