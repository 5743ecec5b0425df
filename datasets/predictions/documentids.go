package predictions

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// matchDocuments spells document ids as the judgments do. It restores their
// white space, if the judgments show that ids have any.
func matchDocuments(paired []Row, gold *datasets.Split) {
	judged, spaced := map[string]bool{}, false
	for _, item := range gold.Items {
		for id := range item.Gold.Relevance {
			judged[id], spaced = true, spaced || strings.ContainsFunc(id, unicode.IsSpace)
		}
	}
	if spaced {
		for _, row := range paired {
			unescapeHits(row.Ranking, judged)
		}
	}
	matchWholeNumbers(paired, judged)
}

func matchWholeNumbers(paired []Row, judged map[string]bool) {
	var run, gold records.IDStyle
	for id := range judged {
		gold.Add(id)
	}
	for _, row := range paired {
		for _, hit := range row.Ranking {
			run.Add(hit.ID)
		}
	}
	respell := run.Into(gold)
	if back := gold.Into(run); respell == nil && back != nil {
		respell = undoFor(judged, back)
	}
	if respell == nil {
		return
	}
	for _, row := range paired {
		for i, hit := range row.Ranking {
			row.Ranking[i].ID = respell(hit.ID)
		}
		slices.SortFunc(row.Ranking, answers.Compare)
	}
}

// undoFor returns a function that undoes respell for some ids, and leaves others alone.
func undoFor(ids map[string]bool, respell func(string) string) func(string) string {
	written := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		written[respell(id)] = id
	}
	return func(id string) string { return cmp.Or(written[id], id) }
}

func unescapeHits(hits []answers.Hit, judged map[string]bool) {
	taken := map[string]bool{}
	for _, hit := range hits {
		taken[hit.ID] = true
	}
	for i, hit := range hits {
		if id := records.UnescapeID(hit.ID); !judged[hit.ID] && !taken[id] {
			hits[i].ID, taken[id] = id, true
		}
	}
	slices.SortFunc(hits, answers.Compare)
}
