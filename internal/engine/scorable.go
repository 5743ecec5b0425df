package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
		gold := oneLine(item.Gold.Text)
		if gold != "" && slices.ContainsFunc(item.Input.Evidence, func(d datasets.Document) bool { return oneLine(d.Text) == gold }) {
			return fmt.Errorf("dataset %q: the evidence of item %q is its reference text, and a system may not be given what it is scored against: "+
				"read the evidence from another column, or keep only the metrics of verdicts and rankings", p.dataset.name, item.Input.ID)
		}
	}
	return nil
}

// warnOfLeak notes a passage that holds the item's reference text, or that is a
// sizeable piece of it, if the pass scores texts.
func (p *pass) warnOfLeak(ctx context.Context, item datasets.Item, passages []trace.Passage) {
	const leastBytes = 60 // a shorter text may recur by chance
	gold := oneLine(item.Gold.Text)
	if len(gold) < leastBytes || !slices.ContainsFunc(p.metrics, func(m metrics.Metric) bool { return m.Kind == metrics.Text }) {
		return
	}
	for _, passage := range passages {
		if text := oneLine(passage.Text); strings.Contains(text, gold) || len(text) >= leastBytes && strings.Contains(gold, text) {
			trace.Warn(ctx, "the evidence holds the item's reference text or a piece of it, which lifts the scores of the text")
		}
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
