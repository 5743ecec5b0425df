package datasets

import "github.com/claimgrid/claimgrid/datasets/records"

func checkWorthyFormat() Format {
	return Format{
		Name:  "ct23-checkworthy",
		Help:  "CheckThat! 2023 and 2024 task 1: sentences or tweets, check-worthy or not",
		Tasks: []Task{Classify},
		Keys:  labelKeys(),
		Question: "Is the text worth a fact-checker's time? It is if it states a fact that could be verified " +
			"and whose truth matters to the public. Opinions, promises, questions, pleasantries and trivial facts are not.",
		Read: layout{
			id:      records.Named("Sentence_id", "ClasSentence_id", "tweet_id", "id"), // the second is the 2023 test gold's
			text:    records.Named("Text", "tweet_text", "sentence"),
			label:   records.Named("class_label", "label"),
			labels:  []string{"Yes", "No"},
			aliases: map[string]string{"true": "Yes", "false": "No", "1": "Yes", "0": "No"},
		}.read,
	}
}
