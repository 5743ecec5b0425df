package experiments

import (
	"time"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
)

// modelID tells apart the models of a config, and the variants that its axes make of one.
func modelID(model *settings.Spec) string { return model.Name + " " + model.Digest() }

// chosenModels returns the models of the chosen jobs, whether or not their data is at hand.
func chosenModels(g *grid.Grid) (all []*settings.Spec) {
	seen := map[string]bool{}
	for _, job := range g.Chosen {
		for _, model := range job.AllModels() {
			if id := modelID(model); !seen[id] {
				seen[id], all = true, append(all, model)
			}
		}
	}
	return all
}

// retirements names the chosen models that their vendors withdraw. It depends on the day, so no result stores it.
func retirements(g *grid.Grid, today time.Time) (warnings []string) {
	chosen := chosenModels(g)
	for _, model := range chosen {
		if training.IsDerived(model) { // its base is among the models too
			continue
		}
		tuned := ""
		for _, other := range chosen {
			if training.IsTuned(other) && other.Spec(training.From).Name == model.Name {
				tuned = other.Name
			}
		}
		if warning := g.ProviderOf(model).Retirement(model, today, tuned); warning != "" {
			warnings = lists.AppendNew(warnings, warning)
		}
	}
	return warnings
}
