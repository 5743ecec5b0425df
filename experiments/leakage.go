package experiments

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
)

// goldSeen says of each item of a pass, by id, whether a reference of it is also
// that of a training item, for which copying passes for skill. The training items
// are the dataset's own and all others that the method was given, so it must have
// been built. It returns nil where that can't be told.
func (e *Experiment) goldSeen(env runners.Env, p *pass) map[string]bool {
	if e.task != datasets.Normalize || len(p.metrics) == 0 || p.split.name == trainSplit && p.folds == nil {
		return nil
	}
	taught := map[string]bool{}
	learn := func(items []datasets.Item) {
		for _, item := range items {
			taught[wording.Loosen(item.Gold.Text)] = true
		}
	}
	for _, rows := range p.lent {
		if rows.learned {
			learn(rows.items)
		}
	}
	learn(e.knownRows(env, p))
	if len(taught) == 0 {
		return nil
	}
	delete(taught, "")
	seen := make(map[string]bool, len(p.items))
	for _, item := range p.items {
		references := append([]string{item.Gold.Text}, item.Gold.OtherTexts...)
		seen[item.Input.ID] = slices.ContainsFunc(references, func(text string) bool { return taught[wording.Loosen(text)] })
	}
	return seen
}

// slice names the part of its cells that item i belongs to, if they have parts.
func (p *pass) slice(i int) string {
	switch {
	case p.seen == nil:
		return ""
	case p.seen[p.items[i].Input.ID]:
		return results.GoldSeen
	}
	return results.GoldUnseen
}
