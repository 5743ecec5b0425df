package experiments

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// What submit asks of a config, so that the system that it runs is the one that was scored.

// namedSplit returns a split of one of the config's datasets, or nil.
func (e *Experiment) namedSplit(dataset, split string) *split {
	for _, d := range e.datasets {
		if d.name == dataset {
			return d.split(split)
		}
	}
	return nil
}

// FileLanguage returns the language of a dataset's files, which a step may translate into another, or "".
func (e *Experiment) FileLanguage(dataset, split string) (language string) {
	if s := e.namedSplit(dataset, split); s != nil {
		language, _ = s.dataset.table["language"].(string)
	}
	return language
}

// HasFolds reports whether a split is cross-validated.
func (e *Experiment) HasFolds(dataset, split string) bool {
	s := e.namedSplit(dataset, split)
	return s != nil && s.folds() > 0
}

// TrainsOnOtherFile reports whether a dataset has a train split that is not read from the file of one of its splits.
func (e *Experiment) TrainsOnOtherFile(dataset, split string) bool {
	s, train := e.namedSplit(dataset, split), e.namedSplit(dataset, trainSplit)
	return s != nil && train != nil && !s.sameFile(train)
}

// ChangedSettings names the settings of a cell's system that another experiment gives other values.
func (e *Experiment) ChangedSettings(other *Experiment, cell results.Cell) []string {
	before, after := e.settingsOf(cell), other.settingsOf(cell)
	if after == nil {
		return []string{"grid"}
	}
	paths := lists.AppendNew(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))...)
	return slices.DeleteFunc(paths, func(path string) bool { return before[path] == after[path] })
}

// settingsOf returns, by path, what makes a cell's system the one that it is: its keys, the steps of its
// dataset, and the rows that it learnt from. It is nil if the experiment has no such cell.
func (e *Experiment) settingsOf(cell results.Cell) map[string]string {
	for _, j := range e.jobs {
		if !slices.ContainsFunc(j.cells, func(c results.Cell) bool { return c.Name() == cell.Name() }) {
			continue
		}
		all := map[string]string{"method": j.spec.Type}
		addSettings(all, "", j.spec)
		table := "dataset." + j.dataset.family + "."
		for i, step := range j.dataset.steps {
			path := table + "prepare." + strconv.Itoa(i+1)
			all[path] = fmt.Sprint(step.spec.Type, step.splits)
			addSettings(all, path+".", step.spec)
		}
		if taught := j.dataset.taughtSplit(j.split); taught != nil {
			all[table+taught.name] = fmt.Sprint(taught.spec.Source("path").SHA256, taught.spec.Floats("rows"))
		}
		return all
	}
	return nil
}

// addSettings leaves out the operational keys, and the files that each split has its own of.
func addSettings(all map[string]string, prefix string, spec *settings.Spec) {
	for key, value := range spec.All() {
		if key.Operational || key.OfSplit != "" {
			continue
		}
		switch value := value.(type) {
		case settings.Source:
			all[prefix+key.Name] = value.SHA256
		case *settings.Spec:
			all[prefix+key.Name] = value.Name + " " + value.Type
			addSettings(all, prefix+key.Name+".", value)
		default:
			all[prefix+key.Name] = fmt.Sprint(value)
		}
	}
}
