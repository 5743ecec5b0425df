package configs_test

import (
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
)

func TestSAFEConfigsPlanTheirCells(t *testing.T) {
	data := inventData(t, false)
	for name, line := range map[string]string{"entity": "Q1\tcouncil\n", "relation": "P1\tmeets\n", "all_triplet": "Q1\tP1\tQ1\n"} {
		inventor{T: t, dir: data}.write("wikidata5m/wikidata5m_"+name+".txt", line)
	}
	for config, cells := range map[string]int{
		"safe-verification": 3 * 4, "safe-rouge": 3, "safe-exclaim-recall": 3, "safe-exclaim": 4, "safe-general": 3 * 3,
		"safe-verification-small": 3 * 4, "safe-cdae-small": 3 * 3, "safe-general-small": 3 * 4, "safe-retrieval-small": 2 * 3, "safe-prompted-small": 2 * 2,
	} {
		e, err := experiments.Load(config+".toml", components.Builtins(), experiments.Options{Data: data, Limit: 2})
		if err != nil {
			t.Fatal(err)
		}
		plan, err := e.Plan(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if len(plan.Absent) > 0 || len(plan.Cells) != cells || (len(plan.Trainings) == 0) != (config == "safe-retrieval-small" || config == "safe-prompted-small") {
			t.Errorf("%s has %d cells, want %d; %d trainings; and lacks %v", config, len(plan.Cells), cells, len(plan.Trainings), plan.Absent)
		}
	}
}
