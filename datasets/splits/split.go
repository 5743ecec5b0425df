package splits

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/settings"
)

// The names of the standard splits.
const (
	Train = "train"
	Dev   = "dev"
	Test  = "test"
)

// Standard returns the names of the standard splits, in their usual order.
func Standard() []string { return []string{Train, Dev, Test} }

// Insert adds a split's name to a list that lacks it: train before dev, dev before test, and any other last.
func Insert(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	rank := slices.Index(Standard(), name)
	at := slices.IndexFunc(names, func(other string) bool { return slices.Index(Standard(), other) > rank })
	if rank < 0 || at < 0 {
		at = len(names)
	}
	return slices.Insert(slices.Clip(names), at, name)
}

// A Split is one of a dataset's files, or a range of the file's rows.
type Split struct {
	Name    string
	Dataset *Dataset
	Format  datasets.Format
	Spec    *settings.Spec // decoded with Keys
	Steps   []*Step        // that prepare its rows

	// StepSources are the splits that the fine-tuned models of its steps learn from.
	StepSources []*Split

	// Load reads the split as its file has it, before any step. The file is read once.
	Load func() (*datasets.Split, error)

	// LoadWhole is Load with all the rows of the file, even if the split is a range of them.
	LoadWhole func() (*datasets.Split, error)
}

// A Step is one entry of a dataset's "prepare".
type Step struct {
	Spec     *settings.Spec
	Result   string   // what tables call a split that it was applied to, as in "cleaned"
	Language string   // of the dataset that declares it
	Splits   []string // those that it applies to; nil for all
}

// Keys returns the keys of a split in some format.
func Keys(format datasets.Format) []settings.Key {
	rows := settings.Key{Name: "rows", Kind: settings.Floats, Range: settings.Between(1, 1<<31)}
	return slices.Concat(format.AllKeys(), FoldKeys(), []settings.Key{rows})
}

// Add gives the dataset a split, with those of its steps that apply to it.
// read returns all the rows of the split's file.
func (d *Dataset) Add(name string, format datasets.Format, spec *settings.Spec, read func() (*datasets.Split, error)) error {
	if spec.Has("rows") && !isRange(spec.Floats("rows")) {
		return errors.New(`key "rows": want the first and the last row, as in [1, 50]`)
	}
	if spec.Has("fold_seed") && !spec.Has("folds") {
		return errors.New(`key "fold_seed" has no effect without the key "folds"`)
	}
	s := &Split{Name: name, Dataset: d, Format: format, Spec: spec}
	for _, step := range d.Steps {
		if step.Splits == nil || slices.Contains(step.Splits, name) {
			s.Steps = append(s.Steps, step)
		}
	}
	s.LoadWhole = sync.OnceValues(read)
	s.Load = sync.OnceValues(func() (*datasets.Split, error) {
		loaded, err := s.LoadWhole()
		if err == nil {
			loaded = new(*loaded) // a copy, which may be cut
			err = s.cutToRange(loaded)
		}
		if err != nil {
			return nil, Error{fault.Inputf("%v: %w", s, err)}
		}
		return loaded, nil
	})
	d.Splits = append(d.Splits, s)
	return nil
}

func isRange(rows []float64) bool {
	return len(rows) == 2 && rows[0] <= rows[1] && rows[0] == math.Trunc(rows[0]) && rows[1] == math.Trunc(rows[1])
}

func (s *Split) cutToRange(loaded *datasets.Split) error {
	rows, n := s.Spec.Floats("rows"), len(loaded.Items)
	switch {
	case n == 0:
		return fmt.Errorf("%s has no items", s.File().Path)
	case rows == nil:
		return nil
	case int(rows[1]) > n:
		return fmt.Errorf(`key "rows" ends at %d, but %s has %d`, int(rows[1]), s.File().Path, n)
	}
	loaded.Items = loaded.Items[int(rows[0])-1 : int(rows[1])]
	return nil
}

// An Error is a fault of a split itself. Its message names the split, and not the system that ran into it.
type Error struct{ Err error }

func (e Error) Error() string { return e.Err.Error() }
func (e Error) Unwrap() error { return e.Err }

func (s *Split) String() string { return fmt.Sprintf("dataset %q: split %s", s.Dataset.Name, s.Name) }

// File returns the file that the split is read from.
func (s *Split) File() settings.Source { return s.Spec.Source("path") }

// Prepared says what the steps do to the split, as in "tidied, cleaned".
func (s *Split) Prepared() string {
	var words []string
	for _, step := range s.Steps {
		words = lists.AppendNew(words, step.Result)
	}
	return strings.Join(words, ", ")
}

// Specs returns the settings of the split's file, of its steps, and of the splits that those learn from.
func (s *Split) Specs() []*settings.Spec {
	specs := []*settings.Spec{s.Spec}
	for _, step := range s.Steps {
		specs = append(specs, step.Spec)
	}
	for _, source := range s.StepSources {
		specs = append(specs, source.Specs()...)
	}
	return specs
}

// FillPath replaces the marks in a path by the split's name, language and dataset.
func (s *Split) FillPath(path string) string {
	return strings.NewReplacer(SplitMark, s.Name, LanguageMark, s.Dataset.Language, DatasetMark, s.Dataset.Family).Replace(path)
}
