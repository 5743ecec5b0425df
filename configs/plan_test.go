package configs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/realdata"
)

// planAll plans every shipped config on the data in a folder.
func planAll(t *testing.T, data string, check func(*testing.T, *experiments.Plan)) {
	paths, err := filepath.Glob("*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no configs: %v", err)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			e, err := experiments.Load(path, components.Builtins(), experiments.Options{Data: data, Limit: 1})
			if err != nil {
				t.Fatal(err)
			}
			plan, err := e.Plan(t.Context(), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			for _, file := range plan.Absent {
				if _, err := os.Stat(filepath.Join(data, file.Name)); err == nil {
					t.Errorf("%s is at hand, but is listed as absent", file.Name)
				}
			}
			check(t, plan)
		})
	}
}

func TestEveryConfigPlansWithoutData(t *testing.T) {
	planAll(t, t.TempDir(), func(t *testing.T, plan *experiments.Plan) {
		if len(plan.Absent) == 0 || len(plan.Unplanned) == 0 || len(plan.Cells) > 0 {
			t.Errorf("%d absent files, %d cells unplanned and %d planned", len(plan.Absent), len(plan.Unplanned), len(plan.Cells))
		}
	})
}

func TestEveryConfigPlansOnTheRealData(t *testing.T) {
	planAll(t, realdata.Path(t, "."), func(t *testing.T, plan *experiments.Plan) {
		if (len(plan.Absent) == 0) != (len(plan.Unplanned) == 0) || len(plan.Cells)+len(plan.Unplanned) == 0 {
			t.Errorf("%d absent files, %d cells unplanned and %d planned", len(plan.Absent), len(plan.Unplanned), len(plan.Cells))
		}
	})
}
