// Package splits holds a config's datasets and their splits as plain values.
//
// A split reads its file when it is first asked, and knows how it relates to
// other splits: which one a method learns from, and whether two share rows.
package splits

import (
	"errors"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
)

// The marks that a config may write in a path or a name.
const (
	LanguageMark = "{language}"
	SplitMark    = "{split}"
	DatasetMark  = "{dataset}"
)

// A Dataset is a [[dataset]] table, or one language of it.
type Dataset struct {
	Name         string
	Family       string // the table's name
	Language     string
	FileLanguage string // of its files; it differs from Language if a step translates them
	Splits       []*Split
	Steps        []*Step // that prepare its rows

	Evaluated bool // false if it has no cells and only feeds others
	Derived   bool // it is made from another dataset by steps
}

// Split returns the split with a name, or nil.
func (d *Dataset) Split(name string) *Split {
	if i := slices.IndexFunc(d.Splits, func(s *Split) bool { return s.Name == name }); i >= 0 {
		return d.Splits[i]
	}
	return nil
}

// TrainingSplit returns the split of d that a method learns from when it is scored
// on some split, or nil. It is the train split, unless both datasets cross-validate
// the scored split. The method then learns from d's split of that name, less one fold.
func (d *Dataset) TrainingSplit(scored *Split) *Split {
	if s := d.Split(scored.Name); s != nil && s.Folds() > 0 && scored.Folds() > 0 {
		return s
	}
	return d.Split(Train)
}

func (d *Dataset) hasTrainingRows() bool {
	return slices.ContainsFunc(d.Splits, func(s *Split) bool { return s.Name == Train || s.Folds() > 0 })
}

// Datasets are those of one config, in its order.
type Datasets []*Dataset

// Named returns the dataset with a name, or all those of the table with that name.
func (all Datasets) Named(name string) (Datasets, error) {
	var known []string
	var found Datasets
	for _, d := range all {
		known = lists.AppendNew(known, d.Family, d.Name)
		if d.Name == name || d.Family == name {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, suggest.Unknown("dataset", name, known)
	}
	return found, nil
}

// Split returns a split of the dataset with a name, or nil.
func (all Datasets) Split(dataset, split string) *Split {
	if i := slices.IndexFunc(all, func(d *Dataset) bool { return d.Name == dataset }); i >= 0 {
		return all[i].Split(split)
	}
	return nil
}

// ForTraining returns the named datasets, in the config's order, for a cell on the dataset own.
// A table's name stands for those of its languages that have rows to learn from, and "{language}"
// for the language of own. If own is nil, names that have that mark are passed over.
func (all Datasets) ForTraining(names []string, own *Dataset) (Datasets, error) {
	if len(names) == 0 {
		return nil, errors.New("name one dataset or more, or leave the key out")
	}
	chosen := map[*Dataset]bool{}
	for _, name := range names {
		if own != nil {
			name = strings.ReplaceAll(name, LanguageMark, own.Language)
		} else if strings.Contains(name, LanguageMark) {
			continue
		}
		members, err := all.Named(name)
		if err != nil {
			return nil, err
		}
		// If no member has rows, all are chosen, so that asking for their rows says what is wrong.
		noneHasRows := !slices.ContainsFunc(members, (*Dataset).hasTrainingRows)
		for _, d := range members {
			chosen[d] = chosen[d] || d.hasTrainingRows() || noneHasRows
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(d *Dataset) bool { return !chosen[d] }), nil
}

// Raw is a dataset as its files have it, for tools that inspect the data.
type Raw struct {
	Name     string
	Language string
	Splits   []string // train, dev and test come first

	// Load reads one of the splits, whole.
	Load func(split string) (*datasets.Split, error)
}

// Raw returns the datasets that are not derived from another.
func (all Datasets) Raw() []Raw {
	var list []Raw
	for _, d := range all {
		if d.Derived {
			continue
		}
		var names []string
		for _, s := range d.Splits {
			names = append(names, s.Name)
		}
		load := func(name string) (*datasets.Split, error) {
			if s := d.Split(name); s != nil {
				return s.Load()
			}
			return nil, fault.Inputf("dataset %q: %w", d.Name, suggest.Unknown("split", name, names))
		}
		list = append(list, Raw{Name: d.Name, Language: d.Language, Splits: names, Load: load})
	}
	return list
}
