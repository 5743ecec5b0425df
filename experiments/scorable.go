package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/trace"
)

// A justification has a text, a verdict and a ranking, but few datasets and
// systems have all three, and its reference may lie among its evidence.

// keepScorable takes from a pass the metrics that its dataset has no gold for,
// which would otherwise read as zeros. It refuses a dataset that hands out its
// references as evidence.
func (e *Experiment) keepScorable(p *pass) error {
	if e.task != datasets.Justify {
		return nil
	}
	has := map[metrics.Kind]bool{}
	for _, item := range p.items {
		has[metrics.Text] = has[metrics.Text] || strings.TrimSpace(item.Gold.Text) != ""
		has[metrics.Label] = has[metrics.Label] || item.Gold.Label != ""
		has[metrics.Ranking] = has[metrics.Ranking] || len(item.Gold.Relevance) > 0
	}
	p.metrics = slices.DeleteFunc(p.metrics, func(m metrics.Metric) bool {
		if !has[m.Kind] {
			e.warn("dataset %q has no gold for %s in split %s, so its cells lack that score", p.dataset.name, m.Name, p.split.name)
		}
		return !has[m.Kind]
	})
	if !slices.ContainsFunc(p.metrics, func(m metrics.Metric) bool { return m.Kind == metrics.Text }) {
		return nil
	}
	for _, item := range p.items {
		gold, texts := bare(item.Gold.Text), textsOf(item.Input.Evidence)
		if gold != "" && slices.ContainsFunc(append(texts, strings.Join(texts, "")), func(text string) bool { return bare(text) == gold }) {
			return fmt.Errorf("dataset %q: the evidence of item %q is its reference text, and a system may not be given what it is scored against: "+
				"read the evidence from another column, or keep only the metrics of verdicts and rankings", p.dataset.name, item.Input.ID)
		}
	}
	return nil
}

// warnOfLeak notes evidence that gives away the item's reference text, if the
// pass scores texts.
func (p *pass) warnOfLeak(ctx context.Context, item datasets.Item, passages []trace.Passage) {
	if !slices.ContainsFunc(p.metrics, func(m metrics.Metric) bool { return m.Kind == metrics.Text }) {
		return
	}
	var read []string
	for _, passage := range passages {
		read = append(read, passage.Text)
	}
	if len(read) == 0 && !p.spec.Has("evidence") { // a method need not record the documents that it was handed
		read = textsOf(item.Input.Evidence)
	}
	if len(read) > 0 && givesAway(read, item.Gold.Text) {
		trace.Warn(ctx, "the evidence holds the item's reference text or a piece of it, which lifts the scores of the text")
	}
}

// givesAway reports whether a passage is a sizeable piece of a reference, or the
// passages hold half of it between them, wherever they were cut. A reference may
// well quote a sentence of its sources.
func givesAway(passages []string, reference string) bool {
	const stretch = 50 // bytes of letters and digits; fewer may recur by chance
	gold := bare(reference)
	if len(gold) < stretch {
		return false
	}
	var all strings.Builder
	for _, passage := range passages {
		text := bare(passage)
		if all.WriteString(text); len(text) >= stretch && strings.Contains(gold, text) {
			return true
		}
	}
	text, found := all.String(), map[string]bool{}
	for i := range len(gold) - stretch + 1 {
		found[gold[i:i+stretch]] = false
	}
	for i := 0; i+stretch <= len(text); i++ {
		if _, wanted := found[text[i:i+stretch]]; wanted {
			found[text[i:i+stretch]] = true
		}
	}
	held, end := 0, 0
	for i := range len(gold) - stretch + 1 {
		if found[gold[i:i+stretch]] {
			held, end = held+i+stretch-max(i, end), i+stretch
		}
	}
	return 2*held >= len(gold)
}

// bare returns a text's letters and digits, in small letters.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

func textsOf(documents []datasets.Document) []string {
	texts := make([]string, len(documents))
	for i, document := range documents {
		texts[i] = document.Text
	}
	return texts
}
