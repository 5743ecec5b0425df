package predictions

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// plainLines reads a run's lines as programs write them: fields of visible ASCII, with one
// space or one tab between them. It bypasses the rows of package records, which take most
// of the time of a large run. It refuses nothing: whatever else a line may be is left to those.
type plainLines struct {
	width                         int // fields on a line
	query, document, number, rank int // their places
}

// add adds the hits of some whole lines, of which the first has the given number. It reports false if any line is not plain.
func (p plainLines) add(b *hitBatch, text string, line int) bool {
	delimiter := byte(' ')
	if strings.HasPrefix(text[fieldLength(text):], "\t") {
		delimiter = '\t'
	}
	var room [6]string
	fields := room[:p.width]
	for ; text != ""; line++ {
		for i := range fields {
			n, end := fieldLength(text), delimiter
			if i == len(fields)-1 {
				end = '\n'
			}
			if n == 0 || text[n] != end {
				return false
			}
			fields[i], text = text[:n], text[n+1:]
		}
		query, document := fields[p.query], fields[p.document]
		if fields[0][0] == '#' || len(runColumns(fields)) != p.width || records.IsRounded(query) || records.IsRounded(document) {
			return false
		}
		number, err := records.ParseNumber(fields[p.number])
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return false
		}
		rank, _ := records.ParseNumber(fields[p.rank]) // runColumns has checked it
		b.add(query, document, number, place{rank, line})
	}
	return true
}

// fieldLength returns the number of visible ASCII bytes with which a text starts. The text must have another byte, such as a line end.
func fieldLength(text string) int {
	const ones = 0x0101010101010101
	n := 0
	for ; len(text)-n >= 8; n += 8 {
		// The top bit is set in the first byte that is below '!' or beyond ASCII, and in none before it.
		word := binary.LittleEndian.Uint64([]byte(text[n : n+8]))
		if others := (word - '!'*ones | word) & (0x80 * ones); others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for text[n] >= '!' && text[n] < 0x80 {
		n++
	}
	return n
}
