package grid

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

// DatasetKeys returns the keys that a [[dataset]] has whatever its format.
func DatasetKeys() []settings.Key {
	return slices.Concat(familyKeys(), datasets.FieldKeys(), []settings.Key{datasets.DuplicatesKey()}, splits.FoldKeys())
}

// familyKeys say which datasets a table makes.
func familyKeys() []settings.Key {
	return []settings.Key{
		{Name: "language", Kind: settings.Text, Help: "language of the texts, as a code such as eng or de"},
		{Name: "languages", Kind: settings.Texts, Help: `makes a dataset NAME/LANGUAGE for each, with "{language}" replaced in its keys`},
		{Name: "from", Kind: settings.Text, Help: "an earlier dataset, whose keys and steps this one inherits"},
		{Name: "evaluate", Kind: settings.Bool, Default: true, Help: "false for a dataset that has no cells, and only feeds others"},
	}
}

// inherited is what a dataset passes on to those that are "from" it.
type inherited struct {
	table     Table    // the keys of its format and its files
	languages []string // of the table that names the files, if it has several
	only      []string // the splits that it is confined to; nil for all
	steps     []*splits.Step
}

// A datasetReader reads the [[dataset]] tables, in order.
type datasetReader struct {
	resolver  *resolver
	grid      *Grid
	inherited map[*splits.Dataset]inherited
}

func readDatasets(r *resolver) error {
	if len(r.config.Datasets) == 0 {
		return errors.New("there is no [[dataset]] table")
	}
	reader := &datasetReader{resolver: r, grid: r.grid, inherited: map[*splits.Dataset]inherited{}}
	for i, table := range r.config.Datasets {
		name, _ := table["name"].(string)
		if name == "" {
			return fmt.Errorf(`dataset %d: key "name" is missing, or is not text in quotes`, i+1)
		}
		if err := reader.readFamily(name, table); err != nil {
			return fmt.Errorf("dataset %q: %w", name, err)
		}
	}
	return nil
}

// readFamily adds the dataset of a table, or one for each of its languages.
func (r *datasetReader) readFamily(family string, table Table) error {
	table = maps.Clone(table)
	delete(table, "name")
	if _, isList := table["language"].([]any); isList {
		return errors.New(`key "language" takes one language: for a list, write "languages"`)
	}
	own, err := takeKeys(table, familyKeys()...)
	switch {
	case err != nil:
		return err
	case own.Has("language") && own.Has("languages"):
		return errors.New(`give "language" or "languages", not both`)
	case own.Has("languages") && len(own.Texts("languages")) == 0:
		return errors.New(`key "languages": name one language or more`)
	case slices.ContainsFunc(r.grid.Datasets, func(d *splits.Dataset) bool { return d.Family == family }):
		return fmt.Errorf("the name %q is used twice", family)
	}

	members := membersOf(family, own.Text("language"), own.Texts("languages"))
	if own.Has("from") {
		members, err = r.inherit(members, own, table["prepare"] != nil)
		if err != nil {
			return err
		}
	}
	for _, d := range members {
		if !own.Has("from") {
			r.inherited[d] = inherited{table: languageTable(d.Language), languages: own.Texts("languages")}
		}
		d.Evaluated = own.Bool("evaluate")
		if err := r.readDataset(d, table, own.Has("from")); err != nil {
			return err
		}
	}
	return nil
}

func languageTable(language string) Table {
	if language == "" {
		return Table{}
	}
	return Table{"language": language}
}

// membersOf returns a table's datasets, as yet with only their names and languages.
func membersOf(family, language string, languages []string) splits.Datasets {
	if languages == nil {
		return splits.Datasets{{Name: family, Family: family, Language: language}}
	}
	var members splits.Datasets
	for _, language := range languages {
		members = append(members, &splits.Dataset{Name: family + "/" + language, Family: family, Language: language})
	}
	return members
}

