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

// A rankedHit is a hit with the rank that its file gives it.
type rankedHit struct {
	answers.Hit
	rank float64
}

// A rankOrder puts the rankings of one file in order. Unless the user has chosen
// an order, it also watches for scores that are distances, of which the lowest is best.
type rankOrder struct {
	chosen          string
	rising, falling int // rankings, by how their scores go as the rank grows
}

// sorted returns one query's ranking. Ordered by rank, a hit's score is minus its rank.
func (o *rankOrder) sorted(ranked []rankedHit) []answers.Hit {
	if len(ranked) == 0 {
		return nil
	}
	hits := make([]answers.Hit, len(ranked))
	for i, r := range ranked {
		hits[i] = r.Hit
		if o.chosen == byRank {
			hits[i].Score = 0 - r.rank // not -r.rank, which is -0 for the rank 0
		}
	}
	slices.SortFunc(hits, answers.Compare)
	return hits
}

// watch counts a ranking as rising if its scores rise far more often than they fall.
// The distances of an approximate search fall now and then, and stale ranks give as many falls as rises.
func (o *rankOrder) watch(ranked []rankedHit) {
	slices.SortStableFunc(ranked, func(a, b rankedHit) int { return cmp.Compare(a.rank, b.rank) })
	steps, rises, falls := 0, 0, 0
	for i := 1; i < len(ranked); i++ {
		above, below := ranked[i-1], ranked[i]
		if above.rank == below.rank {
			continue
		}
		steps++
		if below.Score > above.Score {
			rises++
		} else if below.Score < above.Score {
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
	ranked := make([]rankedHit, len(hits))
	for i, hit := range hits {
		ranked[i] = rankedHit{hit, float64(i + 1)}
	}
	if len(ranked) > 2 {
		o.watch(ranked)
	}
	return o.sorted(ranked)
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
