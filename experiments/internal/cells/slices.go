package cells

import (
	"cmp"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/results"
)

// A slicer sorts a cell's items by their values of the fields that the dataset is sliced by.
type slicer struct {
	members map[string]map[string][]int // field → value → items; the value is empty for those that lack one
	failed  []bool                      // by item
}

// add takes the next item.
func (s *slicer) add(item *results.Item) {
	if len(item.SliceValues) == 0 {
		return
	}
	if s.members == nil {
		s.members = map[string]map[string][]int{}
	}
	for field, values := range item.SliceValues {
		if s.members[field] == nil {
			s.members[field] = map[string][]int{}
		}
		if len(values) == 0 {
			values = []string{""}
		}
		for _, value := range values {
			if items := s.members[field][value]; len(items) == 0 || items[len(items)-1] != len(s.failed) { // a list may repeat a value
				s.members[field][value] = append(items, len(s.failed))
			}
		}
	}
	s.failed = append(s.failed, item.Status != results.StatusOK)
}

// scoreFields scores the slices of each field: its commonest values first, then the rest together, then the items without one.
// They depend only on the items, so all systems on a split have the same slices.
func (w *Writer) scoreFields() {
	var all []*results.Slice
	var scorers errgroup.Group
	scorers.SetLimit(runtime.GOMAXPROCS(0))
	add := func(slice results.Slice, items []int) {
		all = append(all, &slice)
		scorers.Go(func() error {
			w.scoreSlice(&slice, items)
			return nil
		})
	}
	for _, field := range slices.Sorted(maps.Keys(w.slicer.members)) {
		members := w.slicer.members[field]
		missing := members[""]
		delete(members, "")
		values := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
			return cmp.Or(len(members[b])-len(members[a]), cmp.Compare(a, b))
		})
		var rare []string
		if len(values) > results.MaxSlices {
			values, rare = values[:results.MaxSlices-1], values[results.MaxSlices-1:]
		}
		for _, value := range values {
			add(results.Slice{Field: field, Value: value}, members[value])
		}
		var others []int
		for _, value := range rare {
			others = append(others, members[value]...)
		}
		add(results.Slice{Field: field, Others: len(rare)}, distinct(others))
		add(results.Slice{Field: field}, missing)
	}
	_ = scorers.Wait() // none fails
	for _, slice := range all {
		if slice.N > 0 { // or else no metric scores any of its items
			w.cell.ByField = append(w.cell.ByField, *slice)
		}
	}
}

// scoreSlice fills in the counts and the scores of a slice.
func (w *Writer) scoreSlice(slice *results.Slice, items []int) {
	for _, i := range items {
		if w.slicer.failed[i] {
			slice.Failed++
		}
	}
	part := w.sheet.Subset(items).Summarize(w.options.Seed, w.options.Resamples)
	slice.N, slice.Metrics = part.N, part.Estimates
}
