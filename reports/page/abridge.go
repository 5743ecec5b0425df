package page

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// What a list shows of a text, in characters, and of a ranking.
const (
	listedRunes = 200
	listedHits  = 3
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
	ID    string       `json:"id"`
	Input string       `json:"input"`
	Gold  answers.Gold `json:"gold"`
}

// An input is what a list shows of an item, whichever cell answered it.
type input struct {
	ID    string `json:"id"`
	Input string `json:"input"`
	Gold  string `json:"gold,omitempty"`
	Label string `json:"goldLabel,omitempty"`
}

func inputOf(item inputFields) input {
	gold := item.Gold.Text
	if gold == "" && item.Gold.Label == "" {
		maps.DeleteFunc(item.Gold.Relevance, func(_ string, grade int) bool { return grade <= 0 })
		gold = strings.Join(slices.Sorted(maps.Keys(item.Gold.Relevance)), ", ")
	}
	return input{item.ID, excerpt(item.Input), excerpt(gold), item.Gold.Label}
}

// A row is what a list shows of how one cell did on an item.
type row struct {
	ID      string             `json:"id"`
	Answer  string             `json:"answer,omitempty"`
	Label   string             `json:"label,omitempty"`
	Failure string             `json:"failure,omitempty"`
	Right   *bool              `json:"right,omitempty"` // whether the label is the gold one, if there is one
	Scores  map[string]float64 `json:"scores,omitempty"`
}

// rowOf gives each score the name that the cell has for its metric.
func rowOf(cell *results.Cell, item folders.Answer) row {
	r := row{ID: item.ID, Label: item.Prediction.Label, Scores: map[string]float64{}}
	var hits []string
	for _, hit := range item.Prediction.Ranking[:min(listedHits, len(item.Prediction.Ranking))] {
		if hit.ID != "" && r.Label == "" {
			hits = append(hits, hit.ID)
		}
	}
	r.Answer = excerpt(cmp.Or(item.Prediction.Text, strings.Join(hits, ", ")))
	if item.Failed() {
		r.Failure = item.Status
	}
	if item.Gold.Label != "" {
		r.Right = new(item.Gold.Label == r.Label)
	}
	for metric := range cell.Metrics {
		if score, found := metrics.StoredScore(item.Scores, metric); found {
			r.Scores[metric] = math.Round(score*1e6) / 1e6 // further digits would be most of a row
		}
	}
	return r
}

// excerpt returns the start of a text as one line. It ends between words if it
// can, since a cut could part a letter from its vowel sign.
func excerpt(text string) string {
	runes := 0
	for end := range text {
		runes++
		if runes <= listedRunes {
			continue
		}
		space := strings.LastIndexAny(text[:end], " \n")
		if space > end/2 {
			end = space
		}
		text = text[:end] + " …"
		break
	}
	isOtherSpace := func(r rune) bool { return (r < ' ' || r > '~') && unicode.IsSpace(r) }
	if !strings.Contains(text, "  ") && !strings.ContainsFunc(text, isOtherSpace) { // most texts, which need no copy
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.Fields(text), " ")
}
