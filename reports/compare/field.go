package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/paired"
)

// A field is what one choice is made among.
type field struct {
	options  []option
	datasets []string // all that hold its items, variants included
}

// An option is a system of one run, on one variant of the items.
type option struct {
	*entrant
	variant string // "" for the run's first dataset with these items; alike across languages
}

// fieldOf lets every system compete on every variant that is scored like the first, on all its items.
// On fewer items, which may be the easier ones, a score says nothing of the choice.
func fieldOf(set variantSet, metric string) (f field, warnings []string) {
	whole := set[0].entrants[0].samples[metric]
	var kept []*group
	for _, g := range set {
		f.datasets = append(f.datasets, g.dataset)
		var reason string
		switch own := g.entrants[0].samples[metric]; {
		case !paired.SameItems(own, whole):
			reason = "it lacks items of " + set[0].dataset
		case paired.Check(own, whole) != nil:
			reason = fmt.Sprintf("its %s has other labels or rules than that of %s", metric, set[0].dataset)
		default:
			kept = append(kept, g)
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s is left out, because %s: to choose on it alone, add --only dataset=%s",
			g.dataset, reason, g.entrants[0].table()))
	}
	variants := map[*Run][]string{}
	for _, g := range kept {
		own := map[*Run]string{}
		for _, e := range g.entrants {
			if _, known := own[e.run]; !known {
				own[e.run] = variantName(e, variants[e.run])
				variants[e.run] = append(variants[e.run], own[e.run])
			}
			f.options = append(f.options, option{e, own[e.run]})
		}
	}
	return f, warnings
}

// variantName goes by what was done to a dataset that does not span languages, so
// that the tidied copies of several such datasets count as one variant.
func variantName(e *entrant, taken []string) string {
	name := cmp.Or(e.cell().Family, e.cell().Prepared)
	switch {
	case taken == nil:
		return ""
	case name == "" || slices.Contains(taken, name):
		return e.cell().Dataset
	}
	return name
}

// hasVariants reports whether the run has several datasets in the field.
func (f field) hasVariants(run *Run) bool {
	return slices.ContainsFunc(f.options, func(o option) bool { return o.run == run && o.variant != "" })
}

// like returns the field's option for the same system and variant. A field without
// that variant, as a language that was not tidied, offers its first dataset.
func (f field) like(wanted option) *entrant {
	if !slices.ContainsFunc(f.options, func(o option) bool { return o.run == wanted.run && o.variant == wanted.variant }) {
		wanted.variant = ""
	}
	for _, o := range f.options {
		if o.run == wanted.run && o.name == wanted.name && o.variant == wanted.variant {
			return o.entrant
		}
	}
	return nil
}

// contest returns the options that all the fields have, each as the mean over
// them, and the names of the systems that some field lacks.
func contest(fields []field) (means []*entrant, lacking []string) {
	type key struct {
		run           *Run
		name, variant string
	}
	done := map[key]bool{}
	for _, f := range fields {
		for _, o := range f.options {
			if done[key{o.run, o.name, o.variant}] {
				continue
			}
			done[key{o.run, o.name, o.variant}] = true
			if mean := meanOver(fields, o); mean != nil {
				means = append(means, mean)
			} else if !o.cell().Baseline {
				lacking = lists.AppendNew(lacking, o.name)
			}
		}
	}
	return means, lacking
}

func meanOver(fields []field, o option) *entrant {
	var members []*entrant
	var tables []string
	for _, f := range fields {
		member := f.like(o)
		if member == nil {
			return nil
		}
		members = append(members, member)
		if f.hasVariants(o.run) {
			tables = lists.AppendNew(tables, member.table())
		}
	}
	mean := meanOf(members)
	if tables != nil {
		mean.name += " on " + strings.Join(tables, ", ")
	}
	return mean
}
