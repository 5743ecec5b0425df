package datasets

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/settings"
)

// beirFormat takes a split's qrels for its file, since one file of queries serves all splits.
func beirFormat() Format {
	keys := layoutKeys(append([]settings.Key{
		{
			Name: "folder", Kind: settings.Text,
			Help: "the folder of corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv, which names all those files",
		},
		{Name: "queries", Kind: settings.File, Help: "the queries of all splits"},
	}, corpusKeys(false)...)...)
	return Format{
		Name:  "beir",
		Help:  "a BEIR folder, in which a split is the queries that its qrels judge",
		Tasks: []Task{Retrieve},
		Keys:  slices.DeleteFunc(keys, func(key settings.Key) bool { return key.Name == "columns" }),
		Folder: &Folder{
			Files:  map[string]string{"corpus": "corpus.jsonl", "queries": "queries.jsonl"},
			Splits: map[string]string{"train": "qrels/train.tsv", "dev": "qrels/dev.tsv", "test": "qrels/test.tsv"},
		},
		Metrics: map[Task][]string{Retrieve: {"nDCG@10", "R@100"}},
		Read:    readBEIR,
	}
}

func readBEIR(task Task, spec *settings.Spec) (*Split, error) {
	name := spec.Source("path").Name
	if !spec.Has("queries") {
		split, err := readTREC(task, spec)
		if err == nil {
			split.ScoreOnly = name + " has no queries or documents: name their folder with the key folder"
		}
		return split, err
	}
	q, err := readQrels(spec, "path")
	if err != nil {
		return nil, err
	}
	// A query's metadata may hold its gold evidence, so only its text is read.
	split, err := readQueries(spec.With("columns", map[string]any{"text": "text"}), "queries", records.Named("metadata"))
	if err != nil {
		return nil, err
	}
	queries, places, judged := spec.Source("queries").Name, records.PlacesOf(split.IDs()), map[string]bool{}
	for _, query := range q.queries {
		i, found := places.Find(query)
		if !found {
			return nil, fault.Inputf("%s judges the query %s, which %s lacks: are they of one collection?", name, records.Quote(query), queries)
		}
		judged[split.Items[i].Input.ID] = true
	}
	split.Items = slices.DeleteFunc(split.Items, func(item Item) bool { return !judged[item.Input.ID] })
	if !spec.Has("corpus") {
		split.ScoreOnly = name + " has nothing to search: name the documents with the key corpus"
	}
	return split, q.attach(split, ShapeOf(task), queries)
}
