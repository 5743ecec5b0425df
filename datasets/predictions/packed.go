package predictions

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/claimgrid/claimgrid/answers"
)

// A listing is one query's hits in the order of their file.
type listing struct {
	hits  []answers.Hit
	ranks []float64
	lines []int
}

// A place is the rank that a file gives a hit, and the hit's line.
type place struct {
	rank float64
	line int
}

// next returns the place that most often follows.
func (p place) next() place { return place{p.rank + 1, p.line + 1} }

// pack appends a hit in the form in which a run is held: the length of its id with a flag, its score and its id.
// Then comes its place, unless the flag says that it is the next after that of the hit before.
func pack(packed []byte, id string, score float64, at place, isNext bool) []byte {
	head := uint64(len(id)) << 1
	if isNext {
		head |= 1
	}
	packed = binary.AppendUvarint(packed, head)
	packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(score))
	packed = append(packed, id...)
	if isNext {
		return packed
	}
	packed = binary.AppendUvarint(packed, bits.ReverseBytes64(math.Float64bits(at.rank))) // a whole number ends in zero bytes
	return binary.AppendUvarint(packed, uint64(at.line))
}

// unpack refills the listing.
func (l *listing) unpack(packed []byte) {
	hits, ranks, lines := l.hits[:0], l.ranks[:0], l.lines[:0]
	text := string(packed) // the ids share one string
	var at place
	for i := 0; i < len(packed); {
		head, size := binary.Uvarint(packed[i:])
		score := math.Float64frombits(binary.LittleEndian.Uint64(packed[i+size:]))
		id := text[i+size+8:][:head>>1]
		i += size + 8 + len(id)
		at = at.next()
		if head&1 == 0 {
			rank, rankSize := binary.Uvarint(packed[i:])
			line, lineSize := binary.Uvarint(packed[i+rankSize:])
			at = place{math.Float64frombits(bits.ReverseBytes64(rank)), int(line)}
			i += rankSize + lineSize
		}
		hits, ranks, lines = append(hits, answers.Hit{ID: id, Score: score}), append(ranks, at.rank), append(lines, at.line)
	}
	l.hits, l.ranks, l.lines = hits, ranks, lines
}
