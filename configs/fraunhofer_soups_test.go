package configs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
)

// inventCheckWorthy returns a data folder whose files are as long as the real ones.
func inventCheckWorthy(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	folder := filepath.Join(dir, "ct23-task1b-checkworthy")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, rows := range map[string]int{
		"CT24_checkworthy_english_train.tsv": 22501, "CT24_checkworthy_english_dev.tsv": 1032, "CT23_1B_checkworthy_english_test_gold.tsv": 318,
	} {
		text := []byte("Sentence_id\tText\tclass_label\n")
		for i := range rows {
			text = fmt.Appendf(text, "%d-%d\tTolls rose %d times.\t%s\n", rows, i, i%7, []string{"Yes", "No"}[i%2])
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFraunhoferConfigsPassPlan(t *testing.T) {
	data := inventCheckWorthy(t)
	for config, cells := range map[string]int{"soups": 3 * 11, "soups-small": 3 * 9, "entities-small": 6} {
		e, err := experiments.Load("fraunhofer-"+config+".toml", components.Builtins(), experiments.Options{Data: data, Limit: 2})
		if err != nil {
			t.Fatal(err)
		}
		plan, err := e.Plan(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if len(plan.Cells) != cells || plan.Total.ToMake == 0 || len(plan.Warnings) > 0 {
			t.Errorf("%s: %d cells, want %d; %d calls; warnings: %s", config, len(plan.Cells), cells, plan.Total.ToMake, strings.Join(plan.Warnings, "\n"))
		}
	}
}
