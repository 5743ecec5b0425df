package experiments

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

const languageMark = "{language}"

// A dataset is a [[dataset]] table, or one language of it.
type dataset struct {
	name     string
	family   string // the table's name
	language string
	splits   []*split
	evaluate bool // false if it only feeds others, and has no cells
	derived  bool // it is "from" another
	heritage
}

// A heritage is what a dataset hands to those that are "from" it.
type heritage struct {
	table     grid.Table // the keys of its format and its files
	languages []string   // of the table that names the files, if it spans several
	only      []string   // the splits that it is confined to, if it is
	steps     []*dataStep
}

func (d *dataset) split(name string) *split {
	if i := slices.IndexFunc(d.splits, func(s *split) bool { return s.name == name }); i >= 0 {
		return d.splits[i]
	}
	return nil
}

// teaches reports whether the dataset has rows for a method to learn from.
func (d *dataset) teaches() bool {
	return slices.ContainsFunc(d.splits, func(s *split) bool { return s.name == trainSplit || s.folds() > 0 })
}

// named returns the dataset with a name, or all those of the table with that name.
func (e *Experiment) named(name string) ([]*dataset, error) {
	var known []string
	var found []*dataset
	for _, d := range e.datasets {
		known = lists.AppendNew(lists.AppendNew(known, d.family), d.name)
		if d.name == name || d.family == name {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, suggest.Unknown("dataset", name, known)
	}
	return found, nil
}

// A Dataset is one of a config's datasets, for tools that inspect the data.
type Dataset struct {
	Name     string
	Language string
	Splits   []string // train, dev and test first, of those it has

	// Load reads one of the splits, whole.
	Load func(split string) (*datasets.Split, error)
}

// File returns the format and the file behind a split of one of the config's
// datasets, whatever is then done to its rows. It reads nothing.
func (e *Experiment) File(dataset, split string) (format string, file settings.Source, ok bool) {
	for _, d := range e.datasets {
		if s := d.split(split); d.name == dataset && s != nil {
			return s.spec.Type, s.spec.Source("path"), true
		}
	}
	return "", file, false
}

// Encoding returns the encoding that the config names for a dataset's split, or "".
func (e *Experiment) Encoding(dataset, split string) string {
	for _, d := range e.datasets {
		if s := d.split(split); d.name == dataset && s != nil {
			return s.spec.Text("encoding")
		}
	}
	return ""
}

// Datasets returns the config's datasets as their files have them, so it leaves
// out those that are prepared from another.
func (e *Experiment) Datasets() []Dataset {
	var list []Dataset
	for _, d := range e.datasets {
		if d.derived && len(d.steps) > 0 {
			continue
		}
		var names []string
		for _, s := range d.splits {
			names = append(names, s.name)
		}
		list = append(list, Dataset{Name: d.name, Language: d.language, Splits: names, Load: func(name string) (*datasets.Split, error) {
			if s := d.split(name); s != nil {
				return s.load()
			}
			return nil, fault.Inputf("dataset %q: %w", d.name, suggest.Unknown("split", name, names))
		}})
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

// DatasetKeys returns the keys that a [[dataset]] has whatever its format.
func DatasetKeys() []settings.Key { return append(familyKeys(), foldKeys()...) }

func familyKeys() []settings.Key {
	return []settings.Key{
		{Name: "language", Kind: settings.Text, Help: "language of the texts, as a code such as eng or de"},
		{Name: "languages", Kind: settings.Texts, Help: `makes a dataset NAME/LANGUAGE for each, with "{language}" replaced in its keys`},
		{Name: "from", Kind: settings.Text, Help: "an earlier dataset, whose keys and steps this one inherits"},
		{Name: "evaluate", Kind: settings.Bool, Default: true, Help: "false for a dataset that has no cells, and only feeds others"},
	}
}

// takeKeys removes some keys from a table, and decodes them.
func takeKeys(table grid.Table, keys ...settings.Key) (*settings.Spec, error) {
	taken := grid.Table{}
	for _, key := range keys {
		if value, ok := table[key.Name]; ok {
			taken[key.Name] = value
			delete(table, key.Name)
		}
	}
	return settings.Decode("", keys, taken, nil)
}

// readFamily adds the dataset of a table, or one for each of its languages.
func (e *Experiment) readFamily(family string, table grid.Table) error {
	table = maps.Clone(table)
	delete(table, "name")
	own, err := takeKeys(table, familyKeys()...)
	if err != nil {
		return err
	}
	languages := own.Texts("languages")
	switch {
	case own.Has("language") && own.Has("languages"):
		return errors.New(`give "language" or "languages", not both`)
	case own.Has("languages") && len(languages) == 0:
		return errors.New(`key "languages": name one language or more`)
	case slices.ContainsFunc(e.datasets, func(d *dataset) bool { return d.family == family }):
		return fmt.Errorf("the name %q is used twice", family)
	}

	var members []*dataset
	if own.Has("from") {
		if members, err = e.heirs(family, own, table); err != nil {
			return err
		}
	} else {
		members = membersOf(family, own)
		for _, d := range members {
			d.table, d.languages = grid.Table{}, languages
			if d.language != "" {
				d.table["language"] = d.language
			}
		}
	}
	for _, d := range members {
		d.evaluate = own.Bool("evaluate")
		if err := e.readDataset(d, table); err != nil {
			return err
		}
	}
	return nil
}

// membersOf returns a table's datasets, as yet with only their names and languages.
func membersOf(family string, own *settings.Spec) []*dataset {
	if !own.Has("languages") {
		return []*dataset{{name: family, family: family, language: own.Text("language")}}
	}
	var members []*dataset
	for _, language := range own.Texts("languages") {
		members = append(members, &dataset{name: family + "/" + language, family: family, language: language})
	}
	return members
}

// heirs returns the datasets of a table that is "from" another, with what they
// inherit. Of a source that spans languages, the table's languages choose some.
// Of a single source, each is a copy for a step to translate.
func (e *Experiment) heirs(family string, own *settings.Spec, table grid.Table) ([]*dataset, error) {
	sources, err := e.named(own.Text("from"))
	if err != nil {
		return nil, fmt.Errorf(`key "from" names a dataset that stands above this one: %w`, err)
	}
	single := sources[0].name == own.Text("from")
	var have []string
	for _, source := range sources {
		have = append(have, source.language)
	}
	members := membersOf(family, own)
	if !own.Has("language") && !own.Has("languages") {
		if members[0].language = have[0]; !single {
			members = nil
			for _, language := range have {
				members = append(members, &dataset{name: family + "/" + language, family: family, language: language})
			}
		}
	}
	for _, d := range members {
		i := slices.Index(have, d.language)
		if _, prepares := table["prepare"]; i < 0 && (!single || !prepares) {
			return nil, fmt.Errorf(`dataset %q has no such language: %w; to translate, name one dataset under "from" and add a step`,
				own.Text("from"), suggest.Unknown("language", d.language, have))
		}
		d.heritage, d.derived = sources[max(i, 0)].heritage, true
	}
	return members, nil
}

// readDataset adds a dataset, with a table's keys in place of those that it has inherited.
func (e *Experiment) readDataset(d *dataset, table grid.Table) error {
	if slices.ContainsFunc(e.datasets, func(other *dataset) bool { return other.name == d.name }) {
		return fmt.Errorf("the name %q is used twice", d.name)
	}
	own := maps.Clone(table)
	if d.language != "" {
		own = withLanguage(own, d.language).(grid.Table)
	}
	choice, steps := grid.Table{}, own["prepare"]
	delete(own, "prepare")
	if _, declares := own["splits"].(grid.Table); d.derived && !declares && own["splits"] != nil {
		choice["splits"] = own["splits"]
		delete(own, "splits")
	}
	d.table = maps.Clone(d.table)
	maps.Copy(d.table, own)

	format, table, err := choose("format", d.table, e.registry.Formats, func(f datasets.Format) string { return f.Name })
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
	if d.only != nil {
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(d.only, name) })
	}
	if only, err := takeSplits(choice, names); err != nil {
		return err
	} else if only != nil {
		d.only = only
	}
	if err := e.readSteps(d, steps, names); err != nil {
		return err
	}
	if err := e.readSplits(d, format, names, tables); err != nil {
		return err
	}
	e.datasets = append(e.datasets, d)
	return nil
}

// takeSplits removes a table's list "splits" and checks it. It returns nil if there is none.
func takeSplits(table grid.Table, known []string) ([]string, error) {
	spec, err := takeKeys(table, settings.Key{Name: "splits", Kind: settings.Texts, Choices: known})
	if err != nil {
		return nil, err
	} else if spec.Has("splits") && len(spec.Texts("splits")) == 0 {
		return nil, errors.New(`key "splits": name one split or more, or leave the key out`)
	}
	return spec.Texts("splits"), nil
}

func (e *Experiment) readSplits(d *dataset, format datasets.Format, names []string, tables map[string]grid.Table) error {
	language, _ := d.table["language"].(string) // that of the files
	for _, name := range names {
		has, err := hasSplit(tables[name], language, d.languages)
		if err != nil {
			return fmt.Errorf("split %s: %w", name, err)
		} else if !has || d.only != nil && !slices.Contains(d.only, name) {
			continue
		}
		s, err := e.readSplit(d, name, format, tables[name])
		if err != nil {
			return fmt.Errorf("split %s: %w", name, err)
		}
		s.steps, s.prepared = stepsFor(name, d.steps)
		d.splits = append(d.splits, s)
	}
	return nil
}

// withLanguage replaces "{language}" in every text of a value.
func withLanguage(value any, language string) any {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, languageMark, language)
	case grid.Table:
		replaced := grid.Table{}
		for key, inner := range value {
			replaced[key] = withLanguage(inner, language)
		}
		return replaced
	case []any:
		replaced := make([]any, len(value))
		for i, inner := range value {
			replaced[i] = withLanguage(inner, language)
		}
		return replaced
	}
	return value
}
