package reports

import (
	"cmp"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/page"
	"github.com/claimgrid/claimgrid/reports/plots"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// An itemReader reads each cell's items once for all parts of a report, and keeps the little
// that the tables, the plots and the page need of them. The significance tests read through it
// first. Then readRest reads the other cells.
type itemReader struct {
	dir     string
	view    *view.View
	places  map[*results.Cell]int // in the summary
	plotted []string              // the metrics that get densities
	labels  bool                  // the cells may predict labels

	mu    sync.Mutex
	done  map[*results.Cell]bool
	items plots.Items
	rows  []page.Series // by place

	inputs func() ([]page.Series, error) // of the page; they are packed while the cells are read
}

func (r *report) newItemReader(dir string) *itemReader {
	reader := &itemReader{
		dir: dir, view: r.View, places: map[*results.Cell]int{}, plotted: plots.Metrics(r.View),
		labels: r.task.Main() != metrics.Ranking, // a ranking predicts no label, even if its dataset has labels
		done:   map[*results.Cell]bool{},
		rows:   make([]page.Series, len(r.Summary.Cells)),
		items: plots.Items{
			Confusions: map[*results.Cell]*view.Confusion{},
			Densities:  map[*results.Cell]map[string]plots.Density{},
		},
	}
	for place := range r.Summary.Cells {
		reader.places[&r.Summary.Cells[place]] = place
	}
	reader.inputs = sync.OnceValues(func() ([]page.Series, error) { return page.PackInputs(dir, r.Summary.Cells) })
	return reader
}

// read is a compare.ReadFunc.
func (r *itemReader) read(cell *results.Cell, wholeRankings bool) ([]folders.Answer, error) {
	items, err := readItems(r.dir, cell, wholeRankings)
	if err != nil {
		return nil, err
	}
	rows, err := page.PackRows(r.dir, r.view.Summary.Cells, r.places[cell], items)
	if err != nil {
		return nil, err
	}
	var confusion *view.Confusion
	var densities map[string]plots.Density
	shown := r.view.ShownAs(cell)
	if shown != nil { // only the page shows the others
		densities = plots.DensitiesOf(cell, r.plotted, items)
		if r.labels {
			confusion = view.ConfusionOf(cell, items)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done[cell], r.rows[r.places[cell]] = true, rows
	if shown != nil {
		r.items.Confusions[shown], r.items.Densities[shown] = confusion, densities
	}
	return items, nil
}

// readItems returns a cell's items with their predictions. Unless whole rankings are asked for, each has only its first hits.
func readItems(dir string, cell *results.Cell, wholeRankings bool) ([]folders.Answer, error) {
	reading := folders.Reading{Hits: page.ListedHits, Items: cell.Items}
	if wholeRankings {
		reading.Hits = folders.AllHits
	}
	return reading.Answers(dir, cell.ID)
}

// readRest reads the cells that no test has read, and then the entities. It returns the first cell's error.
func (r *itemReader) readRest() (err error) {
	var rest view.Cells
	for place := range r.view.Summary.Cells {
		if cell := &r.view.Summary.Cells[place]; !r.done[cell] {
			rest = append(rest, cell)
		}
	}
	errs := make([]error, len(rest))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, cell := range rest {
		readers.Go(func() error {
			_, err := r.read(cell, false)
			if !errors.Is(err, fs.ErrNotExist) || r.needsItems(cell) {
				errs[i] = err
			}
			return nil
		})
	}
	if err := cmp.Or(readers.Wait(), cmp.Or(errs...)); err != nil {
		return err
	}
	r.items.Entities, err = view.ReadEntities(r.view, r.dir)
	return err
}

// needsItems reports whether a density or a confusion matrix is made of the cell's items. The page can do without them.
func (r *itemReader) needsItems(cell *results.Cell) bool {
	isPlotted := func(metric string) bool { return view.HasScore(cell, metric) && !cell.Baseline }
	hasLabels := r.labels && len(cell.Labels) > 0 && view.IsScored(cell)
	return r.view.ShownAs(cell) != nil && (hasLabels || slices.ContainsFunc(r.plotted, isPlotted))
}
