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

// matchDocuments makes the rankings spell document ids as the judgments do. It restores their
// white space, if the judgments show that ids have any.
func matchDocuments(rankings []ranking, gold *datasets.Split) error {
	judged, spaced := map[string]bool{}, false
	for _, item := range gold.Items {
		for id := range item.Gold.Relevance {
			judged[id], spaced = true, spaced || strings.ContainsFunc(id, unicode.IsSpace)
		}
	}
	if spaced {
		changeIDs(rankings, func(hits []answers.Hit) { unescapeHits(hits, judged) })
	}
	respell, err := wholeNumberSpelling(rankings, judged)
	if respell != nil {
		changeIDs(rankings, func(hits []answers.Hit) {
			for i, hit := range hits {
				hits[i].ID = respell(hit.ID)
			}
		})
	}
	return err
}

// changeIDs has each ranking's ids changed whenever it is made.
func changeIDs(rankings []ranking, change func([]answers.Hit)) {
	for i, written := range rankings {
		if written == nil {
			continue
		}
		rankings[i] = func() ([]answers.Hit, error) {
			hits, err := written()
			change(hits)
			sortHits(hits)
			return hits, err
		}
	}
}

// wholeNumberSpelling returns the function that writes the rankings' ids as the judged ones are written, or nil.
func wholeNumberSpelling(rankings []ranking, judged map[string]bool) (func(string) string, error) {
	var run, gold records.IDStyle
	for id := range judged {
		gold.Add(id)
	}
	for _, ranking := range rankings {
		if !run.MayYetRespell(gold) {
			return nil, nil
		}
		hits, err := ranking.hits()
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			run.Add(hit.ID)
		}
	}
	respell := run.Into(gold)
	if back := gold.Into(run); respell == nil && back != nil {
		respell = undoFor(judged, back)
	}
	return respell, nil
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
}
