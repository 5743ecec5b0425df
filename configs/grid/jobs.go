package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// maxJobs is the size beyond which a grid is taken for a mistake.
const maxJobs = 100_000

// A Job is one variant on one split. It makes a cell for each of the method's outputs.
type Job struct {
	*Variant
	Split  *splits.Split
	Cells  []results.Cell // as yet without results
	Checks []*settings.Spec

	// NamedSplits are those that its settings ask for by name, for examples or for fine-tuning.
	NamedSplits []*splits.Split

	sharedRunFile error // why it may not run, if its run file is also that of another split
}

// TrainingSplits returns the splits that the job's method may learn from.
func (j *Job) TrainingSplits() []*splits.Split {
	if own := j.Split.Dataset.TrainingSplit(j.Split); own != nil {
		return append([]*splits.Split{own}, j.NamedSplits...)
	}
	return j.NamedSplits
}

// AllSplits returns the splits that the job's results may depend on.
func (j *Job) AllSplits() []*splits.Split {
	return append([]*splits.Split{j.Split}, j.TrainingSplits()...)
}

// Specs returns all the settings that the job rests on: its system's, the checks', and those of its splits.
func (j *Job) Specs() []*settings.Spec {
	specs := append([]*settings.Spec{j.Spec}, j.Checks...)
	for _, s := range j.AllSplits() {
		specs = append(specs, s.Specs()...)
	}
	return specs
}

// ItemModels returns the models that the job's method and checks may call.
func (j *Job) ItemModels() []*settings.Spec {
	return append(ModelsOf(j.Spec), ModelsOf(j.Checks...)...)
}

// AllModels returns every model that the job may call, for its items or for its datasets' steps.
func (j *Job) AllModels() []*settings.Spec {
	return append(j.ItemModels(), StepModels(j.AllSplits()...)...)
}

// readSystems lays out the jobs, and ties the published figures to their cells.
func readSystems(r *resolver) error {
	g := r.grid
	scored, err := scoredSplits(g)
	if err != nil {
		return err
	}
	anywhere, err := expandAll(r, nil, len(scored))
	if err := cmp.Or(err, checkAddedTables(r)); err != nil {
		return err
	}
	// Without run files, settings depend on a split only by its format, so a large grid is not expanded for each split.
	hasRunFiles := slices.ContainsFunc(anywhere, func(v *Variant) bool { return len(v.RunFiles) > 0 })
	byFormat := map[string][]*Variant{}
	for _, split := range scored {
		format := split.Format.Name
		if hasRunFiles || byFormat[format] == nil {
			byFormat[format], err = expandAll(r, split, len(scored))
			if err != nil {
				return err
			}
		}
		variants, err := withBaseline(r, byFormat[format], split)
		if err != nil {
			return err
		}
		for _, v := range variants {
			j := &Job{Variant: v, Split: split, Checks: g.Checks, NamedSplits: namedSplits(g, v.Spec, split)}
			for _, check := range g.Checks {
				j.NamedSplits = append(j.NamedSplits, namedSplits(g, check, split)...)
			}
			j.Cells = cellsOf(g, j)
			g.Jobs = append(g.Jobs, j)
		}
	}
	return readPublished(g, anywhere)
}

// scoredSplits returns the splits that get cells, and warns of a dataset that lacks one of them.
func scoredSplits(g *Grid) ([]*splits.Split, error) {
	var scored []*splits.Split
	var known []string
	for _, d := range g.Datasets {
		if !d.Evaluated {
			continue
		}
		for _, s := range d.Splits {
			known = append(known, s.Name)
		}
		for _, name := range g.Splits {
			if s := d.Split(name); s != nil {
				scored = append(scored, s)
			} else {
				g.Warnings = append(g.Warnings, fmt.Sprintf("dataset %q has no split %s, so it has no cells there", d.Name, name))
			}
		}
	}
	for _, name := range g.Splits {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no dataset has that split: %w; --split names the splits to run", suggest.Unknown("split", name, known))
		}
	}
	return scored, nil
}