// inherit returns the datasets of a table that is "from" another, and notes what each inherits.
// A table that names no language gets those of its source. Otherwise it chooses among the
// source's languages or, if the source is one dataset, makes a copy for a step to translate.
func (r *datasetReader) inherit(members splits.Datasets, own *settings.Spec, hasSteps bool) (splits.Datasets, error) {
	from := own.Text("from")
	sources, err := r.grid.Datasets.Named(from)
	if err != nil {
		return nil, fmt.Errorf(`key "from" names a dataset that stands above this one: %w`, err)
	}
	single := sources[0].Name == from
	var languages []string
	for _, source := range sources {
		languages = append(languages, source.Language)
	}
	switch {
	case own.Has("language") || own.Has("languages"):
	case single:
		members[0].Language = languages[0]
	default:
		members = membersOf(members[0].Family, "", languages)
	}
	for _, d := range members {
		i := slices.Index(languages, d.Language)
		if i < 0 && (!single || !hasSteps) {
			return nil, fmt.Errorf(`dataset %q has no such language: %w; to translate, name one dataset under "from" and add a step`,
				from, suggest.Unknown("language", d.Language, languages))
		}
		r.inherited[d] = r.inherited[sources[max(i, 0)]]
	}
	return members, nil
}

// readDataset adds a dataset, whose table's keys replace those that it has inherited.
func (r *datasetReader) readDataset(d *splits.Dataset, table Table, isFromAnother bool) error {
	if slices.ContainsFunc(r.grid.Datasets, func(other *splits.Dataset) bool { return other.Name == d.Name }) {
		return fmt.Errorf("the name %q is used twice", d.Name)
	}
	own := maps.Clone(table)
	if d.Language != "" {
		own = withLanguage(own, d.Language).(Table)
	}
	prepare := own["prepare"]
	delete(own, "prepare")
	// As a table, "splits" declares splits. As a list, it chooses among the inherited ones.
	choice := Table{}
	if _, declares := own["splits"].(Table); isFromAnother && !declares && own["splits"] != nil {
		choice["splits"] = own["splits"]
		delete(own, "splits")
	}
	keys := r.inherited[d]
	keys.table = maps.Clone(keys.table)
	maps.Copy(keys.table, own)

	format, formatKeys, err := r.takeFormat(keys.table)
	if err != nil {
		return err
	}
	if err := expandFolder(format, formatKeys, r.grid.Files); err != nil {
		return err
	}
	names, tables, err := splitTables(format, formatKeys)
	if err != nil {
		return err
	}
	if keys.only != nil {
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(keys.only, name) })
	}
	only, err := takeSplits(choice, names)
	if err != nil {
		return err
	}
	if only != nil {
		keys.only = only
	}
	steps, err := readSteps(r.resolver, prepare, d.Language, names)
	if err != nil {
		return err
	}
	keys.steps = slices.Concat(keys.steps, steps)

	d.FileLanguage, _ = keys.table["language"].(string)
	d.Steps, d.Derived = keys.steps, isFromAnother && len(keys.steps) > 0
	for _, name := range names {
		if err := r.readSplit(d, name, format, tables[name], keys); err != nil {
			return fmt.Errorf("split %s: %w", name, err)
		}
	}
	r.grid.Datasets, r.inherited[d] = append(r.grid.Datasets, d), keys
	return nil
}

// takeFormat returns the format that a table names, and the table's other keys.
func (r *datasetReader) takeFormat(table Table) (datasets.Format, Table, error) {
	g := r.grid
	format, rest, err := takeRow("format", table, g.Registry.Formats, func(f datasets.Format) string { return f.Name })
	if err == nil && !format.Serves(g.Task.Task) {
		served := strings.Trim(fmt.Sprint(format.Tasks), "[]")
		err = fmt.Errorf("format %q is not for the task %s, but for %s", format.Name, g.Task.Task, served)
	}
	return format, rest, err
}

// readSplit gives a dataset one of its table's splits, unless the dataset goes without that one.
func (r *datasetReader) readSplit(d *splits.Dataset, name string, format datasets.Format, table Table, keys inherited) error {
	hasSplit, err := takeLanguages(table, d.FileLanguage, keys.languages)
	if err != nil {
		return err
	}
	if !hasSplit || keys.only != nil && !slices.Contains(keys.only, name) {
		return nil
	}
	spec, err := r.resolver.linker().decode(format.Name, splits.Keys(format), table)
	if err != nil {
		return err
	}
	g := r.grid
	err = d.Add(name, format, spec, func() (*datasets.Split, error) {
		if err := g.Files.Check(spec); err != nil {
			return nil, err
		}
		return format.Load(g.Task.Shape, spec)
	})
	if err != nil {
		return err
	}
	return findStepSources(g, d.Split(name))
}

// withLanguage replaces "{language}" in every text of a value.
func withLanguage(value any, language string) any {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, splits.LanguageMark, language)
	case Table:
		replaced := Table{}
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
