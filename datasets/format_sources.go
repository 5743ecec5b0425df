package datasets

import (
	"cmp"
	"maps"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func sourcesFormat() Format {
	return Format{
		Name:    "ct25-sources",
		Help:    "CheckThat! 2025 task 4b: tweets, each of which mentions one paper of a corpus",
		Tasks:   []Task{Retrieve},
		Keys:    layoutKeys(corpusKeys(false)...),
		Depth:   5,
		Metrics: map[Task][]string{Retrieve: {"MRR@5"}},
		Read:    readSources,
	}
}

func readSources(task Task, spec *settings.Spec) (*Split, error) {
	paper := records.Named("cord_uid")
	judged, unjudgedLine := false, 0
	l := layout{
		id:   records.Named("post_id"),
		text: records.Named("tweet_text"),
		gold: paper,
		more: func(row *records.Row, item *Item) {
			v := row.Get(paper)
			if records.IsNoValue(row.Text(v, "the cord_uid")) {
				unjudgedLine = cmp.Or(unjudgedLine, row.Line)
				return
			}
			judged = true
			item.Gold.Relevance = map[string]int{row.ID(v, "the cord_uid"): 1}
		},
		finish: func(file *records.Reader) {
			if judged && unjudgedLine > 0 {
				file.Failf(unjudgedLine, "the cord_uid is missing, though other rows have one: name the paper or remove the row")
			}
		},
	}
	columns := map[string]any{"id": paper.Name()}
	maps.Copy(columns, spec.Table("corpus_columns"))
	split, err := l.readWithCorpus(task, spec.With("corpus_columns", columns))
	if err == nil && !spec.Has("corpus") {
		split.ScoreOnly = spec.Source("path").Name + " has nothing to search: name the papers with the key corpus"
	}
	return split, err
}
