// Package cells makes a cell from the records of its items: it scores each one, totals
// them and stores them. Runs and scored files both come through here, so a
// prediction gets the same score and the same stored form wherever it was made.
package cells

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/trace"
)

// Options say how a cell is scored and where it is stored.
type Options struct {
	Metrics         []metrics.Metric
	Seed, Resamples int

	// Folder stores the cell. Without one the cell is only scored.
	Folder *folders.Folder

	// Ranked gives the cell a TREC run even if nothing is retrieved.
	Ranked bool
}

// A Writer makes one cell. Call Score for each item, from any number of goroutines;
// then Add with each result, one at a time and in the items' order; then Finish.
type Writer struct {
	options Options
	cell    results.Cell
	tag     string // ends each line of the TREC run
	sheet   *metrics.Sheet
	files   *folders.CellWriter // opened by the first Add, so that a cell that waits holds no file
	stored  int                 // items

	slices   []string // by item; nil if the cell has none
	folds    []int    // likewise
	slicer   slicer
	warnings map[string]int // how many items raised each

	untried, unchecked tally
}

// A tally counts items, and keeps what was wrong with the first.
type tally struct {
	n     int
	first string
}

func (t *tally) add(cause string) {
	if t.n == 0 {
		t.first = cause
	}
	t.n++
}

// NewWriter starts a cell of so many items. The given cell has its names, settings,
// labels and first warnings; the writer adds the counts and the scores.
func NewWriter(cell results.Cell, items int, options Options) *Writer {
	cell.Items, cell.Statuses, cell.Counts = items, map[string]int{}, map[string]int{}
	return &Writer{
		options: options, cell: cell, tag: slug.Make(cell.System, "claimgrid"), sheet: metrics.NewSheet(options.Metrics, items),
		warnings: map[string]int{},
	}
}

// Checks is what a config's [checks] made of one prediction.
type Checks struct {
	Scores  map[string]float64 // by the check's name
	Pending error              // why a check has yet to score it
}

// A Scored is an item with its scores, ready for Add.
type Scored struct {
	Item results.Item

	record  folders.Record
	pending error
}

// Score scores item i. If the cell has slices or folds, every item names its own.
func (w *Writer) Score(i int, item results.Item, checks Checks) (Scored, error) {
	item.Scores = w.sheet.Score(i, metrics.Case{
		Gold: item.Gold, Prediction: item.Prediction, Failed: item.Status != string(models.OK), Checks: checks.Scores,
	})
	scored := Scored{Item: item, pending: checks.Pending}
	if w.options.Folder == nil {
		return scored, nil
	}
	var err error
	scored.record, err = folders.Encode(item, w.tag)
	if err != nil {
		return Scored{}, fmt.Errorf("item %s: %w", item.ID, err)
	}
	return scored, nil
}

// Add counts the next item and stores it.
func (w *Writer) Add(scored Scored) error {
	w.count(&scored)
	if w.cell.IsRepeat() {
		w.cell.Answers = digest.Of(w.cell.Answers, scored.Item.Prediction)
	}
	if w.options.Folder == nil {
		return nil
	}
	if w.files == nil {
		files, err := w.options.Folder.NewCell(w.cell.ID, w.options.Ranked)
		if err != nil {
			return err
		}
		w.files = files
	}
	w.options.Folder.WantDocuments(&w.cell, w.stored, scored.Item)
	w.stored++
	return w.files.Append(scored.record)
}

func (w *Writer) count(scored *Scored) {
	item := &scored.Item
	status := models.Status(item.Status)
	if status != models.OK {
		w.cell.Failed++
		w.cell.Statuses[item.Status]++
	}
	if !status.Tried() {
		w.untried.add(fmt.Sprintf("item %s: %s", item.ID, item.Error))
	}
	if scored.pending != nil {
		w.unchecked.add(scored.pending.Error())
	}
	for name, n := range item.Counts {
		w.cell.Counts[name] += n
	}
	for _, note := range item.Notes {
		if note.Name == trace.Tuned && item.Fold != 0 {
			w.cell.Tuned = lists.AppendNew(w.cell.Tuned, fmt.Sprintf("fold %d: %s", item.Fold, note.Text))
		} else if note.Name == trace.Tuned {
			w.cell.Tuned = lists.AppendNew(w.cell.Tuned, note.Text)
		}
	}
	for _, call := range item.Steps {
		if call.Answered() {
			w.cell.Usage = w.cell.Usage.Plus(call.Usage)
		}
	}
	for _, warning := range item.Warnings {
		w.warnings[warning]++
	}
	if item.Slice != "" {
		w.slices = append(w.slices, item.Slice)
	}
	w.slicer.add(item)
	if item.Fold != 0 {
		w.folds = append(w.folds, item.Fold)
	}
}

// Finish works out what is known only when every item is in, stores the cell and returns it.
func (w *Writer) Finish() (results.Cell, error) {
	cell := &w.cell
	summary := w.sheet.Summarize(w.options.Seed, w.options.Resamples)
	cell.Metrics, cell.N = summary.Estimates, summary.N
	w.scoreSlices()
	w.scoreFields()
	w.scoreFolds()

	cell.Warn(results.WarningsOf(results.ScoreWarning, summary.Warnings...)...)
	for _, text := range slices.Sorted(maps.Keys(w.warnings)) {
		n := w.warnings[text]
		cell.Warn(results.Warning{Kind: results.ItemWarning, Text: fmt.Sprintf("%s (%d of %d items)", text, n, cell.Items), Count: n})
	}
	switch {
	case w.untried.n > 0:
		cell.Incomplete = fmt.Sprintf("%d of %d items were not run, the first being %s", w.untried.n, cell.Items, w.untried.first)
	case w.unchecked.n > 0:
		cell.Incomplete = fmt.Sprintf("%d of %d items have yet to be checked: %s", w.unchecked.n, cell.Items, w.unchecked.first)
	}
	if w.files == nil {
		return *cell, nil
	}
	return *cell, w.files.Commit(*cell)
}

// scoreSlices gives each slice its own scores and intervals.
func (w *Writer) scoreSlices() {
	if len(w.slices) > 0 {
		w.cell.Slices = map[string]map[string]metrics.Estimate{}
	}
	for _, name := range distinct(w.slices) {
		part := w.sheet.Subset(placesOf(w.slices, name)).Summarize(w.options.Seed, w.options.Resamples)
		if part.N > 0 {
			w.cell.Slices[name] = part.Estimates
		}
	}
}

// scoreFolds adds to each pooled score the scores of the folds and their standard deviation.
func (w *Writer) scoreFolds() {
	for _, fold := range distinct(w.folds) {
		part := w.sheet.Subset(placesOf(w.folds, fold)).Summarize(w.options.Seed, 0)
		for name, own := range part.Estimates {
			pooled := w.cell.Metrics[name]
			pooled.Folds = append(pooled.Folds, own.Value)
			if len(pooled.Folds) > 1 {
				pooled.SD = new(stat.StdDev(pooled.Folds, nil))
			}
			w.cell.Metrics[name] = pooled
		}
	}
}

// placesOf returns the indexes at which a value stands.
func placesOf[V comparable](values []V, wanted V) (places []int) {
	for i, value := range values {
		if value == wanted {
			places = append(places, i)
		}
	}
	return places
}

// distinct returns the values in order, each once.
func distinct[V cmp.Ordered](values []V) []V {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
