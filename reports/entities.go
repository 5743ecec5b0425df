package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
)

// entityTable says how many entities the items of each gold class have, and how they
// divide among the groups. It is nil if no entities were counted.
func entityTable(v *view.View, entities *view.Entities) *table.Table {
	if len(entities.Panels) == 0 {
		return nil
	}
	t := table.New(2, append([]string{"Split", "Class", "Items", "Entities per item"}, entities.Groups...)...)
	t.Title = v.Title("entities by class")
	t.Notes = append([]string{"Under each group stands its share of the class's entities."}, v.Notes()...)
	for panel, tallies := range entities.Tallies {
		t.StartGroup()
		for _, class := range slices.Sorted(maps.Keys(tallies)) {
			tally := tallies[class]
			perItem := float64(tally.Entities) / float64(tally.Items)
			texts := []string{entities.Panels[panel], class, strconv.Itoa(tally.Items), fmt.Sprintf("%.3f", perItem)}
			for _, group := range entities.Groups {
				texts = append(texts, fmt.Sprintf("%.3f", tally.Share(group)))
			}
			t.Add(texts...)
		}
	}
	return t
}
