package grid

import (
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/settings"
)

// A config's figures are for its systems and data as written. Once --set has changed what a figure
// rests on, the two can't be compared. A stored config has the assignments applied, so its [[published]]
// tables keep their paths, and a replay gives the same verdicts.

// ChangedKey lists those paths in a [[published]] table.
const ChangedKey = "changed"

// assign is Set, and keeps the path unless the config had that value already.
func (c *Config) assign(assignment string) error {
	before := c.Text()
	if err := c.Set(assignment); err != nil {
		return err
	}
	path, _, _ := settings.ParseAssignment(assignment) // Set has parsed it
	if path == Published {
		keepTrailingZeros(c.Published, assignment)
	}
	if c.Text() != before {
		c.assigned = append(c.assigned, path)
	}
	return nil
}

// A subject is what a figure is a score of.
type subject struct {
	variant  *Variant
	datasets splits.Datasets
	metric   string
	terms    map[string]string // that picked out the variant
}

// restsOn reports whether an assignment to a path may have changed the subject's score.
func (s subject) restsOn(g *Grid, path string) bool {
	section, rest, _ := strings.Cut(path, ".")
	switch section {
	case Datasets, Datasets + "s":
		return s.restsOnDataset(g, rest)
	case Systems, Systems + "s":
		var names []string
		for _, system := range g.config.Systems {
			names = append(names, system.Name())
		}
		name, key, _ := CutName(section, rest, names)
		if name == s.variant.System {
			return s.turnsOn(s.variant.Spec, strings.Trim(strings.TrimPrefix(key, "grid."), `"`))
		}
		return slices.ContainsFunc(s.linked(g, Systems), func(spec *settings.Spec) bool { return strings.HasPrefix(spec.Name+" ", name+" ") })
	case Models, Retrievers, Checks:
		name, key, _ := CutName(section, rest, slices.Collect(maps.Keys(g.config.Named(section))))
		if section == Checks {
			return name == s.metric
		}
		if section == Retrievers && name == s.variant.writtenMethod {
			return s.turnsOn(s.variant.Spec, key)
		}
		return s.terms[path] == "" &&
			slices.ContainsFunc(s.linked(g, section), func(spec *settings.Spec) bool { return spec.Name == name && !isOperational(spec, key) })
	}
	return false
}

// turnsOn reports whether the score turns on one of its system's keys. A key that the figure has a term for still has the source's value.
func (s subject) turnsOn(spec *settings.Spec, key string) bool {
	return s.terms[key] == "" && !isOperational(spec, key)
}

func isOperational(spec *settings.Spec, path string) bool {
	whole, _ := spec.Key(path)
	root, _ := spec.Key(rootKey(path))
	return whole.Operational || root.Operational
}

// restsOnDataset is false only for a choice of languages or slices, and for
// a dataset that is scored beside the subject's and does not feed it.
func (s subject) restsOnDataset(g *Grid, path string) bool {
	var families []string
	for _, d := range g.Datasets {
		families = append(families, d.Family)
	}
	name, key, _ := CutName(Datasets, path, families)
	if key == "languages" || key == "slices" {
		return false
	}
	if slices.ContainsFunc(s.datasets, func(d *splits.Dataset) bool { return d.Family == name || d.Derived }) {
		return true
	}
	for _, spec := range s.specs(g) {
		for key := range spec.Walk() {
			if key.Kind == settings.Datasets {
				return true
			}
		}
	}
	return false
}

// specs returns the settings of the subject's system, of its datasets' steps, and of its metric if that is a check.
func (s subject) specs(g *Grid) []*settings.Spec {
	specs := []*settings.Spec{s.variant.Spec}
	for _, d := range s.datasets {
		for _, step := range d.Steps {
			specs = append(specs, step.Spec)
		}
	}
	for _, check := range g.Checks {
		if check.Name == s.metric {
			specs = append(specs, check)
		}
	}
	return specs
}

// linked returns the tables of a section that those settings name, at any depth.
func (s subject) linked(g *Grid, section string) (tables []*settings.Spec) {
	kind := map[string]settings.Kind{Models: settings.Model, Retrievers: settings.Retriever, Systems: settings.System}[section]
	for _, spec := range s.specs(g) {
		for key, value := range spec.Walk() {
			if table, ok := value.(*settings.Spec); ok && key.Kind == kind {
				tables = append(tables, table)
			}
		}
	}
	return tables
}
