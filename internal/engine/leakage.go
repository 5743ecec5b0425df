package engine

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets"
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
		taught[plainText(item.Gold.Text)] = true
	}
	seen := make(map[string]bool, len(p.items))
	for _, item := range p.items {
		gold := plainText(item.Gold.Text)
		seen[item.Input.ID] = gold != "" && taught[gold]
	}
	return seen
}

func plainText(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(text)), " "))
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
