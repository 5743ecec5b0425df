package page

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/documents"
)

// What a list shows of a text, in characters, and of a ranking.
const (
	listedRunes = 200
	ListedHits  = 3
)

// encoded yields each value as a line of JSON.
func encoded[T any](values iter.Seq2[T, error]) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var entry bytes.Buffer
		encoder := json.NewEncoder(&entry)
		encoder.SetEscapeHTML(false)
		for value, err := range values {
			entry.Reset()
			if err == nil {
				err = encoder.Encode(value)
			}
			if !yield(entry.Bytes(), err) || err != nil {
				return
			}
		}
	}
}

// listed yields values that are at hand.
func listed[T any](values []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, value := range values {
			if !yield(value, nil) {
				return
			}
		}
	}
}

// inputs yields those of a cell's records. A summary that came without the records has none.
func inputs(dir, cellID string) iter.Seq2[input, error] {
	return func(yield func(input, error) bool) {
		for fields, err := range results.Items[inputFields](dir, cellID) {
			if errors.Is(err, fs.ErrNotExist) || !yield(inputOf(fields), err) {
				return
			}
		}
	}
}

// inputFields are the fields of a record that make an input.
type inputFields struct {
	ID          string              `json:"id"`
	Input       string              `json:"input"`
	Gold        answers.Gold        `json:"gold"`
	SliceValues map[string][]string `json:"slice_values"`
}

// An input is what a list shows of an item, whichever cell answered it.
type input struct {
	ID            string              `json:"id"`
	Input         string              `json:"input"`
	Gold          string              `json:"gold,omitempty"`
	Label         string              `json:"goldLabel,omitempty"`
	Relevant      []string            `json:"relevant,omitempty"` // the first documents that are
	RelevantCount int                 `json:"relevantCount,omitempty"`
	SliceValues   map[string][]string `json:"sliceValues,omitempty"`
}

func inputOf(item inputFields) input {
	relevant := documents.Relevant(item.Gold)
	return input{
		item.ID, excerpt(item.Input), excerpt(item.Gold.Text), item.Gold.Label,
		relevant[:min(len(relevant), ListedHits)], len(relevant), item.SliceValues,
	}
}

// excerpt returns the start of a text as one line.
func excerpt(text string) string {
	text, cut := documents.Start(text, listedRunes)
	if cut {
		text += " …"
	}
	isOtherSpace := func(r rune) bool { return (r < ' ' || r > '~') && unicode.IsSpace(r) }
	if !strings.Contains(text, "  ") && !strings.ContainsFunc(text, isOtherSpace) { // most texts, which need no copy
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.Fields(text), " ")
}
