// Package entities finds named entities and sorts them into the six groups of
// Frick, Vogel and Choi (2023).
package entities

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

const (
	number = "NUM"
	date   = "DATE"
	none   = "none" // in place of a group, for a label to leave out
)

// Groups returns the names of the groups.
func Groups() []string { return []string{number, date, "GPE", "LOC", "PER", "ORG"} }

// Tokens returns the token that stands for each group in a masked text.
func Tokens() []string {
	tokens := Groups()
	for i, group := range tokens {
		tokens[i] = token(group)
	}
	return tokens
}

func token(group string) string { return "[" + group + "]" }

// defaultGroups covers the labels of OntoNotes 5 and CoNLL-2003. CoNLL's MISC
// is mostly nationalities, which the paper counts under GPE.
func defaultGroups() map[string]string {
	groups := map[string]string{}
	for group, labels := range map[string]string{
		number: "NUM CARDINAL ORDINAL QUANTITY PERCENT MONEY",
		date:   "DATE TIME",
		"GPE":  "GPE NORP MISC",
		"LOC":  "LOC LOCATION FAC EVENT",
		"PER":  "PER PERSON",
		"ORG":  "ORG ORGANIZATION",
		none:   "PRODUCT WORK_OF_ART LAW LANGUAGE",
	} {
		for label := range strings.FieldsSeq(labels) {
			groups[label] = group
		}
	}
	return groups
}

// Keys returns the keys of a method that finds entities when the condition holds.
func Keys(when settings.When) []settings.Key {
	return []settings.Key{
		{Name: "tagger", Kind: settings.Model, Required: true, When: when, Help: "the [models] table of the entity tagger"},
		{
			Name: "entity_map", Kind: settings.Table, When: when,
			Help: "the group of a tagger's label, beyond or in place of those for OntoNotes and CoNLL: NUM, DATE, GPE, LOC, PER, ORG or none",
		},
		{
			Name: "entity_rules", Kind: settings.Bool, Default: true, When: when,
			Help: "whether rules add the numbers and dates that the tagger leaves unmarked",
		},
	}
}

// MaxCalls returns the one call that tags an input, if the spec has a tagger.
func MaxCalls(_ runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	return models.MaxTexts(1, spec.Spec("tagger"), models.EstimateTokens(in.Text))
}

// A Finder finds entities with one tagger.
type Finder struct {
	tagger *models.Model
	groups map[string]string // by the tagger's label, in upper case
	rules  *rules            // nil if they are off
}

// NewFinder returns the finder for a spec that has the keys of Keys.
func NewFinder(env runners.Env, spec *settings.Spec) (*Finder, error) {
	f := &Finder{groups: defaultGroups()}
	table, valid := spec.Table("entity_map"), append(Groups(), none)
	for _, label := range slices.Sorted(maps.Keys(table)) {
		group := fmt.Sprint(table[label])
		if !slices.Contains(valid, group) {
			return nil, fmt.Errorf("key \"entity_map.%s\": %w", label, suggest.Unknown("group", group, valid))
		}
		f.groups[strings.ToUpper(label)] = group
	}
	if spec.Bool("entity_rules") {
		f.rules = sharedRules()
	}
	var err error
	f.tagger, err = env.Models.Model(spec.Spec("tagger"))
	return f, err
}

// Find returns each text's entities, in order and without overlap, with their
// groups as labels.
func (f *Finder) Find(ctx context.Context, texts ...string) ([][]models.Entity, error) {
	found, err := f.tagger.Tag(ctx, "entities", texts)
	if err != nil {
		return nil, err
	}
	for i, tagged := range found {
		found[i] = f.group(ctx, texts[i], tagged)
	}
	return found, nil
}

func (f *Finder) group(ctx context.Context, text string, tagged []models.Entity) []models.Entity {
	var grouped []models.Entity
	for _, e := range tagged {
		switch group, known := f.groups[strings.ToUpper(e.Label)]; {
		case !known:
			trace.Warn(ctx, fmt.Sprintf("the tagger's label %q has no group, so it is left out: give it one in entity_map", e.Label))
		case group != none:
			grouped = append(grouped, models.Entity{Label: group, Start: e.Start, End: e.End})
		}
	}
	if f.rules != nil {
		grouped = append(grouped, f.rules.find(text, tagged)...)
		slices.SortFunc(grouped, func(a, b models.Entity) int { return cmp.Compare(a.Start, b.Start) })
	}
	return grouped
}

// Counts returns the number of entities in each of Groups.
func Counts(found []models.Entity) []int {
	groups := Groups()
	counts := make([]int, len(groups))
	for _, e := range found {
		counts[slices.Index(groups, e.Label)]++
	}
	return counts
}

// Record adds an item's counts to its trace, as "entities:NUM" and so on, zeros included.
func Record(ctx context.Context, found []models.Entity) {
	groups := Groups()
	for i, n := range Counts(found) {
		trace.Count(ctx, trace.EntityCountPrefix+groups[i], n)
	}
}

// Mask replaces each entity of the text with its group's token.
func Mask(text string, found []models.Entity) string {
	var masked strings.Builder
	end := 0
	for _, e := range found {
		masked.WriteString(text[end:e.Start] + token(e.Label))
		end = e.End
	}
	return masked.String() + text[end:]
}
