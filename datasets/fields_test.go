package datasets_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

func names(all ...any) []any { return all }

func readTable(t *testing.T, task datasets.Task, content string, more keys) (*datasets.Split, error) {
	t.Helper()
	more["path"] = write(t, "rows", content)
	table := formatNamed("table")
	spec, err := settings.Decode(table.Name, table.AllKeys(), more, nil)
	if err != nil {
		t.Fatal(err)
	}
	return table.Load(datasets.ShapeOf(task), spec)
}

func TestFieldsAreTheSameHoweverTheyAreSaved(t *testing.T) {
	want := []datasets.Fields{
		{"who": "Ann", "year": "007", "tags": datasets.List{"a, b", "it's"}, "note": "[1]"},
		{"who": "", "year": "1.50", "tags": datasets.List{}, "note": "['open"},
	}
	for layout, content := range map[string]string{
		"JSON": `{"text": "x", "label": "no", "who": " Ann ", "year": "007", "tags": ["a, b", null, "it's"], "note": "[1]", "secret": "s"}
{"text": "y", "label": "yes", "who": null, "year": 1.50, "tags": [], "note": "['open"}`,
		"pandas":     "text,label,Who,year,tags,note\nx,no,Ann,007,\"['a, b', \"\"it's\"\"]\",[1]\ny,yes,NaN,1.50,[],['open\n",
		"JSON cells": "text\tlabel\twho\tyear\ttags\tnote\nx\tno\tAnn\t007\t[\"a, b\", \"it's\"]\t[1]\ny\tyes\t\t1.50\t[]\t['open\n",
	} {
		t.Run(layout, func(t *testing.T) {
			split, err := readTable(t, datasets.Classify, content, keys{"fields": names("who", "year", "tags", "note"), "slices": names("label")})
			if err != nil {
				t.Fatal(err)
			}
			equal(t, []datasets.Fields{split.Items[0].Input.Fields, split.Items[1].Input.Fields}, want)
			equal(t, split.Items[0].Slices, datasets.Fields{"label": "no"})
		})
	}
}

const nestedRow = `{"text": "x", "label": "no", "target": "y", "date": "May", "meta": {"author": {"name": "Ann"}}}`

func TestFieldColumnsGiveAPathOrNone(t *testing.T) {
	split, err := readTable(t, datasets.Classify, nestedRow, keys{
		"fields": names("who", "date", "place"), "field_columns": map[string]any{"who": "meta.author.name", "date": names(), "place": names()},
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, split.Items[0].Input.Fields, datasets.Fields{"who": "Ann", "date": "", "place": ""})
}

func TestFieldsThatAreRefused(t *testing.T) {
	for want, more := range map[string]keys{
		`unknown column "dates" (did you mean "date"?)`: {"fields": names("dates")},
		`"meta" holds an object`:                        {"fields": names("meta")},
		`the column "Label" holds the gold`:             {"fields": names("Label")},
		`the column "label" holds the gold`:             {"fields": names("hint"), "field_columns": map[string]any{"hint": "label"}},
		`the column "meta.author" holds the gold`:       {"fields": names("meta.author"), "columns": map[string]any{"label": "meta.author.name"}},
		`unknown field "who"`:                           {"field_columns": map[string]any{"who": "date"}},
		`want one column's name`:                        {"fields": names("who"), "field_columns": map[string]any{"who": names("date", "text")}},
		`has neither a corpus nor evidence`:             {"document_fields": names("date")},
	} {
		_, err := readTable(t, datasets.Classify, nestedRow, more)
		refused(t, err, want)
	}
}

func TestAFieldThatCopiesTheGoldIsRefused(t *testing.T) {
	var rows, qrels strings.Builder
	rows.WriteString("id,text,label,target,rating,summary,paper,side\n")
	for i := range 6 {
		label := []string{"yes", "no"}[i%2]
		fmt.Fprintf(&rows, "q%d,text,%s,ref %[1]d,%[3]s,ref %[1]d,d%[1]d,yes\n", i, label, strings.ToUpper(label))
		fmt.Fprintf(&qrels, "q%d 0 d%[1]d 1\n", i)
	}
	for task, copied := range map[datasets.Task]string{datasets.Classify: "rating", datasets.Normalize: "summary", datasets.Retrieve: "paper"} {
		for _, field := range []string{"rating", "summary", "paper", "side"} {
			more := keys{"fields": names(field)}
			if task == datasets.Retrieve {
				more["qrels"] = write(t, "qrels", qrels.String())
			}
			if _, err := readTable(t, task, rows.String(), more); field == copied {
				refused(t, err, fmt.Sprintf("%q equals the gold", field))
			} else if err != nil {
				t.Errorf("%s in %s: %v", field, task, err)
			}
		}
	}
}

func TestLIARSubjectsAreAListAndItsCountsLeak(t *testing.T) {
	row := "1.json\tfalse\tA claim.\tjobs,taxes\tann\tmayor\tOhio\tnone\t0\t1\t0\t0\t0\ta speech\n"
	split := load(t, "liar-plus", datasets.Classify, keys{
		"path": write(t, "liar.tsv", row), "fields": names("speaker", "false count"), "slices": names("topics", "party"),
		"field_columns": map[string]any{"topics": "Subjects"},
	})
	equal(t, split.Items[0].Slices, datasets.Fields{"topics": datasets.List{"jobs", "taxes"}, "party": "none"})
	equal(t, strings.Contains(strings.Join(split.Warnings, "\n"), `"false count" counts the speaker's ratings`), true)
}
