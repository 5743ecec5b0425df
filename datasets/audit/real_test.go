package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/audit"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/settings"
)

func load(t *testing.T, formatName, file string) audit.Split {
	t.Helper()
	formats := datasets.Builtins()
	format := formats[slices.IndexFunc(formats, func(f datasets.Format) bool { return f.Name == formatName })]
	source, err := settings.FileSource(realdata.Path(t, file))
	if err != nil {
		t.Fatal(err)
	}
	spec, err := settings.Decode(format.Name, format.AllKeys(), map[string]any{"path": source}, nil)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := format.Read(format.Tasks[0], spec)
	if err != nil {
		t.Fatal(err)
	}
	return audit.Split{Name: file, Split: loaded}
}

func TestRealRumors(t *testing.T) {
	dev := load(t, "ct24-rumors", "ct24-task5-rumors/English_dev.jsonl")
	got, ceilings := inspect(t, dev)
	equal(t, fmt.Sprintf("%.4f over %d", ceilings[1].Value, ceilings[1].N), "0.9491 over 19")
	equal(t, got[audit.EmptyDocument], [3]int{582, 582, 4580})
	got, _ = inspect(t, load(t, "ct24-rumors", "ct24-task5-rumors/English_test.jsonl"))
	equal(t, got[audit.EmptyDocument], [3]int{337, 337, 5977})

	stats, _ := audit.Describe(t.Context(), dev.Split)
	equal(t, []int{stats.Items, stats.Relevant, stats.Pools.Min, stats.Pools.Max}, []int{32, 57, 7, 596})
}

func TestRealPosts(t *testing.T) {
	posts := func(split, language string) audit.Split {
		return load(t, "ct25-claimnorm", fmt.Sprintf("ct25-task2-claimnorm/%s/%[1]s-%s.csv", split, language))
	}
	var seen, of int
	for language := range strings.FieldsSeq("ara deu fra hi mr msa pa pol por ta tha") {
		got, _ := inspect(t, posts("dev", language), posts("train", language))
		seen, of = seen+got[audit.GoldOverlap][0], of+got[audit.GoldOverlap][2]
	}
	equal(t, []int{seen, of}, []int{378, 1028})

	got, _ := inspect(t, posts("dev", "eng"))
	equal(t, got[audit.TrailingNone][0], 255)
	got, _ = inspect(t, posts("test", "eng"))
	equal(t, got[audit.RepeatedInput][0], 1285-986)
}

func TestRealClasses(t *testing.T) {
	for _, c := range []struct {
		format, file string
		want         map[string]int
	}{
		{"ct24-rumors", "ct24-task5-rumors/English_dev.jsonl", map[string]int{"REFUTES": 13, "SUPPORTS": 6, "NOT ENOUGH INFO": 13}},
		{"ct25-numerical", "ct25-task3-numerical/Spanish/val_spanish_claims.json", map[string]int{"False": 299, "Conflicting": 48, "True": 30}},
		{"ct25-numerical", "ct25-task3-numerical/English/val_claimonly_evidence_question_mapping.json", map[string]int{"False": 1795, "Conflicting": 672, "True": 617}},
		{"ct23-checkworthy", "ct23-task1b-checkworthy/CT24_checkworthy_english_dev.tsv", map[string]int{"Yes": 238, "No": 794}},
	} {
		stats, _ := audit.Describe(t.Context(), load(t, c.format, c.file).Split)
		got := map[string]int{}
		for _, class := range stats.Classes {
			got[class.Label] = class.Count
		}
		equal(t, got, c.want)
	}
}
