package tasks

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/trace"
)

// A system may be handed the reference text that it is scored against: among an
// item's evidence, or as the answer of a training item. This file finds both cases.

// RefuseReferenceAsEvidence is a CheckItems for a task whose items come with evidence. It
// refuses an item whose evidence is its reference text, if any of the metrics scores texts.
func RefuseReferenceAsEvidence(items []datasets.Item, scoredBy []metrics.Metric) error {
	if !slices.ContainsFunc(scoredBy, func(m metrics.Metric) bool { return m.Kind == metrics.Text }) {
		return nil
	}
	for _, item := range items {
		reference, texts := bare(item.Gold.Text), evidenceTexts(item)
		isReference := func(text string) bool { return bare(text) == reference }
		if reference != "" && (slices.ContainsFunc(texts, isReference) || isReference(strings.Join(texts, ""))) {
			return fmt.Errorf("the evidence of item %q is its reference text, and a system may not be given what it is scored against: "+
				"read the evidence from another column, or keep only the metrics of verdicts and rankings", item.Input.ID)
		}
	}
	return nil
}

// EvidenceLeaks reports whether the evidence that a method read gives away the item's reference
// text. A method need not record the documents that came with the item. So if it recorded no
// passage, and did not search for evidence of its own, it is taken to have read those.
func EvidenceLeaks(item datasets.Item, read []trace.Passage, searched bool) bool {
	var texts []string
	for _, passage := range read {
		texts = append(texts, passage.Text)
	}
	if len(texts) == 0 && !searched {
		texts = evidenceTexts(item)
	}
	return len(texts) > 0 && givesAway(texts, item.Gold.Text)
}

// leastLeak is the shortest match that counts, in bytes of letters and digits. A shorter one may occur by chance.
const leastLeak = 50

// givesAway reports whether a passage is a sizeable piece of a reference, or the passages
// together hold half of it. Less than that is allowed, since a reference may quote its sources.
func givesAway(passages []string, reference string) bool {
	reference = bare(reference)
	if len(reference) < leastLeak {
		return false
	}
	var joined strings.Builder
	for _, passage := range passages {
		passage = bare(passage)
		if len(passage) >= leastLeak && strings.Contains(reference, passage) {
			return true
		}
		joined.WriteString(passage)
	}
	return 2*sharedBytes(reference, joined.String()) >= len(reference)
}

// sharedBytes counts the bytes of a reference that lie in some run of leastLeak bytes which the text has too.
func sharedBytes(reference, text string) int {
	found := map[string]bool{}
	for i := range len(reference) - leastLeak + 1 {
		found[reference[i:i+leastLeak]] = false
	}
	for i := range len(text) - leastLeak + 1 {
		if _, wanted := found[text[i:i+leastLeak]]; wanted {
			found[text[i:i+leastLeak]] = true
		}
	}
	shared, end := 0, 0
	for i := range len(reference) - leastLeak + 1 {
		if found[reference[i:i+leastLeak]] {
			shared += i + leastLeak - max(i, end)
			end = i + leastLeak
		}
	}
	return shared
}

// SeenGold says of each item, by id, whether one of its references is also the
// reference of a training item. It returns nil if there are no training items.
func SeenGold(items, training []datasets.Item) map[string]bool {
	if len(training) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, item := range training {
		known[wording.Loosen(item.Gold.Text)] = true
	}
	delete(known, "")
	isKnown := func(text string) bool { return known[wording.Loosen(text)] }
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		seen[item.Input.ID] = isKnown(item.Gold.Text) || slices.ContainsFunc(item.Gold.OtherTexts, isKnown)
	}
	return seen
}

// bare returns a text's letters and digits in lower case, with ligatures and the like spelled out.
func bare(text string) string { return wording.Bare(norm.NFKC.String(text)) }

func evidenceTexts(item datasets.Item) []string {
	texts := make([]string, len(item.Input.Evidence))
	for i, document := range item.Input.Evidence {
		texts[i] = document.Text
	}
	return texts
}
