package verify

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
)

// A sentence is part of a training item's evidence.
type sentence struct {
	text     string
	document int // the index of its document
	place    int // among all the item's sentences
	judged   bool
	likeness float64
}

// quoteLikeness is the likeness from which a sentence is taken to quote the claim.
const quoteLikeness = 0.5

// keySentences returns the sentences of a training item's evidence, those first
// that most likely bear on its claim: the ones that its gold names, and then the
// ones most like the claim. An article quotes the claim that it refutes, so a
// quotation counts only in the claim's favour.
func (set labelSet) keySentences(item datasets.Item) []sentence {
	likeness, favourable := neighbours.LikenessTo(item.Input.Text), set.meaningOf(item.Gold.Label).side == inFavour
	var all []sentence
	for i, document := range item.Input.Evidence {
		whole := document.ID[:max(0, strings.LastIndexByte(document.ID, '#'))] // if it is a passage
		judged := item.Gold.Relevance[document.ID] > 0 || item.Gold.Relevance[whole] > 0
		for _, text := range evidence.Sentences(document.Text) {
			s := sentence{text, i, len(all), judged, likeness(text)}
			if s.likeness >= quoteLikeness && !favourable {
				s.likeness = 0
			}
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b sentence) int {
		switch {
		case a.judged == b.judged:
			return cmp.Compare(b.likeness, a.likeness)
		case a.judged:
			return -1
		}
		return 1
	})
	return all
}

// excerpt returns a training item's evidence, cut to as many of its key
// sentences as fit in the given number of characters.
func (set labelSet) excerpt(item datasets.Item, length int) []datasets.Document {
	if utf8.RuneCountInString(strings.Join(evidence.Texts(item.Input.Evidence), "")) <= length {
		return item.Input.Evidence
	}
	var kept []sentence
	for _, s := range set.keySentences(item) {
		runes := []rune(s.text)
		if len(kept) == 0 {
			runes = runes[:min(len(runes), length)]
		}
		if len(runes) <= length {
			s.text, length = string(runes), length-len(runes)-1
			kept = append(kept, s)
		}
	}
	slices.SortFunc(kept, func(a, b sentence) int { return a.place - b.place })
	var documents []datasets.Document
	for i, s := range kept {
		if i > 0 && kept[i-1].document == s.document {
			documents[len(documents)-1].Text += " " + s.text
		} else {
			document := item.Input.Evidence[s.document]
			document.Text = s.text
			documents = append(documents, document)
		}
	}
	return documents
}
