package datasets

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// fewestCopies is the number of rows from which a field that always equals the gold is taken for a copy of it.
const fewestCopies = 5

// refuseCopiedGold refuses a field for methods that holds every item's gold under another name.
func refuseCopiedGold(split *Split, shape Shape, spec *settings.Spec) error {
	if len(split.Items) < fewestCopies {
		return nil
	}
	spellings := split.Spellings()
	for _, name := range spec.Texts("fields") {
		isLabel, isText, isRelevant := shape.Label, shape.Text, shape.Ranking
		for _, item := range split.Items {
			value := item.Input.Fields.Text(name)
			isLabel = isLabel && value != "" && item.Gold.Label != "" && spellings[FoldLabel(value)] == item.Gold.Label
			isText = isText && value != "" && value == strings.TrimSpace(item.Gold.Text)
			isRelevant = isRelevant && allRelevant(item.Input.Fields.Values(name), item.Gold.Relevance)
		}
		if isLabel || isText || isRelevant {
			return fault.Inputf(`key "fields": in every row of %s, %q equals the gold, so a method would see the answer: `+
				`to report scores by it, name it under "slices"`, spec.Source("path").Name, name)
		}
	}
	return nil
}

// allRelevant reports whether there are ids, and each is that of a relevant document.
func allRelevant(ids []string, grades map[string]int) bool {
	return len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return grades[id] <= 0 })
}
