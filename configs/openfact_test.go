package configs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
)

func TestOpenFactConfigsPlanTheirCellsAndOneTraining(t *testing.T) {
	data := t.TempDir()
	for _, split := range []string{"train", "dev", "test"} {
		dir := filepath.Join(data, "ct25-task2-claimnorm", split)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for language := range strings.FieldsSeq("ara deu eng fra hi mr msa pa pol por spa ta tha bn ces ell kor nld ron te") {
			text := "post,normalized claim\n"
			for i := range 24 {
				text += split + language + strings.Repeat(" tolls", i) + ",Tolls rose\n"
			}
			if err := os.WriteFile(filepath.Join(dir, split+"-"+language+".csv"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	for config, want := range map[string][2]int{
		"openfact-finetuned": {20, 1}, "openfact-finetuned-small": {6, 1}, "openfact-reflection": {130, 1}, "openfact-cleanup": {26, 0},
	} {
		e, err := experiments.Load(config+".toml", components.Builtins(), experiments.Options{Data: data, Limit: 1, Set: []string{"baselines=false"}})
		if err != nil {
			t.Fatal(err)
		}
		plan, err := e.Plan(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]int{len(plan.Cells), len(plan.Trainings)}; got != want {
			t.Errorf("%s has %v cells and trainings, want %v", config, got, want)
		}
		if cleaned := want[1] > 0 && !strings.HasSuffix(config, "small"); plan.RowsAtMost != cleaned {
			t.Errorf("%s: the training rows are marked as a bound: %t", config, plan.RowsAtMost)
		}
	}
}
