package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
)

// A runEntry is one run as the command runs lists it.
type runEntry struct {
	Number  int      `json:"number"`
	Date    string   `json:"date"`
	Note    string   `json:"note,omitempty"`
	Name    string   `json:"name"`
	Splits  []string `json:"splits,omitempty"`
	Limit   int      `json:"limit,omitempty"`
	Cells   int      `json:"cells"`
	Failed  int      `json:"failed"`          // items
	Changes []string `json:"changes"`         // since the run listed before it
	Error   string   `json:"error,omitempty"` // why it cannot be read
}

// A runOutline is as much of a run as tells it from another. Each map has a text that changes with the thing that its key names.
type runOutline struct {
	runEntry
	version      string
	config       map[string]string // nil if the run has none
	files, cells map[string]string
}

// describeRuns holds one summary at a time, since each may be large.
func describeRuns(dir string, runs []results.Run) (entries []runEntry, err error) {
	var before *runOutline
	for _, run := range runs {
		o := &runOutline{runEntry: runEntry{Number: run.Number, Date: run.Date, Note: run.Note, Name: run.Name, Changes: []string{}}}
		err := o.read(history.Name(dir, run.Number))
		switch {
		case errors.Is(err, fault.ErrNewer):
			return nil, err
		case err != nil:
			o.Error = err.Error()
		default:
			o.Changes, before = o.changesSince(before), o
		}
		entries = append(entries, o.runEntry)
	}
	return entries, nil
}

func (o *runOutline) read(name string) error {
	summary, err := results.ReadSummary(name)
	if err != nil {
		return err
	}
	o.Limit, o.Cells = summary.Limit, len(summary.Cells)
	o.files, o.cells = map[string]string{}, map[string]string{}
	for _, cell := range summary.Cells {
		if cell.Split != "" {
			o.Splits = lists.AppendNew(o.Splits, cell.Split)
		}
		o.Failed += cell.Failed
		o.cells[cell.Name()] = digest(cell)
	}
	if p := summary.Provenance; p != nil {
		o.version = p.Version
		for _, file := range p.Files {
			o.files[file.Name] = file.SHA256
		}
	}
	if text, err := folders.ReadFile(name, folders.ConfigFile); err == nil {
		o.config = configKeys(string(text))
	}
	return nil
}

func digest(value any) string {
	text, _ := json.Marshal(value) // it was read from JSON or TOML
	sum := sha256.Sum256(text)
	return string(sum[:])
}

// configKeys returns a digest of each of a config's settings, by the path that --set takes.
func configKeys(text string) map[string]string {
	c, err := grid.Parse(text)
	if err != nil {
		return nil
	}
	keys := map[string]string{}
	add := func(prefix string, table grid.Table) {
		for key, value := range table {
			keys[prefix+key] = digest(value)
		}
	}
	add("", c.Top)
	for i, table := range c.Datasets {
		add(fmt.Sprintf("%s.%v.", grid.Datasets, cmp.Or[any](table["name"], i+1)), table)
	}
	for _, section := range []string{grid.Models, grid.Retrievers, grid.Checks} {
		for name, table := range c.Named(section) {
			add(section+"."+name+".", table)
		}
	}
	for _, system := range c.Systems {
		prefix := grid.Systems + "." + system.Name() + "."
		add(prefix, grid.With(system.Fixed, "name", system.Name())) // --set spells a name out
		for _, axis := range system.Axes {
			keys[prefix+"grid."+axis.Key] = digest(axis.Values)
		}
	}
	for _, table := range c.Published {
		delete(table, grid.ChangedKey) // it only repeats the other changes
	}
	keys[grid.Published] = digest(c.Published)
	return keys
}

func (o *runOutline) changesSince(before *runOutline) []string {
	if before == nil {
		return []string{}
	}
	var changes []string
	note := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, fmt.Sprintf(format, args...))
		}
	}
	added, changed, dropped := differing(before.config, o.config)
	keys := slices.Concat(changed, added, dropped)
	note(o.Name != before.Name, "another config, %s", o.Name)
	note(o.Name == before.Name && o.config != nil && before.config != nil && len(keys) > 0, "config: %s", lists.FirstFew(keys, 3))
	_, files, _ := differing(before.files, o.files)
	note(len(files) > 0, "files: %s", lists.FirstFew(files, 3))
	note(!slices.Equal(o.Splits, before.Splits), "splits: %s", strings.Join(o.Splits, ", "))
	note(o.Limit != before.Limit && o.Limit > 0, "--limit %d", o.Limit)
	note(o.Limit != before.Limit && o.Limit == 0, "no --limit")
	note(o.version != before.version && o.version != "" && before.version != "", "claimgrid %s", o.version)

	added, changed, dropped = differing(before.cells, o.cells)
	note(len(added) > 0, "%s added", english.Plural(len(added), "cell", ""))
	note(len(changed) > 0, "%s changed", english.Plural(len(changed), "cell", ""))
	note(len(dropped) > 0, "%s dropped", english.Plural(len(dropped), "cell", ""))
	note(changes == nil, "nothing")
	return changes
}

// differing returns the keys that only after has, those whose values differ, and those that only before has.
func differing(before, after map[string]string) (added, changed, dropped []string) {
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if old, found := before[key]; !found {
			added = append(added, key)
		} else if old != after[key] {
			changed = append(changed, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, found := after[key]; !found {
			dropped = append(dropped, key)
		}
	}
	return added, changed, dropped
}
