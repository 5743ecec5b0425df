package datasets_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

func TestATaskNamesTheColumnOfItsLabel(t *testing.T) {
	shape := datasets.Shape{Task: "party", Label: true, Columns: datasets.Columns{Label: []string{"party", "side"}}}
	format := formatNamed("table")
	loadTable := func(content string) *datasets.Split {
		spec, err := settings.Decode(format.Name, format.AllKeys(), keys{"path": write(t, "a.csv", content)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		split, err := format.Load(shape, spec)
		if err != nil {
			t.Fatal(err)
		}
		return split
	}

	split := loadTable("text,label,party\nTolls rose,false,green\n")
	equal(t, split.HasGold, true)
	equal(t, split.Items[0].Gold.Label, "green")
	equal(t, split.GoldHint, "")

	split = loadTable("text,label\nTolls rose,false\n")
	equal(t, split.HasGold, false)
	equal(t, split.GoldHint, ` (no row has a label under "party", "side": columns.label can name another column)`)
}
