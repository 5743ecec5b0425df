package datasets

import (
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func tableFormat() Format {
	return Format{
		Name:      "table",
		Help:      "any CSV, TSV or JSON Lines file, with a map of its columns and labels",
		Tasks:     []Task{Classify, Verify, Normalize, Justify, Retrieve},
		Keys:      labelKeys(corpusKeys(false)...),
		SplitKeys: []settings.Key{qrelsKey()},
		Read:      readTable,
	}
}

// readTable looks for the columns that the config does not name under their common names.
func readTable(task Task, spec *settings.Spec) (*Split, error) {
	l := layout{id: records.Named("id", "_id"), text: records.Named("text", "claim", "statement", "sentence", "post", "query", "input"), guessed: true}
	label := records.Named("label", "verdict", "class", "class_label", "stance", "gold_label")
	target := records.Named("target", "reference", "references", "gold", "ground_truth", "ground_truth_claim")
	switch task {
	case Classify:
		l.label = label
	case Verify:
		l.label, l.evidence = label, records.Named("evidence")
	case Normalize:
		l.text, l.target = records.Named("text", "post", "input"), target.Or(records.Named("normalized claim", "claim"))
	case Justify:
		l.label, l.evidence, l.target = label, records.Named("evidence", "article"), target.Or(records.Named("justification"))
	case Retrieve:
		l.id = l.id.Or(records.Named("qid", "query_id"))
	}
	split, err := l.readWithCorpus(task, spec)
	if err != nil {
		return nil, err
	}
	if task == Retrieve && !spec.Has("corpus") {
		split.ScoreOnly = spec.Source("path").Name + " has nothing to search: name the documents with the key corpus"
	}
	return split, judge(split, task, spec)
}
