package metrics

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
)

// A placed document is a judged one that was retrieved. Ranks start at 1.
type placed struct{ rank, grade int }

// A judgedRanking is all that ranking metrics need to know of an item. As in
// trec_eval, a negative grade counts as no judgment.
type judgedRanking struct {
	found  []placed // by rank
	grades []int    // of all judged documents, retrieved or not, highest first
}

// fewJudgments is the number of ids up to which comparing each with every hit
// is quicker than hashing the hits' ids.
const fewJudgments = 4

func judge(ranking []answers.Hit, relevance map[string]int) judgedRanking {
	j := judgedRanking{grades: make([]int, 0, len(relevance))}
	few := len(relevance) <= fewJudgments
	for id, grade := range relevance {
		if grade < 0 {
			continue
		}
		j.grades = append(j.grades, grade)
		if !few {
			continue
		}
		if rank := rankOf(ranking, id); rank > 0 {
			j.found = append(j.found, placed{rank, grade})
		}
	}
	slices.Sort(j.grades)
	slices.Reverse(j.grades)
	if few {
		slices.SortFunc(j.found, func(a, b placed) int { return a.rank - b.rank })
		return j
	}
	for i, hit := range ranking {
		if grade, ok := relevance[hit.ID]; ok && grade >= 0 {
			j.found = append(j.found, placed{i + 1, grade})
		}
	}
	return j
}

// rankOf returns a document's rank, or 0. Ids tend to be of one length and to
// differ at their ends, so the last byte spares most comparisons.
func rankOf(ranking []answers.Hit, id string) int {
	last := len(id) - 1
	for i := range ranking {
		if other := ranking[i].ID; len(other) == len(id) && (last < 0 || other[last] == id[last]) && other == id {
			return i + 1
		}
	}
	return 0
}

// extremes returns j as it would be with each group of equal scores in its
// worst and in its best order. tied is false if no judged document is in one.
func (j judgedRanking) extremes(ranking []answers.Hit) (worst, best judgedRanking, tied bool) {
	worst, best = j, j
	for from := 0; from < len(j.found); {
		first, last := tieAround(ranking, j.found[from].rank)
		to := from + 1
		for to < len(j.found) && j.found[to].rank <= last {
			to++
		}
		if first < last {
			if !tied {
				worst.found, best.found, tied = slices.Clone(j.found), slices.Clone(j.found), true
			}
			group := best.found[from:to]
			slices.SortFunc(group, func(a, b placed) int { return cmp.Compare(b.grade, a.grade) })
			for i := range group {
				group[i].rank = first + i
				worst.found[to-1-i] = placed{last - i, group[i].grade}
			}
		}
		from = to
	}
	return worst, best, tied
}

// tieAround returns the first and last ranks that have the score at rank.
func tieAround(ranking []answers.Hit, rank int) (first, last int) {
	score := ranking[rank-1].Score
	for first = rank; first > 1 && ranking[first-2].Score == score; {
		first--
	}
	for last = rank; last < len(ranking) && ranking[last].Score == score; {
		last++
	}
	return first, last
}

// A view is a judged ranking seen through a cutoff and a relevance threshold.
type view struct {
	judgedRanking
	k         int // math.MaxInt for no cutoff
	threshold int // the lowest grade that is relevant
}

// relevant counts the relevant documents, retrieved or not.
func (v view) relevant() int {
	n := 0
	for n < len(v.grades) && v.grades[n] >= v.threshold {
		n++
	}
	return n
}

// hits counts the relevant documents in the first k ranks.
func (v view) hits(k int) float64 {
	n := 0.0
	for _, p := range v.found {
		if p.rank <= k && p.grade >= v.threshold {
			n++
		}
	}
	return n
}

// binary defines a measure for which a document is relevant or is not.
func binary(name, help string, measure func(view) float64) Definition {
	return Definition{
		Name: name, Help: help, Kind: Ranking,
		Variants: []Variant{{Name: "rel", Default: 1, Help: "the lowest grade that is relevant"}},
		Build: func(r Request) (Metric, error) {
			return rankingMetric(r, fmt.Sprintf("rel:%d", r.Variants["rel"]), measure), nil
		},
	}
}

// graded defines a measure that takes the grades as gains.
func graded(name, help string, measure func(view) float64) Definition {
	return Definition{Name: name, Help: help, Kind: Ranking, Build: func(r Request) (Metric, error) {
		return rankingMetric(r, "gain:grade", measure), nil
	}}
}

func rankingMetric(r Request, signature string, measure func(view) float64) Metric {
	k, threshold := cmp.Or(r.K, math.MaxInt), r.Variants["rel"]
	ranked := func(j judgedRanking) float64 { return measure(view{j, k, threshold}) }
	return Metric{
		Signature: signature + "|ties:id-desc|queries:judged",
		Score:     func(c Case) float64 { return ranked(judge(c.Prediction.Ranking, c.Gold.Relevance)) },
		ranked:    ranked,
	}
}
