package datasets

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func exClaimFormat() Format {
	return Format{
		Name:  "exclaim",
		Help:  "ExClaim: claims and their justifications, with passages, articles and labels in files of their own",
		Tasks: []Task{Justify, Verify},
		Keys:  labelKeys(corpusKeys(false)...),
		SplitKeys: []settings.Key{
			{Name: "articles", Kind: settings.File, Help: "a JSON object from claim id to fact-checking article, which becomes the evidence"},
			{Name: "verdicts", Kind: settings.File, Help: "a JSON object from claim id to label"},
			qrelsKey(),
		},
		Read: readExClaim,
	}
}

func readExClaim(task Task, spec *settings.Spec) (*Split, error) {
	id := records.Named("id")
	articles, err := readLookup(spec, "articles", id, records.Named("article", "text"))
	if err != nil {
		return nil, err
	}
	verdicts, err := readLookup(spec, "verdicts", id, records.Named("label"))
	if err != nil {
		return nil, err
	}
	split, err := layout{
		id:         id,
		text:       records.Named("query", "claim"),
		target:     records.Named("target", "justification"),
		label:      records.Named("label"),
		labels:     []string{"0", "1", "2"},
		labelsFrom: verdicts,
		more: func(row *records.Row, item *Item) {
			if spec.Has("articles") {
				item.Input.Evidence = []Document{{ID: item.Input.ID, Text: articles.need(row, item.Input.ID)}}
			}
			if spec.Has("verdicts") {
				item.Gold.Label = strings.TrimSpace(verdicts.need(row, item.Input.ID))
			}
		},
	}.readWithCorpus(task, spec)
	if err != nil {
		return nil, err
	}
	split.Warnings = slices.Concat(split.Warnings, articles.warnings, verdicts.warnings)
	return split, attachQrels(split, ShapeOf(task), spec)
}
