package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
)

// alternatives are what one choice is made among: the systems on one set of items.
type alternatives struct {
	options  []option
	variants []string // the names of all the datasets that hold these items
}

// An option is a system of one run, on one variant of the items.
type option struct {
	*system
	variant string // "" for the run's first dataset with these items; a variant has one name in every language
}

// alternativesOf offers every system on every variant that has all the items of the first and is scored
// like it. A variant with fewer items may have kept the easier ones, so its scores cannot be compared.
func alternativesOf(set variantSet, metric string) (a alternatives, warnings []string) {
	whole := set[0].first().samples[metric]
	var kept []*group
	for _, g := range set {
		a.variants = append(a.variants, g.dataset)
		var reason string
		own := g.first().samples[metric]
		switch {
		case !sameItems(own, whole):
			reason = "it lacks items of " + set[0].dataset
		case checkPaired(own, whole) != nil:
			reason = fmt.Sprintf("its %s has other labels or rules than that of %s", metric, set[0].dataset)
		default:
			kept = append(kept, g)
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s is left out, because %s: to choose on it alone, add --only dataset=%s",
			g.dataset, reason, g.first().table()))
	}
	variants := map[*Run][]string{}
	for _, g := range kept {
		own := map[*Run]string{}
		for _, s := range g.systems {
			if _, known := own[s.run]; !known {
				own[s.run] = variantName(s, variants[s.run])
				variants[s.run] = append(variants[s.run], own[s.run])
			}
			a.options = append(a.options, option{s, own[s.run]})
		}
	}
	return a, warnings
}

// variantName names a dataset that does not span languages by what was done to it,
// so that the tidied copies of several such datasets count as one variant.
func variantName(s *system, taken []string) string {
	name := cmp.Or(s.cell().Family, s.cell().Prepared)
	switch {
	case taken == nil:
		return ""
	case name == "" || slices.Contains(taken, name):
		return s.cell().Dataset
	}
	return name
}

// hasVariants reports whether the run has several datasets among the alternatives.
func (a alternatives) hasVariants(run *Run) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return o.run == run && o.variant != "" })
}

// like returns the same system on the same variant, or nil. If that variant is missing,
// as for a language that was not tidied, it returns the system on the first dataset.
func (a alternatives) like(wanted option) *system {
	if !slices.ContainsFunc(a.options, func(o option) bool { return o.run == wanted.run && o.variant == wanted.variant }) {
		wanted.variant = ""
	}
	for _, o := range a.options {
		if o.run == wanted.run && o.name == wanted.name && o.variant == wanted.variant {
			return o.system
		}
	}
	return nil
}

// commonOptions returns the options that every set of alternatives has, each as the mean
// over the sets, and the names of the systems that some set lacks.
func commonOptions(all []alternatives) (means []*system, lacking []string) {
	type key struct {
		run           *Run
		name, variant string
	}
	done := map[key]bool{}
	for _, a := range all {
		for _, o := range a.options {
			if done[key{o.run, o.name, o.variant}] {
				continue
			}
			done[key{o.run, o.name, o.variant}] = true
			mean := meanOver(all, o)
			if mean != nil {
				means = append(means, mean)
			} else if !o.cell().Baseline {
				lacking = lists.AppendNew(lacking, o.name)
			}
		}
	}
	return means, lacking
}

// meanOver returns nil if some set of alternatives lacks the option.
func meanOver(all []alternatives, o option) *system {
	var members []*system
	var tables []string
	for _, a := range all {
		member := a.like(o)
		if member == nil {
			return nil
		}
		members = append(members, member)
		if a.hasVariants(o.run) {
			tables = lists.AppendNew(tables, member.table())
		}
	}
	mean := meanOf(members)
	if tables != nil {
		mean.name += " on " + strings.Join(tables, ", ")
	}
	return mean
}
