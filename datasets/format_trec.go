package datasets

import (
	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/settings"
)

func trecFormat() Format {
	return Format{
		Name:  "trec",
		Help:  "qrels alone, as the gold for scoring runs",
		Tasks: []Task{Retrieve},
		Keys:  []settings.Key{EncodingKey(), SheetKey("path")},
		Read:  readTREC,
	}
}

func readTREC(_ Task, spec *settings.Spec) (*Split, error) {
	q, err := readQrels(spec, "path")
	if err != nil {
		return nil, err
	}
	split := &Split{HasGold: true, Warnings: q.warnings, ScoreOnly: q.name + " has no queries or documents: use the format collection"}
	for _, query := range q.queries {
		split.Items = append(split.Items, Item{
			Input: Input{ID: query, Language: spec.Text("language")},
			Gold:  answers.Gold{Relevance: q.grades[query]},
		})
	}
	return split, nil
}
