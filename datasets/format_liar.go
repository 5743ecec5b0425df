package datasets

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func liarFormat() Format {
	return Format{
		Name:  "liar-plus",
		Help:  "LIAR and LIAR-PLUS: PolitiFact claims with six labels, and justifications as gold",
		Tasks: []Task{Verify, Justify, Classify},
		Keys:  labelKeys(corpusKeys(false)...),
		Read:  readLIAR,
	}
}

func readLIAR(task Task, spec *settings.Spec) (*Split, error) {
	return layout{
		id:         records.Named("json_file_id", "id"),
		text:       records.Named("claim", "statement"),
		target:     records.Named("justification"),
		label:      records.Named("label"),
		labels:     []string{"pants-fire", "false", "barely-true", "half-true", "mostly-true", "true"},
		headerless: liarColumns,
		more:       listSubjects(spec),
		finish: func(file *records.Reader) {
			for _, column := range newFieldReader(spec, "fields").columns {
				if strings.HasSuffix(records.Fold(column.Name()), "count") {
					file.Warnf("the field %v counts the speaker's ratings with this claim's own among them, which leaks its label", column)
				}
			}
		},
	}.readWithCorpus(task, spec)
}

// listSubjects makes a list of the field that holds the column "subjects", which the file writes with commas between them.
func listSubjects(spec *settings.Spec) func(*records.Row, *Item) {
	shown, sliced := newFieldReader(spec, "fields"), newFieldReader(spec, "slices")
	split := func(r *FieldReader, fields Fields) {
		for i, name := range r.names {
			if text, isText := fields[name].(string); isText && text != "" && r.columns[i].Has("subjects") {
				fields[name] = List(strings.Split(text, ","))
			}
		}
	}
	return func(_ *records.Row, item *Item) {
		split(shown, item.Input.Fields)
		split(sliced, item.Slices)
	}
}

// liarColumns names LIAR's 14 columns. LIAR-PLUS adds the justification after
// them, and in its published files a row number before them.
func liarColumns(first, _ []string) (names []string, header bool) {
	names = []string{
		"json_file_id", "label", "claim", "subjects", "speaker", "job", "state", "party",
		"barely-true count", "false count", "half-true count", "mostly-true count", "pants-fire count", "context", "justification",
	}
	switch {
	case len(first) < len(names)-1:
		return nil, false
	case strings.HasSuffix(strings.TrimSpace(first[1]), ".json"):
		names = slices.Insert(names, 0, "row")
	case !strings.HasSuffix(strings.TrimSpace(first[0]), ".json"):
		return nil, false
	}
	return names[:min(len(names), len(first))], false
}
