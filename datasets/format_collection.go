package datasets

import (
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func collectionFormat() Format {
	judgedOnly := settings.Key{
		Name: "judged_only", Kind: settings.Bool,
		Help: "whether a split with qrels is only the queries that they judge, as when splits share a file of queries",
	}
	return Format{
		Name:      "collection",
		Help:      "a corpus and queries as tables, JSON Lines (BEIR) or TREC's markup, with TREC or BEIR qrels",
		Tasks:     []Task{Retrieve},
		Keys:      layoutKeys(append(corpusKeys(true), judgedOnly)...),
		SplitKeys: []settings.Key{qrelsKey(), SheetKey("qrels")},
		Read:      readCollection,
	}
}

func readCollection(task Task, spec *settings.Spec) (*Split, error) {
	split, err := readQueries(spec, "path", records.Field{})
	if err != nil {
		return nil, err
	}
	return split, attachQrels(split, ShapeOf(task), spec)
}

// readQueries reads the queries of a key's file, with their corpus. The columns of gold can't be fields.
func readQueries(spec *settings.Spec, key string, gold records.Field) (*Split, error) {
	queries, err := newTextFile(spec, key, "columns", records.Named("qid", "query_id", "topic_id"), queryNames())
	if err != nil {
		return nil, err
	}
	fields, err := NewItemFieldReader(spec, gold)
	if err != nil {
		return nil, err
	}
	split := &Split{}
	split.Warnings, err = queries.scan(true, func(query Document, row *records.Row) bool {
		item := Item{Input: Input{ID: query.ID, Text: query.Text, Language: spec.Text("language")}}
		fields.Read(row, &item)
		split.Items = append(split.Items, item)
		return true
	})
	if err != nil {
		return nil, err
	}
	if err := fields.Check(spec.Source(key).Name, split); err != nil {
		return nil, err
	}
	return split, attachCorpus(split, spec)
}
