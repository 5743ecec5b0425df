package datasets

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func subjectivityFormat() Format {
	// The organizers' scripts take quotes for text, and several files lose rows if they are read otherwise.
	keys := labelKeys()
	quoting := &keys[slices.IndexFunc(keys, func(key settings.Key) bool { return key.Name == "quoting" })]
	quoting.Default, quoting.Choices = string(records.NoneInTSV), append(quoting.Choices, string(records.NoneInTSV))
	return Format{
		Name:    "ct25-subjectivity",
		Help:    "CheckThat! 2025 task 1: sentences of news articles, subjective or objective",
		Tasks:   []Task{Classify},
		Keys:    keys,
		Metrics: map[Task][]string{Classify: {"macro-F1"}},
		Question: "Is this sentence of a news article subjective (SUBJ) or objective (OBJ)? It is subjective if it gives its author's " +
			"own opinion, feeling or speculation. It is objective if it reports facts, or the opinions of others.",
		Read: layout{
			id:         records.Named("sentence_id", "id"),
			text:       records.Named("sentence", "text"),
			label:      records.Named("label"),
			labels:     []string{"OBJ", "SUBJ"},
			rareLabels: []string{"Uncertain"}, // in the Greek test file, where the official scorer counts it as a class
			repeatsIDs: true,                  // in the Arabic train file
		}.read,
	}
}
