package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments/internal/config"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

const (
	trainSplit = "train"
	devSplit   = "dev"
	testSplit  = "test"

	languageMark = "{language}"
)

// standardSplits can be named at the top of a [[dataset]]; others go under "splits".
func standardSplits() []string { return []string{trainSplit, devSplit, testSplit} }

// A dataset is a [[dataset]] table, or one language of it.
type dataset struct {
	name     string
	family   string // the table's name
	language string
	splits   []*split
	evaluate bool // false if it only feeds others, and has no cells
	train    func() (*runners.Training, error)
}

// A split is one of a dataset's files, or a range of its rows.
type split struct {
	name string
	spec *settings.Spec
	load func() (*datasets.Split, error) // reads the file once

	prepared string // what steps do to it, as in "cleaned"
}

// teaches reports whether the dataset has rows for a method to learn from.
func (d *dataset) teaches() bool { return d.split(trainSplit) != nil }

// named returns the dataset with a name, or all those of the table with that name.
func (e *Experiment) named(name string) ([]*dataset, error) {
	var known []string
	var found []*dataset
	for _, d := range e.datasets {
		known = appendNew(appendNew(known, d.family), d.name)
		if d.name == name || d.family == name {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, suggest.Unknown("dataset", name, known)
	}
	return found, nil
}

// referredByData returns the paths of the named tables that datasets use.
func (e *Experiment) referredByData() map[string]bool { return map[string]bool{} }

func (d *dataset) split(name string) *split {
	if i := slices.IndexFunc(d.splits, func(s *split) bool { return s.name == name }); i >= 0 {
		return d.splits[i]
	}
	return nil
}

// A Dataset is one of a config's datasets, for tools that inspect the data.
type Dataset struct {
	Name     string
	Language string
	Splits   []string // train, dev and test first, of those it has

	// Load reads one of the splits, whole.
	Load func(split string) (*datasets.Split, error)
}

// Datasets returns the config's datasets.
func (e *Experiment) Datasets() []Dataset {
	list := make([]Dataset, len(e.datasets))
	for i, d := range e.datasets {
		var names []string
		for _, s := range d.splits {
			names = append(names, s.name)
		}
		list[i] = Dataset{Name: d.name, Language: d.language, Splits: names, Load: func(name string) (*datasets.Split, error) {
			if s := d.split(name); s != nil {
				return s.load()
			}
			return nil, fault.Inputf("dataset %q: %w", d.name, suggest.Unknown("split", name, names))
		}}
	}
	return list
}

func (e *Experiment) readDatasets() error {
	if len(e.config.Datasets) == 0 {
		return errors.New("there is no [[dataset]] table")
	}
	for i, table := range e.config.Datasets {
		name, _ := table["name"].(string)
		if name == "" {
			return fmt.Errorf(`dataset %d: key "name" is missing, or is not text in quotes`, i+1)
		}
		if err := e.readFamily(name, table); err != nil {
			return fmt.Errorf("dataset %q: %w", name, err)
		}
	}
	return nil
}

// readFamily adds the dataset of a table, or one for each of its "languages".
func (e *Experiment) readFamily(family string, table config.Table) error {
	table = maps.Clone(table)
	delete(table, "name")
	list, several := table["languages"]
	if !several {
		return e.readDataset(family, family, table, nil)
	}
	if _, both := table["language"]; both {
		return errors.New(`give "language" or "languages", not both`)
	}
	spec, err := settings.Decode("", []settings.Key{{Name: "languages", Kind: settings.Texts}}, config.Table{"languages": list}, nil)
	if err != nil {
		return err
	} else if len(spec.Texts("languages")) == 0 {
		return errors.New(`key "languages": name one language or more`)
	}
	delete(table, "languages")
	for _, language := range spec.Texts("languages") {
		if err := e.readDataset(family+"/"+language, family, config.With(table, "language", language), spec.Texts("languages")); err != nil {
			return err
		}
	}
	return nil
}

func (e *Experiment) readDataset(name, family string, table config.Table, languages []string) error {
	if slices.ContainsFunc(e.datasets, func(d *dataset) bool { return d.name == name }) {
		return fmt.Errorf("the name %q is used twice", name)
	}
	d := &dataset{name: name, family: family, evaluate: true}
	if d.language, _ = table["language"].(string); d.language != "" {
		table = withLanguage(table, d.language).(config.Table)
	}
	format, table, err := choose("format", table, e.registry.Formats, func(f datasets.Format) string { return f.Name })
	if err != nil {
		return err
	}
	if !slices.Contains(format.Tasks, e.task) {
		return fmt.Errorf("format %q is not for the task %s, but for %s", format.Name, e.task, strings.Trim(fmt.Sprint(format.Tasks), "[]"))
	}
	names, tables, err := splitTables(format, table)
	if err != nil {
		return err
	}
	for _, name := range names {
		if has, err := hasSplit(tables[name], d.language, languages); err != nil {
			return fmt.Errorf("split %s: %w", name, err)
		} else if !has {
			continue
		}
		s, err := e.readSplit(d, name, format, tables[name])
		if err != nil {
			return fmt.Errorf("split %s: %w", name, err)
		}
		d.splits = append(d.splits, s)
	}
	d.train = sync.OnceValues(d.loadTraining)
	e.datasets = append(e.datasets, d)
	return nil
}

// hasSplit reports whether one of a table's languages has a split, by the
// split's keys "languages" and "except", which it removes.
func hasSplit(split config.Table, language string, languages []string) (bool, error) {
	has := true
	for _, key := range []string{"languages", "except"} {
		list, given := split[key]
		if !given {
			continue
		} else if languages == nil {
			return false, fmt.Errorf(`key %q applies only when the dataset has the key "languages"`, key)
		}
		delete(split, key)
		spec, err := settings.Decode("", []settings.Key{{Name: key, Kind: settings.Texts, Choices: languages}}, config.Table{key: list}, nil)
		if err != nil {
			return false, err
		}
		has = has && slices.Contains(spec.Texts(key), language) == (key == "languages")
	}
	return has, nil
}

// withLanguage replaces "{language}" in every text of a value.
func withLanguage(value any, language string) any {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, languageMark, language)
	case config.Table:
		replaced := config.Table{}
		for key, inner := range value {
			replaced[key] = withLanguage(inner, language)
		}
		return replaced
	}
	return value
}

