package engine

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
)

// goldSeen says of each item of a pass, by id, whether its gold text is also that of a
// training item, for which copying passes for skill. It returns nil where that
// can't be told.
func (e *Experiment) goldSeen(env runners.Env, p *pass) map[string]bool {
	if e.task != datasets.Normalize || len(p.metrics) == 0 || p.split.name == trainSplit && p.folds == nil {
		return nil
	}
	known := e.knownRows(env, p)
	if known == nil {
		return nil
	}
	taught := make(map[string]bool, len(known))
	for _, item := range known {
		taught[wording.Loosen(item.Gold.Text)] = true
	}
	seen := make(map[string]bool, len(p.items))
	for _, item := range p.items {
		gold := wording.Loosen(item.Gold.Text)
		seen[item.Input.ID] = gold != "" && taught[gold]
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
