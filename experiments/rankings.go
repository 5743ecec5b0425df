package experiments

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// finalDepth returns the depth of the ranking that a system answers with, or zero if it has none.
func finalDepth(spec *settings.Spec) int {
	for key, value := range spec.All() {
		if key.FromFormat != settings.FormatDepth {
			continue
		}
		switch value := value.(type) {
		case int:
			return value
		case *settings.Spec:
			return value.Int("depth")
		}
	}
	return 0
}

// idsAgree reports whether the pass's rankings are sure to spell ids as its judgments do.
// They are if it ranks nothing, or searches only the items' corpora and those hold a judged document.
func (p *pass) idsAgree() bool {
	if len(p.runFiles) > 0 {
		return false
	}
	ranks := false
	for key := range p.spec.Walk() {
		if key.Name == "evidence_corpus" {
			return false
		}
		ranks = ranks || key.FromFormat == settings.FormatDepth
	}
	return !ranks || holdsJudged(p.items)
}

// holdsJudged reports whether a judged document is among those that the items come with.
func holdsJudged(items []datasets.Item) bool {
	judged := map[string]bool{}
	for _, item := range items {
		for id := range item.Gold.Relevance {
			judged[id] = true
		}
	}
	read := map[stages.Key]bool{}
	for _, item := range items {
		corpus := item.Input.Corpus
		if corpus == nil {
			corpus = datasets.NewCorpus("the item's own documents", item.Input.Evidence)
		}
		if read[corpus.Key] {
			continue
		}
		read[corpus.Key] = true
		for document, err := range corpus.Documents {
			if err == nil && judged[document.ID] {
				return true
			}
		}
	}
	return false
}
