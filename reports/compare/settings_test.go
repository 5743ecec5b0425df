package compare

import (
	"testing"

	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func TestOnlyAKeyThatNamesAModelTakesItsSettings(t *testing.T) {
	method := runners.Definition{Name: "fast", Keys: []settings.Key{
		{Name: "manner", Kind: settings.Text}, {Name: "writer", Kind: settings.Model},
	}}
	cell := &results.Cell{Params: map[string]any{"method": "fast", "manner": "fast", "writer": "fast", "models.fast.temperature": 1}}
	s := &system{run: &Run{Summary: new(results.Summary)}, cells: view.Cells{cell}}
	if got := s.settings(s.run, []runners.Definition{method}); got["writer.temperature"] != "1" {
		t.Errorf("the settings are %v", got)
	}
}
