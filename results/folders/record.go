package folders

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/floattext"
	"github.com/claimgrid/claimgrid/results"
)

// storedHits is how much of a ranking stands in items.jsonl.
const storedHits = 10

// Abridged returns the item with as much of its ranking as a record shows.
func Abridged(i results.Item) results.Item {
	ranking := i.Prediction.Ranking
	i.Prediction.Ranking = ranking[:min(len(ranking), storedHits)]
	return i
}

// A Record is an item as it is stored. Encoding is apart from writing so that
// items can be encoded in parallel and written in order.
type Record struct{ *buffers }

// buffers hold a record. Once it is written, they serve another.
type buffers struct {
	item, run []byte

	encoder *json.Encoder // writes to item
	value   results.Item  // what it encodes, which would otherwise be copied to the heap
}

var spareBuffers = sync.Pool{New: func() any {
	b := new(buffers)
	b.encoder = json.NewEncoder(b)
	b.encoder.SetEscapeHTML(false)
	return b
}}

func (b *buffers) Write(line []byte) (int, error) {
	b.item = append(b.item[:0], line...)
	return len(line), nil
}

func (b *buffers) release() { spareBuffers.Put(b) }

// Encode makes the record of an item that holds its whole ranking. The tag ends
// each line of the TREC run.
func Encode(item results.Item, tag string) (Record, error) {
	b := spareBuffers.Get().(*buffers)
	if err := b.encodeItem(Abridged(item)); err != nil {
		return Record{}, err
	}
	b.run = appendRun(b.run[:0], item.ID, item.Prediction.Ranking, tag)
	return Record{b}, nil
}

// The encoder is given one blank hit in place of a plain ranking. No text can pass for that, since its quotes are escaped.
var (
	blankRanking = []answers.Hit{{}}
	blankHit     = []byte(`{"id":"","score":0}`)
	blankField   = slices.Concat([]byte(`"ranking":[`), blankHit)
)

// encodeItem gives the encoder's bytes. The hits would take most of its time, so those that need no escape are written here.
func (b *buffers) encodeItem(item results.Item) error {
	ranking := item.Prediction.Ranking
	plain := len(ranking) > 0 && !slices.ContainsFunc(ranking, func(hit answers.Hit) bool {
		return !floattext.IsPlain(hit.Score) || !isPlainID(hit.ID)
	})
	b.value = item
	if plain {
		b.value.Prediction.Ranking = blankRanking
	}
	err := b.encoder.Encode(&b.value)
	b.value = results.Item{}
	if err != nil || !plain {
		return err
	}
	hits := b.run[:0]
	for _, hit := range ranking {
		hits = append(append(append(hits, `,{"id":"`...), hit.ID...), `","score":`...)
		hits = append(floattext.Append(hits, hit.Score), '}')
	}
	end := bytes.Index(b.item, blankField) + len(blankField)
	if len(item.Steps)+len(item.Checks) > 0 { // a call's schema comes earlier, and may hold anything
		end = bytes.LastIndex(b.item, blankField) + len(blankField)
	}
	b.item, b.run = slices.Replace(b.item, end-len(blankHit), end, hits[1:]...), hits
	return nil
}

// isPlainID reports whether an id stands as it is both in JSON and in a TREC run.
func isPlainID(id string) bool {
	for i := range len(id) {
		if c := id[i]; c-'#' > '~'-'#' || c == '\\' {
			return false
		}
	}
	return true
}

// RunLines returns one query's lines of a TREC run.
func RunLines(query string, ranking []answers.Hit, tag string) []byte {
	return appendRun(nil, query, ranking, tag)
}

func appendRun(run []byte, query string, ranking []answers.Hit, tag string) []byte {
	if len(ranking) == 0 {
		return run
	}
	head := runField(query) + " Q0 "
	between := " " + runField(tag) + "\n" + head
	run = append(slices.Grow(run, len(ranking)*(len(between)+len(ranking[0].ID)+28)), head...)
	for i, hit := range ranking {
		id := hit.ID
		if !isPlainID(id) {
			id = runField(id)
		}
		run = append(append(run, id...), ' ')
		run = append(floattext.AppendWhole(run, uint64(i+1)), ' ')
		// Every digit is kept, so that the file scores exactly as the ranking did.
		run = append(floattext.Append(run, hit.Score), between...)
	}
	return run[:len(run)-len(head)]
}

// runField percent-escapes white space, which separates a TREC run's fields.
func runField(text string) string {
	if !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsSpace(r) {
			out.WriteString(url.PathEscape(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
