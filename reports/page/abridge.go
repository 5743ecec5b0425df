package page

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// What a list shows of a text, in characters, and of a ranking.
const (
	listedRunes = 200
	listedHits  = 3
)

// abridge yields a line of JSON for each of a cell's records.
func abridge(dir, cellID string, shorten func(record []byte) (any, error)) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var entry bytes.Buffer
		encoder, n := json.NewEncoder(&entry), 0
		encoder.SetEscapeHTML(false)
		for line, err := range lines(dir, cellID) {
			if err != nil {
				yield(nil, err)
				return
			}
			n++
			entry.Reset()
			short, err := shorten(line)
			if err == nil {
				err = encoder.Encode(short)
			}
			if err != nil {
				yield(nil, fault.Inputf("%s: cell %s: record %d of items.jsonl: %w", dir, cellID, n, err))
				return
			}
			if !yield(entry.Bytes(), nil) {
				return
			}
		}
	}
}

// An input is what the cells of a batch share of an item.
type input struct {
	ID    string `json:"id"`
	Input string `json:"input"`
	Gold  string `json:"gold,omitempty"`
	Label string `json:"goldLabel,omitempty"`
}

func inputOf(record []byte) (any, error) {
	var item struct {
		ID, Input string
		Gold      answers.Gold
	}
	err := json.Unmarshal(record, &item)
	maps.DeleteFunc(item.Gold.Relevance, func(_ string, grade int) bool { return grade <= 0 })
	gold := item.Gold.Text
	if gold == "" && item.Gold.Label == "" {
		gold = strings.Join(slices.Sorted(maps.Keys(item.Gold.Relevance)), ", ")
	}
	return input{item.ID, start(item.Input), start(gold), item.Gold.Label}, err
}

// A row is how one cell did on an item.
type row struct {
	ID      string             `json:"id"`
	Answer  string             `json:"answer,omitempty"`
	Label   string             `json:"label,omitempty"`
	Failure string             `json:"failure,omitempty"`
	Right   *bool              `json:"right,omitempty"` // whether the label is the gold one, if there is one
	Scores  map[string]float64 `json:"scores,omitempty"`
}

// rowsOf is rowOf, with each score under the name that the cell has for it.
func rowsOf(cell results.Cell) func(record []byte) (any, error) {
	return func(record []byte) (any, error) {
		r, err := rowOf(record)
		stored := r.Scores
		r.Scores = map[string]float64{}
		for metric := range cell.Metrics {
			if score, found := metrics.StoredScore(stored, metric); found {
				r.Scores[metric] = score
			}
		}
		return r, err
	}
}

func rowOf(record []byte) (row, error) {
	var item struct {
		ID, Status string
		Prediction struct {
			Text, Label string
			Ranking     [listedHits]struct{ ID string }
		}
		Gold   struct{ Label string }
		Scores map[string]float64
	}
	if err := json.Unmarshal(withoutTrace(record), &item); err != nil {
		return row{}, err
	}
	r := row{ID: item.ID, Label: item.Prediction.Label, Scores: item.Scores}
	var hits []string
	for _, hit := range item.Prediction.Ranking {
		if hit.ID != "" && r.Label == "" {
			hits = append(hits, hit.ID)
		}
	}
	r.Answer = start(cmp.Or(item.Prediction.Text, strings.Join(hits, ", ")))
	if item.Status != "ok" {
		r.Failure = item.Status
	}
	if item.Gold.Label != "" {
		r.Right = new(item.Gold.Label == r.Label)
	}
	for metric, score := range r.Scores {
		r.Scores[metric] = math.Round(score*1e6) / 1e6 // further digits would be most of a row
	}
	return r, nil
}

// withoutTrace cuts a record's input and prompts, which are most of it, if it is
// laid out as a run writes it. No text can pass for a key, since within a JSON
// string a quote is escaped.
func withoutTrace(record []byte) []byte {
	from, to := bytes.Index(record, []byte(`,"input":"`)), bytes.LastIndex(record, []byte(`,"prediction":{`))
	if from < 0 || to < from || !bytes.HasPrefix(record, []byte(`{"id":`)) || !bytes.Contains(record[to:], []byte(`,"status":"`)) {
		return record
	}
	return slices.Concat(record[:from], record[to:])
}

// start returns the start of a text as one line. It ends between words if it
// can, since a cut could part a letter from its vowel sign.
func start(text string) string {
	n := 0
	for i := range text {
		if n++; n > listedRunes {
			if space := strings.LastIndexAny(text[:i], " \n"); space > i/2 {
				i = space
			}
			text = text[:i] + " …"
			break
		}
	}
	return strings.Join(strings.Fields(text), " ")
}
