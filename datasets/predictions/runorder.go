package predictions

import (
	"cmp"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// The values of OrderKey.
const (
	byScore = "score"
	byRank  = "rank"
)

// A rankOrder puts the rankings of one file in order. Unless the user has chosen
// an order, it also watches for scores that are distances, of which the lowest is best.
type rankOrder struct {
	chosen          string
	rising, falling int // rankings, by how their scores go as the rank grows
}

// sorted returns one query's ranking, given its hits and their ranks. Ordered by rank, a hit's score is minus its rank.
func (o *rankOrder) sorted(hits []answers.Hit, ranks []float64) []answers.Hit {
	if len(hits) == 0 {
		return nil
	}
	hits = slices.Clone(hits)
	if o.chosen == byRank {
		for i, rank := range ranks {
			hits[i].Score = 0 - rank // not -rank, which is -0 for the rank 0
		}
	}
	sortHits(hits)
	return hits
}

// sortHits sorts by answers.Compare. Most files list hits by their scores, and then only ties need sorting.
func sortHits(hits []answers.Hit) {
	for start, end := 0, 1; end <= len(hits); end++ {
		switch {
		case end < len(hits) && hits[end].Score > hits[start].Score:
			slices.SortFunc(hits, answers.Compare)
			return
		case end == len(hits) || hits[end].Score < hits[start].Score:
			if end-start > 1 {
				slices.SortFunc(hits[start:end], answers.Compare)
			}
			start = end
		}
	}
}

// inRankOrder returns copies of the hits and their ranks, if it must move any. Hits of one rank keep their order.
func inRankOrder(hits []answers.Hit, ranks []float64) ([]answers.Hit, []float64) {
	if slices.IsSorted(ranks) {
		return hits, ranks
	}
	places := make([]int, len(hits))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), a-b) })
	movedHits, movedRanks := make([]answers.Hit, len(hits)), make([]float64, len(hits))
	for i, place := range places {
		movedHits[i], movedRanks[i] = hits[place], ranks[place]
	}
	return movedHits, movedRanks
}

// watch counts a ranking as rising if its scores rise far more often than they fall.
// The distances of an approximate search fall now and then, and stale ranks give as many falls as rises.
func (o *rankOrder) watch(hits []answers.Hit, ranks []float64) {
	hits, ranks = inRankOrder(hits, ranks)
	steps, rises, falls := 0, 0, 0
	for i := 1; i < len(hits); i++ {
		if ranks[i-1] == ranks[i] {
			continue
		}
		steps++
		if above, below := hits[i-1].Score, hits[i].Score; below > above {
			rises++
		} else if below < above {
			falls++
		}
	}
	switch {
	case falls > 0 && rises < 3*falls:
		o.falling++
	case rises > steps/2 || rises > 1: // whole-number distances tie often, so a few rises are enough
		o.rising++
	}
}

// listed sorts a ranking whose ranks are the places in a list. Such a list need not
// be in any order, so one of two hits says nothing about whether the scores rise.
func (o *rankOrder) listed(hits []answers.Hit) []answers.Hit {
	ranks := make([]float64, len(hits))
	for i := range ranks {
		ranks[i] = float64(i + 1)
	}
	if len(hits) > 2 {
		o.watch(hits, ranks)
	}
	return o.sorted(hits, ranks)
}

// check refuses a file in which most rankings have rising scores.
func (o *rankOrder) check(name string) error {
	if o.chosen != "" || o.rising <= o.falling {
		return nil
	}
	return fault.Inputf("%s: in %d of %d rankings the scores rise with the rank, as distances do, "+
		"so the highest score would put the last document first: "+
		`order by rank with --order rank (in a config, order = "rank"), or give --order score if the ranks are stale`,
		name, o.rising, o.rising+o.falling)
}
