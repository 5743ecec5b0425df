package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
)

// chooseJobs marks the jobs that will run.
func (e *Experiment) chooseJobs() error {
	if repeat := e.options.Repeat; repeat != nil {
		// Ids are not compared, since a later version may have more settings to hash.
		stored := map[string]bool{}
		for _, cell := range repeat.Summary.Cells {
			stored[cell.Name()] = true
		}
		e.jobs = slices.DeleteFunc(e.jobs, func(j *job) bool { return !stored[j.cells[0].Name()] })
	}

	if len(e.options.Only) == 0 {
		for _, j := range e.jobs {
			j.chosen = true
		}
		return nil
	}

	wanted := map[string][]string{}
	for _, term := range e.options.Only {
		key, values, ok := strings.Cut(term, "=")
		if !ok {
			key, values = "system", term
		}
		wanted[key] = append(append(wanted[key], values), strings.Split(values, ",")...)
	}
	offered := map[string][]string{} // the values that the grid has, by key
	chosen := 0
	for _, j := range e.jobs {
		traits := j.traits()
		if j.chosen = hasAll(traits, wanted); j.chosen {
			chosen++
		}
		for key, values := range traits {
			offered[key] = append(offered[key], values...)
		}
	}
	if err := checkTerms(wanted, offered); err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	if chosen == 0 {
		return fmt.Errorf("--only: no cell has all of %s", strings.Join(e.options.Only, " and "))
	}
	return nil
}

// traits returns what a filter can know a variant by.
func (v *variant) traits() map[string][]string {
	traits := map[string][]string{"system": {v.system}, "method": {v.alias}}
	for key, value := range v.params() {
		traits[key] = append(traits[key], results.Axis{Value: value}.Text())
	}
	return traits
}

// traits returns what a filter can know a job by.
func (j *job) traits() map[string][]string {
	cell, traits := j.cells[0], j.variant.traits()
	traits["dataset"], traits["split"] = []string{cell.Dataset, j.dataset.family}, []string{cell.Split}
	traits["language"] = append(traits["language"], cell.Language)
	for _, cell := range j.cells {
		traits["id"] = append(traits["id"], cell.ID)
	}
	return traits
}

// hasAll reports whether the traits have one of the wanted values of each key.
func hasAll(traits, wanted map[string][]string) bool {
	for key, values := range wanted {
		if !slices.ContainsFunc(values, func(value string) bool { return hasValue(traits[key], value) }) {
			return false
		}
	}
	return true
}

// checkTerms refuses a key or a value that no cell has.
func checkTerms(wanted, offered map[string][]string) error {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if offered[key] == nil {
			return suggest.Unknown("key", key, slices.Collect(maps.Keys(offered)))
		}
		for _, value := range wanted[key] {
			if !strings.Contains(value, ",") && !hasValue(offered[key], value) {
				return suggest.Unknown(key, value, offered[key])
			}
		}
	}
	return nil
}

// hasValue reports whether values holds value, as text or as a number.
func hasValue(values []string, value string) bool {
	number, err := strconv.ParseFloat(value, 64)
	return slices.ContainsFunc(values, func(have string) bool {
		other, otherErr := strconv.ParseFloat(have, 64)
		return have == value || err == nil && otherErr == nil && number == other
	})
}
