package folders

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// An Answer is what came of an item, without the record of how.
type Answer struct {
	ID         string             `json:"id"`
	Prediction answers.Prediction `json:"prediction"`
	Gold       answers.Gold       `json:"gold"`
	Status     string             `json:"status"`
	Error      string             `json:"error"`
	Scores     map[string]float64 `json:"scores"` // not to be changed, since answers with equal scores may share it
}

// Failed reports whether the answer failed, in whole or in part. Its prediction has the usable parts.
func (o *Answer) Failed() bool { return o.Status != results.StatusOK }

// ByID returns the answers in order of id. Those with the same id keep their order.
func ByID(all []Answer) []*Answer {
	type entry struct {
		id    string
		place int
	}
	entries := make([]entry, len(all))
	for i := range all {
		entries[i] = entry{all[i].ID, i}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(strings.Compare(a.id, b.id), a.place-b.place) })
	sorted := make([]*Answer, len(all))
	for i, e := range entries {
		sorted[i] = &all[e.place]
	}
	return sorted
}

// A Reading says how much of a cell's records is wanted. The less that is, the quicker they are read.
type Reading struct {
	Hits  int // of each ranking; with 0 there are no predictions at all
	Items int // how many the cell is said to have, if that is known

	// Field, if set, keeps only the items that have this value of it, or that have none if Value is empty.
	Field, Value string
}

// AllHits is the Hits of a reading that wants whole rankings.
const AllHits = math.MaxInt

// ReadAnswers reads a cell's items in the dataset's order. Predictions take
// longer, so they are read only on request, and then with their whole rankings.
func ReadAnswers(dir, cellID string, predictions bool) ([]Answer, error) {
	if predictions {
		return Reading{Hits: AllHits}.Answers(dir, cellID)
	}
	return Reading{}.Answers(dir, cellID)
}

// Answers reads a cell's items in the dataset's order.
func (r Reading) Answers(dir, cellID string) ([]Answer, error) {
	folder, err := results.Open(dir)
	if err != nil {
		return nil, err
	}
	if r.Hits == 0 {
		return readAnswers(r, dir, folder, cellID, func(struct{}) (none answers.Prediction, _ error) { return none, nil })
	}
	type prediction struct {
		answers.Prediction
		Ranking jsontext.Value `json:"ranking"`
	}
	return readAnswers(r, dir, folder, cellID, func(p prediction) (_ answers.Prediction, err error) {
		p.Prediction.Ranking, err = firstHits(p.Ranking, r.Hits)
		return p.Prediction, err
	})
}

// An answerRecord is a record whose slow parts are yet to be decoded. P is what is read of its prediction.
type answerRecord[P any] struct {
	ID          string         `json:"id"`
	Prediction  P              `json:"prediction"`
	Gold        answers.Gold   `json:"gold"`
	Status      string         `json:"status"`
	Error       string         `json:"error"`
	Scores      jsontext.Value `json:"scores"`
	SliceValues jsontext.Value `json:"slice_values"`
}

func readAnswers[P any](r Reading, dir string, folder fs.FS, cellID string, decode func(P) (answers.Prediction, error)) ([]Answer, error) {
	var all []Answer
	if r.Field == "" {
		all = make([]Answer, 0, max(0, min(r.Items, 1<<18))) // the count comes from a file, so it is bounded
	}
	scores, sliceValues := decoded[map[string]float64]{}, decoded[map[string][]string]{}
	outside, line := map[string]bool{}, 0
	for record, err := range results.ItemsFS[answerRecord[P]](dir, folder, cellID) {
		if err != nil {
			return nil, err
		}
		line++
		damaged := func(part string, err error) error {
			return fault.Inputf("%s: %s: line %d: %s: %w", dir, path.Join(cellsFolder, cellID, itemsFile), line, part, err)
		}
		if r.Field != "" {
			values, err := sliceValues.of(record.SliceValues)
			if err != nil {
				return nil, damaged("slice_values", err)
			}
			if !r.keeps(values[r.Field]) {
				outside[runField(record.ID)] = true
				continue
			}
		}
		answer := Answer{ID: record.ID, Gold: record.Gold, Status: record.Status, Error: record.Error}
		if answer.Prediction, err = decode(record.Prediction); err != nil {
			return nil, damaged("ranking", err)
		}
		if answer.Scores, err = scores.of(record.Scores); err != nil {
			return nil, damaged("scores", err)
		}
		all = append(all, answer)
	}
	if r.Hits > storedHits && slices.ContainsFunc(all, func(a Answer) bool { return len(a.Prediction.Ranking) == storedHits }) {
		if err := extendRankings(folder, cellID, all, outside, r.Hits); err != nil {
			return nil, fault.Inputf("%s: %w", dir, err)
		}
	}
	return all, nil
}

func (r Reading) keeps(values []string) bool {
	if r.Value == "" {
		return len(values) == 0
	}
	return slices.Contains(values, r.Value)
}

// decoded holds values by their JSON. Most items have one of a few sets of scores, and a map takes far more memory than its text.
type decoded[T any] map[string]T

const mostDecoded = 1024

// of returns the zero value for a member that a record lacks.
func (d decoded[T]) of(text jsontext.Value) (T, error) {
	if value, known := d[string(text)]; known || len(text) == 0 {
		return value, nil
	}
	var value T
	err := results.Unmarshal(text, &value)
	if err == nil && len(d) < mostDecoded {
		d[string(text)] = value
	}
	return value, err
}
