package splits

import (
	"reflect"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

// SameFile reports whether two splits are read from files with the same content, and from the same sheet.
func (s *Split) SameFile(other *Split) bool {
	return s.File().SHA256 == other.File().SHA256 && strings.EqualFold(s.Spec.Text("sheet"), other.Spec.Text("sheet"))
}

// SameIDs reports whether an id means the same query, and the same document, in two splits. It does
// when they are read from the same files, whichever rows and judgments each takes and however it prepares them.
func (s *Split) SameIDs(other *Split) bool {
	if !s.SameFile(other) {
		return false
	}
	for _, key := range s.Format.Keys {
		if key.Kind == settings.File && s.Spec.Source(key.Name).SHA256 != other.Spec.Source(key.Name).SHA256 {
			return false
		}
	}
	return strings.EqualFold(s.Spec.Text("corpus_sheet"), other.Spec.Text("corpus_sheet"))
}

// Overlaps reports whether two splits cover some of the same rows of one file.
func (s *Split) Overlaps(other *Split) bool {
	a, b := s.Spec.Floats("rows"), other.Spec.Floats("rows")
	return s.SameFile(other) && (a == nil || b == nil || a[0] <= b[1] && b[0] <= a[1])
}

// SharesItems reports whether two splits overlap and have an item in common.
// They may overlap and have none, if each takes its own queries from one file.
func (s *Split) SharesItems(other *Split) bool {
	if !s.Overlaps(other) {
		return false
	}
	a, errA := s.Load()
	b, errB := other.Load()
	if errA != nil || errB != nil { // whoever needs the items reports the error
		return false
	}
	ids := make(map[string]bool, len(a.Items))
	for _, item := range a.Items {
		ids[item.Input.ID] = true
	}
	return slices.ContainsFunc(b.Items, func(item datasets.Item) bool { return ids[item.Input.ID] })
}

// RepeatsIn reports whether another dataset has the files of the split's own, and reads the split's very items
// from them. It does not if either has steps, or if the format takes each language's rows from one file.
func (s *Split) RepeatsIn(other *Dataset) bool {
	twin := other.Split(s.Name)
	if twin == nil || len(s.Dataset.Steps)+len(other.Steps) > 0 || !slices.EqualFunc(s.Dataset.Splits, other.Splits, (*Split).SameIDs) {
		return false
	}
	a, errA := s.Load()
	b, errB := twin.Load()
	return errA == nil && errB == nil && slices.EqualFunc(a.Items, b.Items, func(x, y datasets.Item) bool {
		return x.Input.ID == y.Input.ID && x.Input.Text == y.Input.Text && reflect.DeepEqual(x.Gold, y.Gold)
	})
}
