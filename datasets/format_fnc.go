package datasets

import (
	"cmp"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func fncFormat() Format {
	return Format{
		Name:      "fnc-1",
		Help:      "Fake News Challenge stage 1: a headline, the body of an article, and its stance",
		Tasks:     []Task{Verify, Justify, Classify},
		Keys:      labelKeys(),
		SplitKeys: []settings.Key{{Name: "bodies", Kind: settings.File, Help: "the articles that the split's Body ID column points to"}},
		Read:      readFNC,
	}
}

// readFNC gives each headline its article as evidence, under the article's own
// id, so that items which share one can be told.
func readFNC(task Task, spec *settings.Spec) (*Split, error) {
	bodyID := records.Named("Body ID")
	bodies, err := readLookup(spec, "bodies", bodyID, records.Named("articleBody", "body", "text"))
	if err != nil {
		return nil, err
	}
	split, err := layout{
		text:   records.Named("Headline"),
		label:  records.Named("Stance", "label"),
		labels: []string{"agree", "disagree", "discuss", "unrelated"},
		more: func(row *records.Row, item *Item) {
			id := records.Whole(row.ID(row.Need(bodyID), "the Body ID"))
			item.Group = cmp.Or(item.Group, id)
			if spec.Has("bodies") {
				item.Input.Evidence = []Document{{ID: id, Text: bodies.need(row, id)}}
			}
		},
	}.read(task, spec)
	if err != nil {
		return nil, err
	}
	if !spec.Has("bodies") {
		split.ScoreOnly = spec.Source("path").Name + " has no articles: name their file with a key such as dev_bodies"
	}
	split.Warnings = append(split.Warnings, bodies.warnings...)
	return split, nil
}
