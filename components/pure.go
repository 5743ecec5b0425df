package components

import (
	"slices"
)

// names returns the names of all the registry's rows, of whatever kind.
func (r *Registry) names() (names []string) {
	for _, row := range r.Tasks {
		names = append(names, string(row.Task))
	}
	for _, row := range r.Formats {
		names = append(names, row.Name)
	}
	for _, row := range r.Steps {
		names = append(names, row.Name)
	}
	for _, row := range r.Methods {
		names = append(names, row.Name)
	}
	for _, row := range r.Retrievers {
		names = append(names, row.Name)
	}
	for _, row := range r.Providers {
		names = append(names, row.Name)
	}
	for _, row := range r.Metrics {
		names = append(names, row.Name)
	}
	for _, row := range r.Checks {
		names = append(names, row.Name)
	}
	return names
}

// Impure returns the names of the rows whose results may depend on more than their settings, inputs and model
// replies. Those are the ones that were added to the built-in rows, unless Pure lists them.
func (r *Registry) Impure() []string {
	added := r.names()
	for _, name := range r.builtIn {
		if i := slices.Index(added, name); i >= 0 {
			added = slices.Delete(added, i, i+1)
		}
	}
	return slices.DeleteFunc(added, func(name string) bool { return slices.Contains(r.Pure, name) })
}
