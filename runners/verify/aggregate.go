package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/settings"
)

// The values of the "aggregation" key.
const (
	byPrecedence = "precedence"
	byConflict   = "conflict"
	byMajority   = "majority"
	byModel      = "model"
)

func aggregationKeys() []settings.Key {
	when := func(is ...string) settings.When { return settings.When{Key: "aggregation", Is: is} }
	return append([]settings.Key{
		{
			Name: "aggregation", Kind: settings.Text, Default: byPrecedence, Choices: []string{byPrecedence, byConflict, byMajority, byModel},
			Help: "how the sentences' labels become a verdict: the first in precedence; that, unless they take both " +
				"sides; the most frequent; or a second call",
		},
		{
			Name: "no_evidence", Kind: settings.Text,
			Help: "the verdict when there is no sentence; by default a label such as NOT ENOUGH INFO, or else False",
		},
		{
			Name: "precedence", Kind: settings.Texts, When: when(byPrecedence, byConflict, byMajority),
			Help: "every label, the strongest first; by default mixed, against, in favour, neutral",
		},
		{
			Name: "conflict_label", Kind: settings.Text, When: when(byConflict),
			Help: "the verdict when sentences take both sides; by default a label such as Conflicting, or else a neutral one",
		},
	}, models.PromptKeys(settings.Key{
		Name: "verdict_prompt", Kind: settings.Prompt, Default: verdictPrompt, When: when(byModel), Help: "the template of the second call",
	})...)
}

// An aggregator gives the verdict for one labelled sentence or more.
type aggregator func(ctx context.Context, in datasets.Input, findings []finding) (string, error)

// byLabels returns the aggregator that reads only the sentences' labels.
func byLabels(rule func(votes []string) string) aggregator {
	return func(_ context.Context, _ datasets.Input, findings []finding) (string, error) {
		votes := make([]string, len(findings))
		for i, f := range findings {
			votes[i] = f.Label
		}
		return rule(votes), nil
	}
}

// newRule returns the aggregator of any aggregation but that by a model.
func newRule(spec *settings.Spec, set labelSet, noEvidence string) (aggregator, error) {
	order, err := precedence(spec, set)
	if err != nil {
		return nil, err
	}
	stronger := func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) }
	strongest := func(votes []string) string { return slices.MinFunc(votes, stronger) }

	switch spec.Text("aggregation") {
	case byConflict:
		conflict, err := labelOf(spec, "conflict_label", set, cmp.Or(firstOn(mixed, set), firstOn(neutral, set)))
		return byLabels(func(votes []string) string {
			if takeBothSides(set, votes, noEvidence) {
				return conflict
			}
			return strongest(votes)
		}), err
	case byMajority:
		return byLabels(func(votes []string) string {
			// A sentence that says nothing of the claim does not outvote one that does.
			telling := slices.DeleteFunc(slices.Clone(votes), func(label string) bool { return set.meaningOf(label).side == neutral })
			if len(telling) == 0 {
				telling = votes
			}
			return labels.Majority(slices.SortedFunc(slices.Values(telling), stronger))
		}), nil
	}
	return byLabels(strongest), nil
}

// takeBothSides reports whether two votes disagree. A label that claimgrid does
// not know is a side of its own, unless it is the one for no evidence.
func takeBothSides(set labelSet, votes []string, noEvidence string) bool {
	sides := map[any]bool{}
	for _, label := range votes {
		switch side := set.meaningOf(label).side; {
		case side == against, side == inFavour:
			sides[side] = true
		case side == unknown && label != noEvidence:
			sides[label] = true
		}
	}
	return len(sides) > 1
}

// precedence returns the labels, the strongest first.
func precedence(spec *settings.Spec, set labelSet) ([]string, error) {
	if !spec.Has("precedence") {
		if label := firstOn(unknown, set); label != "" {
			return nil, fmt.Errorf(`key "precedence" is missing, and claimgrid does not know what the label %q means: `+
				`list every label, the strongest first`, label)
		}
		return byRank(set), nil
	}
	var order []string
	for _, text := range spec.Texts("precedence") {
		label, ok := models.FindLabel(text, set.labels)
		if !ok {
			return nil, fmt.Errorf(`key "precedence": %w`, suggest.Unknown("label", text, set.labels))
		}
		if slices.Contains(order, label) {
			return nil, fmt.Errorf(`key "precedence": the label %q is listed twice`, label)
		}
		order = append(order, label)
	}
	for _, label := range set.labels {
		if !slices.Contains(order, label) {
			return nil, fmt.Errorf(`key "precedence" lacks the label %q: list every label, the strongest first`, label)
		}
	}
	return order, nil
}

func byRank(set labelSet) []string {
	return slices.SortedStableFunc(slices.Values(set.labels), func(a, b string) int { return set.meaningOf(a).rank - set.meaningOf(b).rank })
}

// firstOn returns the strongest of the labels on a side, or nothing.
func firstOn(s side, set labelSet) string {
	for _, label := range byRank(set) {
		if set.meaningOf(label).side == s {
			return label
		}
	}
	return ""
}

// noEvidenceLabel returns the verdict for a claim of which no sentence speaks:
// the weakest neutral label or, as in Acosta et al., the plain "False".
func noEvidenceLabel(spec *settings.Spec, set labelSet) (string, error) {
	standard := ""
	for _, label := range byRank(set) {
		if m := set.meaningOf(label); m.side == neutral || m == meaningOf("false") {
			standard = label
		}
	}
	return labelOf(spec, "no_evidence", set, standard)
}

// labelOf returns the label that a key names, or else the standard one, if there is any.
func labelOf(spec *settings.Spec, key string, set labelSet, standard string) (string, error) {
	if !spec.Has(key) && standard != "" {
		return standard, nil
	}
	if !spec.Has(key) {
		return "", fmt.Errorf("key %q is missing, and none of the labels %q is known to suit it: name one", key, set.labels)
	}
	label, ok := models.FindLabel(spec.Text(key), set.labels)
	if !ok {
		return "", fmt.Errorf("key %q: %w", key, suggest.Unknown("label", spec.Text(key), set.labels))
	}
	return label, nil
}
