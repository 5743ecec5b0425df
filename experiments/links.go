package experiments

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

// maxLinks bounds the retrievers and models behind one cell, since tables that
// each name another twice would otherwise double without end.
const maxLinks = 1000

// maxNesting does the same for systems that name systems.
const maxNesting = 3

// A linker follows the references of one cell's settings to files, models and
// retrievers.
type linker struct {
	*Experiment
	scope
	overrides []*override
	open      []string // the named retrievers being decoded, to catch a cycle
	deriving  []string // likewise, the models
	links     int
	runFiles  []string // as in variant
	respelled bool     // a value was changed to what it meant in format 1, so the variant is not merged with one that has that value
}

// An override is a cell's value for a setting of a [models] or [retrievers] table.
type override struct {
	section, name, path string
	value               any
	used                bool // the cell refers to that table
}

// listKeys fills retrieverKeys and providerKeys.
func (e *Experiment) listKeys() {
	e.retrieverKeys, e.providerKeys = map[string][]settings.Key{}, map[string][]settings.Key{}
	for _, retriever := range e.registry.Retrievers {
		e.retrieverKeys[retriever.Name] = retriever.AllKeys()
	}
	for _, provider := range e.registry.Providers {
		e.providerKeys[provider.Name] = provider.AllKeys()
	}
}

// checkNamedTables decodes every [models] and [retrievers] table, used or not.
func (e *Experiment) checkNamedTables() error {
	for _, name := range slices.Sorted(maps.Keys(e.config.Models)) {
		if _, err := (&linker{Experiment: e}).model(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.config.Retrievers)) {
		if _, err := (&linker{Experiment: e}).retriever(name, false); err != nil {
			return err
		}
	}
	e.referred = e.referredByData() // from here on, a reference is a use
	return nil
}

func (l *linker) link(kind settings.Kind, value any) (any, error) {
	if l.links++; l.links > maxLinks {
		return nil, fmt.Errorf("one cell refers to more than %d retrievers, models and files", maxLinks)
	}
	name, _ := value.(string)
	switch kind {
	case settings.Model:
		return l.model(name)
	case settings.System:
		return l.system(name)
	case settings.Retriever:
		return l.retriever(value, false)
	}
	return l.files.source(kind, name), nil
}

// decode is decodeTable for a table that takes no defaults from the dataset's format.
func (l *linker) decode(typ string, keys []settings.Key, table grid.Table) (*settings.Spec, error) {
	return l.decodeTable(typ, keys, table, false)
}

// decodeTable is settings.Decode with this linker. It gives built-in prompts names
// that a stored run can keep them by, and fills in the paths of a split's files.
//
// The defaults of the dataset's format apply only if final is set: to a system's
// own table, and to the retriever whose ranking the system answers with.
func (l *linker) decodeTable(typ string, keys []settings.Key, table grid.Table, final bool) (*settings.Spec, error) {
	table = l.withFormerDefaults(keys, table)
	for _, key := range settings.Applicable(keys, table) {
		value, given := table[key.Name]
		text, isText := value.(string)
		_, isTable := value.(grid.Table)
		standard := l.formatValue(key.FromFormat)
		switch {
		case key.Kind == settings.Prompt && !given && key.Default != nil:
			table = grid.With(table, key.Name, l.files.builtin(typ, key))
		case key.OfSplit != "" && isText:
			table = grid.With(table, key.Name, l.splitFile(key.OfSplit, text))
		case !final || standard == nil:
		case key.Kind != settings.Retriever && !given:
			table = grid.With(table, key.Name, standard)
		case key.Kind == settings.Retriever && (isText || isTable):
			retriever, err := l.retriever(value, true)
			if err != nil {
				return nil, fmt.Errorf("key %q: %w", key.Name, err)
			}
			table = grid.With(table, key.Name, retriever)
		}
	}
	return settings.Decode(typ, keys, table, l.link)
}

// formatValue returns what the format of the split states, or nil. The official
// depth is for the final ranking alone, so a voter does not get it.
func (l *linker) formatValue(name settings.FormatValue) any {
	if l.split == nil {
		return nil
	}
	format, isVoter := l.split.format, len(l.voting) > 1
	switch {
	case name == settings.FormatDepth && format.Depth > 0 && !isVoter:
		return format.Depth
	case name == settings.FormatQuestion && format.Question != "":
		return format.Question
	}
	return nil
}

// table returns a named table as this cell sees it.
func (l *linker) table(section, name string) (grid.Table, bool) {
	table, ok := l.config.Named(section)[name]
	if ok && l.referred != nil {
		l.referred[section+"."+name] = true
	}
	for _, o := range l.overrides {
		if o.section == section && o.name == name {
			table, o.used = grid.With(table, o.path, o.value), true
		}
	}
	return table, ok
}

