package page

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/claimgrid/claimgrid/internal/floattext"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A rowWriter makes rows: what a list shows of how one cell did on an item. A row is a line of JSON, which has those
// of these members that are not empty. There is one for every result of a run, so it is written without reflection.
//
//	id
//	answer, label
//	hits      the first of a ranking that comes without a label
//	found     those of them that are relevant
//	failure   and its reason
//	right     whether the label is the gold one, if there is one
//	scores    under the names that the cell has for its metrics
type rowWriter struct {
	metrics []string
	labels  bool
	line    []byte
}

func newRowWriter(cell *results.Cell, items []folders.Answer) *rowWriter {
	return &rowWriter{metrics: slices.Sorted(maps.Keys(cell.Metrics)), labels: predictsLabels(items)}
}

// predictsLabels reports whether a cell's items are to be judged by their labels. The data may have labels
// that the task does not ask for. If every item failed, none is right whatever the task.
func predictsLabels(items []folders.Answer) bool {
	return slices.ContainsFunc(items, func(item folders.Answer) bool { return item.Prediction.Label != "" }) ||
		!slices.ContainsFunc(items, func(item folders.Answer) bool { return !item.Failed() })
}

// row returns a line that is valid until the next.
func (w *rowWriter) row(item *folders.Answer, reason string) []byte {
	w.line = appendQuoted(append(w.line[:0], `{"id":`...), item.ID)
	w.text(`,"answer":`, excerpt(item.Prediction.Text))
	w.text(`,"label":`, item.Prediction.Label)
	if item.Prediction.Label == "" {
		hits, found := make([]string, 0, ListedHits), make([]string, 0, ListedHits)
		for _, hit := range item.Prediction.Ranking[:min(ListedHits, len(item.Prediction.Ranking))] {
			hits = append(hits, hit.ID)
			if item.Gold.Relevance[hit.ID] > 0 {
				found = append(found, hit.ID)
			}
		}
		w.texts(`,"hits":[`, hits)
		w.texts(`,"found":[`, found)
	}
	if item.Failed() {
		w.text(`,"failure":`, item.Status)
		w.text(`,"reason":`, excerpt(reason))
	}
	if w.labels && item.Gold.Label != "" {
		w.line = strconv.AppendBool(append(w.line, `,"right":`...), item.Gold.Label == item.Prediction.Label)
	}
	w.scores(item.Scores)
	w.line = append(w.line, "}\n"...)
	return w.line
}

func (w *rowWriter) text(opening, text string) {
	if text != "" {
		w.line = appendQuoted(append(w.line, opening...), text)
	}
}

func (w *rowWriter) texts(opening string, texts []string) {
	for _, text := range texts {
		w.line, opening = appendQuoted(append(w.line, opening...), text), ","
	}
	if len(texts) > 0 {
		w.line = append(w.line, ']')
	}
}

func (w *rowWriter) scores(scores map[string]float64) {
	opening := `,"scores":{`
	for _, metric := range w.metrics {
		score, found := metrics.StoredScore(scores, metric)
		if !found {
			continue
		}
		if rounded := math.Round(score*1e6) / 1e6; !math.IsInf(rounded, 0) { // further digits would be most of a row
			score = rounded
		}
		w.line, opening = floattext.Append(append(appendQuoted(append(w.line, opening...), metric), ':'), score), ","
	}
	if opening == "," {
		w.line = append(w.line, '}')
	}
}

func appendQuoted(line []byte, text string) []byte {
	line, _ = jsontext.AppendQuote(line, text) // it mends invalid UTF-8, the only fault
	return line
}