// expandAll returns the variants of every system on a split. With a nil split, the settings are only checked.
func expandAll(r *resolver, on *splits.Split, splitCount int) ([]*Variant, error) {
	if len(r.config.Systems) == 0 {
		return nil, errors.New("there is no [[system]] table")
	}
	var all []*Variant
	var names []string
	for i, system := range r.config.Systems {
		name := system.Name()
		if given, ok := system.Fixed["name"]; name == "" || ok && given != name {
			return nil, fmt.Errorf(`system %d: key "name" is missing, or is not text in quotes`, i+1)
		}
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("system %q: the name is used twice: give each system its own", name)
		}
		names = append(names, name)
		if err := checkSize(system, splitCount, len(all)*splitCount); err != nil {
			return nil, fmt.Errorf("system %q: %w", name, err)
		}
		variants, err := expand(r, system, scope{on, []string{name}})
		if err != nil {
			return nil, fmt.Errorf("system %q: %w", name, err)
		}
		all = append(all, variants...)
	}
	return all, nil
}

// checkAddedTables refuses a table that --set added and no system uses. It was
// likely meant to change another table, which would then run unchanged.
func checkAddedTables(r *resolver) error {
	for _, path := range r.config.Added {
		section, name, _ := strings.Cut(path, ".")
		if section == Checks || r.used[path] {
			continue
		}
		others := slices.DeleteFunc(slices.Collect(maps.Keys(r.config.Named(section))), func(other string) bool { return other == name })
		return fmt.Errorf("--set adds %s, which no system uses: %w", path, suggest.Unknown(strings.TrimSuffix(section, "s"), name, others))
	}
	return nil
}

func checkSize(system *System, splitCount, jobsBefore int) error {
	size, factors := float64(splitCount), []string{fmt.Sprintf("%d splits", splitCount)}
	for _, axis := range system.Axes {
		size *= float64(len(axis.Values))
		factors = append(factors, fmt.Sprintf("%d of %s", len(axis.Values), axis.Key))
	}
	if repeats, ok := system.Fixed[repeatsKey].(int64); ok {
		size *= float64(repeats)
		factors = append(factors, fmt.Sprintf("%d repeats", repeats))
	}
	if size+float64(jobsBefore) > maxJobs {
		product := strings.Join(factors, " × ")
		return fmt.Errorf("%s make %.0f cells, and a config may have %d in all: shorten the axes", product, size, maxJobs)
	}
	return nil
}

// namedSplits returns the splits that a component's examples and fine-tuned models come from.
// A wrong name is passed over here, and reported only if the job is chosen.
func namedSplits(g *Grid, spec *settings.Spec, scored *splits.Split) []*splits.Split {
	var list []*splits.Split
	for key, value := range spec.Walk() {
		var sources splits.Datasets
		var choosesOnDev bool
		if model, ok := value.(*settings.Spec); ok && training.IsTuned(model) {
			sources, _ = g.TuningDatasets(model, scored.Dataset)
			_, choosesOnDev = training.Sources(model)
		} else if key.Kind == settings.Datasets {
			sources, _ = g.Datasets.ForTraining(value.([]string), scored.Dataset)
		}
		for _, d := range sources {
			list = append(list, d.TrainingSplit(scored))
			if choosesOnDev && scored.Folds() == 0 {
				list = append(list, d.Split(splits.Dev))
			}
		}
	}
	return slices.DeleteFunc(list, func(s *splits.Split) bool { return s == nil })
}

// Widen returns the grid that the config gives when it evaluates some further splits too,
// with all its cells. It returns g if that is no other grid, or the config cannot give it.
func (g *Grid) Widen(further []string) *Grid {
	wide := *g
	for _, name := range further {
		if slices.ContainsFunc(g.Datasets, func(d *splits.Dataset) bool { return d.Evaluated && d.Split(name) != nil }) {
			wide.Splits = splits.Insert(wide.Splits, name)
		}
	}
	if len(wide.Splits) == len(g.Splits) && g.Options.Repeat == nil { // a repeated grid has only some of its cells
		return g
	}
	wide.Jobs, wide.Chosen, wide.Figures, wide.Warnings = nil, nil, nil, nil
	r := newResolver(&wide)
	for _, path := range g.config.Added { // Load has seen that they are used
		r.used[path] = true
	}
	if readSystems(r) != nil {
		return g
	}
	return &wide
}