func (l *linker) model(name string) (*settings.Spec, error) {
	table, ok := l.table(grid.Models, name)
	if !ok {
		err := suggest.Unknown("model", name, slices.Collect(maps.Keys(l.config.Models)))
		return nil, fmt.Errorf("%w: a model is declared in a [models.NAME] table", err)
	}
	if slices.Contains(l.deriving, name) {
		return nil, fmt.Errorf("the model derives from itself: %s → %s", strings.Join(l.deriving, " → "), name)
	}
	l.deriving = append(l.deriving, name)
	spec, err := l.decodeModel(table)
	l.deriving = l.deriving[:len(l.deriving)-1]
	if err == nil {
		err = models.CheckSecrets(spec)
	}
	if err == nil && l.options.Repeat == nil { // a stored run names the variables of another machine
		err = models.CheckKeyName(spec)
	}
	if err != nil {
		return nil, fmt.Errorf("models.%s: %w", name, err)
	}
	spec.Name = name
	return spec, nil
}

// system returns the settings of each of a system's variants, named as its cells are.
func (l *linker) system(name string) ([]*settings.Spec, error) {
	system, err := suggest.Find("system", name, l.config.Systems, (*grid.System).Name)
	if err != nil {
		return nil, err
	} else if slices.Contains(l.voting, name) {
		return nil, fmt.Errorf("the system refers to itself: %s → %s", strings.Join(l.voting, " → "), name)
	} else if len(l.voting) > maxNesting {
		return nil, fmt.Errorf("votes among votes go more than %d deep", maxNesting)
	} else if err := checkSize(system, 1, 0); err != nil {
		return nil, err
	}
	variants, err := l.expand(system, scope{l.split, append(slices.Clip(l.voting), name)})
	if err != nil {
		return nil, fmt.Errorf("system %q: %w", name, err)
	}
	specs := make([]*settings.Spec, len(variants))
	for i, v := range variants {
		specs[i], v.spec.Name = v.spec, v.label()
		l.runFiles = append(l.runFiles, v.runFiles...)
	}
	return specs, nil
}

// retriever returns the retriever of an inline table, of a [retrievers] table, or
// of a method's name. It is final if its ranking is the system's answer.
func (l *linker) retriever(value any, final bool) (*settings.Spec, error) {
	if inline, ok := value.(grid.Table); ok {
		return l.retrieverTable(inline, final)
	}
	name, _ := value.(string)
	table, ok := l.table(grid.Retrievers, name)
	if !ok {
		names := slices.Collect(maps.Keys(l.config.Retrievers))
		for _, def := range l.registry.Retrievers {
			names = append(names, def.Name)
		}
		if !slices.Contains(names, name) {
			return nil, suggest.Unknown("retriever", name, names)
		}
		return l.retrieverTable(grid.Table{"method": name}, final)
	}

	if slices.Contains(l.open, name) {
		return nil, fmt.Errorf("the retriever refers to itself: %s → %s", strings.Join(l.open, " → "), name)
	}
	l.open = append(l.open, name)
	spec, err := l.retrieverTable(table, final)
	l.open = l.open[:len(l.open)-1]
	if err != nil {
		return nil, fmt.Errorf("retrievers.%s: %w", name, err)
	}
	spec.Name = name
	return spec, nil
}

func (l *linker) retrieverTable(table grid.Table, final bool) (*settings.Spec, error) {
	def, table, err := choose("method", table, l.registry.Retrievers, func(d retrievers.Definition) string { return d.Name })
	if err != nil {
		return nil, err
	}
	return l.decodeTable(def.Name, l.retrieverKeys[def.Name], table, final)
}

// choose returns the registry row that a table names under key, and the table
// without that key.
func choose[Row any](key string, table grid.Table, rows []Row, nameOf func(Row) string) (Row, grid.Table, error) {
	name, ok := table[key].(string)
	if !ok {
		var none Row
		names := make([]string, len(rows))
		for i, row := range rows {
			names[i] = nameOf(row)
		}
		if _, given := table[key]; given {
			return none, nil, fmt.Errorf("key %q: want one name in quotes (a system's axes go under grid)", key)
		}
		if slip, ok := suggest.Nearest(key, slices.Sorted(maps.Keys(table))); ok {
			return none, nil, suggest.Unknown("key", slip, []string{key})
		}
		return none, nil, fmt.Errorf("key %q is missing: choose from %s", key, strings.Join(names, ", "))
	}
	row, err := suggest.Find(key, name, rows, nameOf)
	rest := maps.Clone(table)
	delete(rest, key)
	return row, rest, err
}
