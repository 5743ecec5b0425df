package grid

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// ChangedSettings names the settings of a cell's system to which two grids give different values.
func ChangedSettings(before, after *Grid, cell results.Cell) []string {
	old, changed := settingsOf(before.JobOf(cell)), settingsOf(after.JobOf(cell))
	if changed == nil {
		return []string{"grid"}
	}
	paths := lists.AppendNew(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(changed))...)
	return slices.DeleteFunc(paths, func(path string) bool { return old[path] == changed[path] })
}

// settingsOf returns, by path, all that makes a job's system the one that it is: its keys,
// the steps of its dataset, and the rows that it learns from. It returns nil for a nil job.
func settingsOf(j *Job) map[string]string {
	if j == nil {
		return nil
	}
	all := map[string]string{"method": j.Spec.Type}
	addSettings(all, "", j.Spec)
	dataset := j.Split.Dataset
	table := "dataset." + dataset.Family + "."
	for i, step := range dataset.Steps {
		path := table + "prepare." + strconv.Itoa(i+1)
		all[path] = fmt.Sprint(step.Spec.Type, step.Splits)
		addSettings(all, path+".", step.Spec)
	}
	if train := dataset.TrainingSplit(j.Split); train != nil {
		all[table+train.Name] = fmt.Sprint(train.File().SHA256, train.Spec.Floats("rows"), train.Spec.Text("sheet"))
	}
	return all
}

// addSettings leaves out the operational keys, and the files of which each split has its own.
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