// splitTables sorts a dataset's keys into one table for each split. Each has the
// split's own keys, with "dev_qrels" as "qrels", and the keys that all share.
func splitTables(format datasets.Format, table config.Table) ([]string, map[string]config.Table, error) {
	declared, ok := cmp.Or(table["splits"], any(config.Table{})).(config.Table)
	if !ok {
		return nil, nil, errors.New(`a dataset's "splits" is a table, as in splits.dev-test = "file.csv"; the list of splits to run goes at the top of the config`)
	}
	delete(table, "splits")
	shared := append(settings.Names(format.Keys), "language")
	known := slices.Concat(shared, standardSplits(), []string{"name", "format", "languages", "splits"})

	var names []string
	tables := map[string]config.Table{}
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
		own, ok := value.(config.Table)
		if own = maps.Clone(own); !ok {
			own = config.Table{"path": value}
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

func (e *Experiment) readSplit(d *dataset, name string, format datasets.Format, table config.Table) (*split, error) {
	rowsKey := settings.Key{Name: "rows", Kind: settings.Floats, Range: settings.Between(1, 1<<31)}
	spec, err := (&linker{Experiment: e}).decode(format.Name, append(format.AllKeys(), rowsKey), table)
	if err != nil {
		return nil, err
	}
	rows := spec.Floats("rows")
	if spec.Has("rows") && (len(rows) != 2 || rows[0] > rows[1] || rows[0] != float64(int(rows[0])) || rows[1] != float64(int(rows[1]))) {
		return nil, errors.New(`key "rows": want the first and the last row, as in [1, 50]`)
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
	return &split{name: name, spec: spec, load: sync.OnceValues(func() (*datasets.Split, error) {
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

func (d *dataset) loadTraining() (*runners.Training, error) {
	s := d.split(trainSplit)
	if s == nil {
		return nil, fmt.Errorf(`the method learns from a train split, which dataset %q lacks: give it one with train = "FILE"`, d.name)
	}
	loaded, err := s.load()
	if err != nil {
		return nil, err
	}
	if !loaded.HasGold {
		return nil, fmt.Errorf("the train split of dataset %q has no gold answers", d.name)
	}
	return runners.NewTraining(s.spec.Source("path").Name, loaded.Items), nil
}
