package page

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// blockSize is the most text in a block, but for one long entry. It is what the
// script must unpack to show one item.
const blockSize = 1 << 20

// A budget is how many bytes the blocks may take.
type budget struct {
	written int64 // in the page
	packed  int64 // before compression, which is what takes the time
}

var wholeBudget = budget{written: 64e6, packed: 512e6}

// share returns a part of the budget.
func (b budget) share(part, of int) budget {
	if of == 0 {
		return budget{}
	}
	return budget{b.written * int64(part) / int64(of), b.packed * int64(part) / int64(of)}
}

func (b budget) minus(c budget) budget { return budget{b.written - c.written, b.packed - c.packed} }

func (b budget) plus(c budget) budget { return budget{b.written + c.written, b.packed + c.packed} }

// A packer holds the buffers in which blocks are made. They take megabytes, so they are used again.
type packer struct {
	zipper      *gzip.Writer
	zipped      bytes.Buffer
	text, block []byte
}

var packers = sync.Pool{New: func() any {
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return &packer{zipper: zipper}
}}

// pack writes a series as blocks: script elements that hold lines of JSON, gzipped and in base64. It writes as
// many of the first entries as the budget allows, and returns what it spent. An entry is one or more whole lines.
func pack(out io.Writer, series string, entries iter.Seq2[[]byte, error], allowed budget) (spent budget, err error) {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	p.text = p.text[:0]
	first, next := 0, 0
	flush := func() (fits bool, err error) {
		p.encode(series, first, next)
		cost := budget{int64(len(p.block)), int64(len(p.text))}
		if left := allowed.minus(spent).minus(cost); left.written < 0 || left.packed < 0 {
			return false, nil
		}
		_, err = out.Write(p.block)
		spent = spent.plus(cost)
		p.text, first = p.text[:0], next
		return true, err
	}
	for entry, err := range entries {
		if err != nil {
			return spent, err
		}
		// Blocks shrink towards the end of the budget, so that the one that does not fit is small.
		left := allowed.minus(spent)
		if next > first && int64(len(p.text)+len(entry)) > min(blockSize, left.written, left.packed) {
			fits, err := flush()
			if !fits || err != nil {
				return spent, err
			}
		}
		p.text, next = append(p.text, entry...), next+1
	}
	if next > first {
		_, err = flush()
	}
	return spent, err
}

// encode makes the block of the entries from first up to end.
func (p *packer) encode(series string, first, end int) {
	p.zipped.Reset()
	p.zipper.Reset(&p.zipped)
	_, _ = p.zipper.Write(p.text) // to memory
	_ = p.zipper.Close()
	p.block = fmt.Appendf(p.block[:0], `<script type="application/gzip" data-series="%s" data-first="%d" data-end="%d">`, series, first, end)
	p.block = append(base64.StdEncoding.AppendEncode(p.block, p.zipped.Bytes()), "</script>\n"...)
}
