package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/settings"
)

// splitTables sorts a dataset's keys into one table for each split. Each has the
// split's own keys, with "dev_qrels" as "qrels", and the keys that all splits share.
// The standard splits can be named at the top of the dataset's table, and any under "splits".
func splitTables(format datasets.Format, table Table) (names []string, tables map[string]Table, err error) {
	declared, ok := cmp.Or(table["splits"], any(Table{})).(Table)
	if !ok {
		return nil, nil, errors.New(`a dataset's "splits" is a table, as in splits.dev-test = "file.csv"; ` +
			"the list of splits to run goes at the top of the config")
	}
	delete(table, "splits")
	shared := settings.Names(slices.Concat(format.Keys, datasets.FieldKeys(), splits.FoldKeys()))
	shared = append(shared, "language", datasets.DuplicatesKey().Name)
	known := slices.Concat(shared, splits.Standard(), []string{"name", "format", "languages", "splits", "from", "prepare", "evaluate"})

	tables = map[string]Table{}
	for _, name := range slices.Concat(splits.Standard(), slices.Sorted(maps.Keys(declared))) {
		value := declared[name]
		if top, ok := table[name]; ok && slices.Contains(splits.Standard(), name) {
			if value != nil {
				return nil, nil, fmt.Errorf("the split %s is given twice", name)
			}
			value = top
			delete(table, name)
		}
		if value == nil || tables[name] != nil {
			continue
		}
		names, tables[name] = append(names, name), splitTable(value)
		for _, key := range format.SplitKeys {
			prefixed := name + "_" + key.Name
			if value, ok := table[prefixed]; ok {
				tables[name][key.Name] = value
				delete(table, prefixed)
			}
			known = append(known, prefixed)
		}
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

// splitTable returns a copy of the table of a split, which may be given by its path alone.
func splitTable(value any) Table {
	if table, ok := value.(Table); ok {
		return maps.Clone(table)
	}
	return Table{"path": value}
}

// takeLanguages removes a split's keys "languages" and "except", and reports whether they let one language have the split.
func takeLanguages(split Table, language string, languages []string) (bool, error) {
	has := true
	for _, key := range []string{"languages", "except"} {
		if _, given := split[key]; !given {
			continue
		}
		if languages == nil {
			return false, fmt.Errorf(`key %q applies only when the dataset has the key "languages"`, key)
		}
		spec, err := takeKeys(split, settings.Key{Name: key, Kind: settings.Texts, Choices: languages})
		if err != nil {
			return false, err
		}
		listed := slices.Contains(spec.Texts(key), language)
		has = has && listed == (key == "languages")
	}
	return has, nil
}

// takeSplits removes a table's list "splits" and checks it. It returns nil if there is none.
func takeSplits(table Table, known []string) ([]string, error) {
	spec, err := takeKeys(table, settings.Key{Name: "splits", Kind: settings.Texts, Choices: known})
	if err != nil {
		return nil, err
	}
	if spec.Has("splits") && len(spec.Texts("splits")) == 0 {
		return nil, errors.New(`key "splits": name one split or more, or leave the key out`)
	}
	return spec.Texts("splits"), nil
}

// readSteps reads a dataset's "prepare", which is one step or a list of them.
func readSteps(r *resolver, prepare any, language string, splitNames []string) ([]*splits.Step, error) {
	entries, isList := prepare.([]any)
	if !isList && prepare != nil {
		entries = []any{prepare}
	}
	var steps []*splits.Step
	for i, entry := range entries {
		step, err := readStep(r, entry, splitNames)
		if err != nil {
			return nil, fmt.Errorf(`key "prepare": step %d: %w`, i+1, err)
		}
		step.Language = language
		steps = append(steps, step)
	}
	return steps, nil
}

func readStep(r *resolver, entry any, splitNames []string) (*splits.Step, error) {
	if name, ok := entry.(string); ok {
		entry = Table{"method": name}
	}
	table, ok := entry.(Table)
	if !ok {
		return nil, errors.New(`want a table, as in { method = "tidy" }`)
	}
	method, table, err := takeRow("method", table, r.grid.Registry.Steps, func(d preparation.Definition) string { return d.Name })
	if err != nil {
		return nil, err
	}
	step := &splits.Step{Result: method.Result}
	step.Splits, err = takeSplits(table, splitNames)
	if err != nil {
		return nil, err
	}
	keys := append(slices.Clip(method.Keys), settings.Key{Name: "splits"}) // so that a misspelt "splits" gets a suggestion
	step.Spec, err = r.linker().decode(method.Name, keys, table)
	return step, err
}

// findStepSources lists the splits that the fine-tuned models of a split's steps learn from.
// They belong to datasets that stand above the split's own, so no step depends on itself.
func findStepSources(g *Grid, split *splits.Split) error {
	for _, model := range StepModels(split) {
		if !training.IsTuned(model) {
			continue
		}
		if names, _ := training.Sources(model); names == nil {
			return fmt.Errorf(`a step uses the fine-tuned model %q, which needs "train.on" to name a dataset above this one`, model.Name)
		}
		if _, err := g.TuningDatasets(model, split.Dataset); err != nil {
			return fmt.Errorf("models.%s: %w", model.Name, err)
		}
		if split.Folds() > 0 {
			return fmt.Errorf("a step uses the fine-tuned model %q, which could have learnt from the held-out fold: "+
				`use a plain model, or remove "folds"`, model.Name)
		}
	}
	for _, step := range split.Steps {
		split.StepSources = append(split.StepSources, namedSplits(g, step.Spec, split)...)
	}
	if paid := StepModels(split.StepSources...); paid != nil {
		return fmt.Errorf("a step uses a fine-tuned model, and its own training rows are prepared by the model %q: "+
			"train it on a dataset whose steps call no model", paid[0].Name)
	}
	return nil
}
