package server

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
)

// needsSentences reports whether a system selects sentences, and does not cut documents itself.
func needsSentences(system *settings.Spec) bool {
	for _, value := range system.Walk() {
		if part, ok := value.(*settings.Spec); ok && part.Type == "sentences" {
			return !system.Has("passage_words")
		}
	}
	return false
}

// inSentences cuts a client's documents into sentences named as a dataset's are, unless they all have such names.
func inSentences(documents []datasets.Document) (sentences []datasets.Document) {
	if !slices.ContainsFunc(documents, func(d datasets.Document) bool { return datasets.AbstractOf(d.ID) == d.ID }) {
		return documents
	}
	for _, document := range documents {
		for n, text := range evidence.Sentences(document.Text) {
			sentences = append(sentences, datasets.Document{ID: datasets.SentenceID(document.ID, n), Text: text, Fields: document.Fields})
		}
	}
	return sentences
}
