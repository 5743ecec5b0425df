package datasets

import (
	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/settings"
)

func trecFormat() Format {
	return Format{
		Name:  "trec",
		Help:  "qrels alone, as the gold for scoring runs; a corpus serves only to find duplicates",
		Tasks: []Task{Retrieve},
		Keys:  append([]settings.Key{EncodingKey(), SheetKey("path")}, corpusKeys(false)...),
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
		split.Items = append(split.Items, Item{Input: Input{ID: query, Language: spec.Text("language")}})
	}
	if MergesDuplicates(spec) {
		if err := attachCorpus(split, spec); err != nil {
			return nil, err
		}
	}
	if corpus := split.Items[0].Input.Corpus; corpus != nil {
		q.respell(corpus.idStyle)
	}
	for i, query := range q.queries {
		split.Items[i].Gold = answers.Gold{Relevance: q.grades[query]}
	}
	return split, nil
}
