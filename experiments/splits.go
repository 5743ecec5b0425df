package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

const (
	trainSplit = "train"
	devSplit   = "dev"
	testSplit  = "test"
)

// standardSplits can be named at the top of a [[dataset]]; others go under "splits".
func standardSplits() []string { return []string{trainSplit, devSplit, testSplit} }

// A split is one of a dataset's files, or a range of its rows.
type split struct {
	name    string
	dataset *dataset
	format  datasets.Format
	spec    *settings.Spec
	load    func() (*datasets.Split, error) // reads the file once, and prepares nothing

	steps    []*dataStep
	prepared string // what the steps do to it, as in "cleaned"
}

func (s *split) String() string { return fmt.Sprintf("dataset %q: split %s", s.dataset.name, s.name) }

// specs returns the settings of the split's file and of its steps.
func (s *split) specs() []*settings.Spec {
	specs := []*settings.Spec{s.spec}
	for _, step := range s.steps {
		specs = append(specs, step.spec)
	}
	return specs
}

// digest is a hash of all that decides the split's rows.
func (s *split) digest() string {
	digest := s.spec.Digest()
	for _, step := range s.steps {
		digest = hash(digest, step.spec.Digest(), step.language, endpoints(step.spec))
	}
	return digest
}

// hasSplit reports whether one of a table's languages has a split, by the
// split's keys "languages" and "except", which it removes.
func hasSplit(split grid.Table, language string, languages []string) (bool, error) {
	has := true
	for _, key := range []string{"languages", "except"} {
		if _, given := split[key]; !given {
			continue
		} else if languages == nil {
			return false, fmt.Errorf(`key %q applies only when the dataset has the key "languages"`, key)
		}
		spec, err := takeKeys(split, settings.Key{Name: key, Kind: settings.Texts, Choices: languages})
		if err != nil {
			return false, err
		}
		has = has && slices.Contains(spec.Texts(key), language) == (key == "languages")
	}
	return has, nil
}

// splitTables sorts a dataset's keys into one table for each split. Each has the
// split's own keys, with "dev_qrels" as "qrels", and the keys that all share.
func splitTables(format datasets.Format, table grid.Table) ([]string, map[string]grid.Table, error) {
	declared, ok := cmp.Or(table["splits"], any(grid.Table{})).(grid.Table)
	if !ok {
		return nil, nil, errors.New(`a dataset's "splits" is a table, as in splits.dev-test = "file.csv"; the list of splits to run goes at the top of the config`)
	}
	delete(table, "splits")
	shared := append(settings.Names(slices.Concat(format.Keys, foldKeys())), "language")
	known := slices.Concat(shared, standardSplits(), []string{"name", "format", "languages", "splits", "from", "prepare", "evaluate"})

	var names []string
	tables := map[string]grid.Table{}
	for _, name := range slices.Concat(standardSplits(), slices.Sorted(maps.Keys(declared))) {
		value := declared[name]
		if top, ok := table[name]; ok && slices.Contains(standardSplits(), name) {
			if value != nil {
				return nil, nil, fmt.Errorf("the split %s is given twice", name)
			}
			value = top
			delete(table, name)
		}
		if value == nil || tables[name] != nil {
			continue
		}
		own, ok := value.(grid.Table)
		if own = maps.Clone(own); !ok {
			own = grid.Table{"path": value}
		}
		for _, key := range format.SplitKeys {
			spelling := name + "_" + key.Name
			if value, ok := table[spelling]; ok {
				own[key.Name] = value
				delete(table, spelling)
			}
			known = append(known, spelling)
		}
		names, tables[name] = append(names, name), own
	}

	for _, key := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(shared, key) {
			return nil, nil, suggest.Unknown("key", key, known)
		}
		for _, own := range tables {
			if _, overridden := own[key]; !overridden {
				own[key] = table[key]
			}
		}
	}
	if len(names) == 0 {
		return nil, nil, errors.New(`it has no split: name a file, as in dev = "dev.csv"`)
	}
	return names, tables, nil
}

func (e *Experiment) readSplit(d *dataset, name string, format datasets.Format, table grid.Table) (*split, error) {
	rowsKey := settings.Key{Name: "rows", Kind: settings.Floats, Range: settings.Between(1, 1<<31)}
	spec, err := (&linker{Experiment: e}).decode(format.Name, slices.Concat(format.AllKeys(), foldKeys(), []settings.Key{rowsKey}), table)
	if err != nil {
		return nil, err
	}
	rows := spec.Floats("rows")
	if spec.Has("rows") && (len(rows) != 2 || rows[0] > rows[1] || rows[0] != float64(int(rows[0])) || rows[1] != float64(int(rows[1]))) {
		return nil, errors.New(`key "rows": want the first and the last row, as in [1, 50]`)
	}
	if spec.Has("fold_seed") && !spec.Has("folds") {
		return nil, errors.New(`key "fold_seed" has no effect without the key "folds"`)
	}
	read := func() (*datasets.Split, error) {
		if err := e.files.check(spec); err != nil {
			return nil, err
		}
		loaded, err := format.Read(e.task, spec)
		if err != nil {
			return nil, err
		}
		file, n := spec.Source("path").Path, len(loaded.Items)
		if n == 0 {
			return nil, fmt.Errorf("%s has no items", file)
		}
		if rows != nil {
			if int(rows[1]) > n {
				return nil, fmt.Errorf(`key "rows" ends at %d, but %s has %d`, int(rows[1]), file, n)
			}
			loaded.Items = loaded.Items[int(rows[0])-1 : int(rows[1])]
		}
		return loaded, nil
	}
	return &split{name: name, dataset: d, format: format, spec: spec, load: sync.OnceValues(func() (*datasets.Split, error) {
		loaded, err := read()
		if err != nil {
			return nil, splitError{fault.Inputf("dataset %q: split %s: %w", d.name, name, err)}
		}
		return loaded, nil
	})}, nil
}

// A splitError names its dataset and split, whichever system ran into it.
type splitError struct{ error }

func (e splitError) Unwrap() error { return e.error }

func (s *split) sameFile(other *split) bool {
	return s.spec.Source("path").SHA256 == other.spec.Source("path").SHA256
}

// sameIDs reports whether an id means the same query, and the same document, in
// two splits. It does when they are read from the same files, whichever rows
// and judgments each takes and however it prepares them.
func (s *split) sameIDs(other *split) bool {
	if !s.sameFile(other) {
		return false
	}
	for _, key := range s.format.Keys {
		if key.Kind == settings.File && s.spec.Source(key.Name).SHA256 != other.spec.Source(key.Name).SHA256 {
			return false
		}
	}
	return true
}

// overlaps reports whether two splits share rows of one file.
func (s *split) overlaps(other *split) bool {
	a, b := s.spec.Floats("rows"), other.spec.Floats("rows")
	return s.sameFile(other) && (a == nil || b == nil || a[0] <= b[1] && b[0] <= a[1])
}

// sharesItems reports whether two splits overlap and have an item in common,
// which they need not if each takes its own queries from one file.
func (s *split) sharesItems(other *split) bool {
	if !s.overlaps(other) {
		return false
	}
	a, errA := s.load()
	b, errB := other.load()
	if errA != nil || errB != nil { // whoever needs the items reports it
		return false
	}
	ids := make(map[string]bool, len(a.Items))
	for _, item := range a.Items {
		ids[item.Input.ID] = true
	}
	return slices.ContainsFunc(b.Items, func(item datasets.Item) bool { return ids[item.Input.ID] })
}
