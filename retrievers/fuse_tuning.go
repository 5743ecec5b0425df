package retrievers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/settings"
)

// weightSteps is how finely a retriever's share of the weights is tried, between none and all.
const weightSteps = 20

// newFusionTuner returns the tuner of a fusion whose key "tune" names a metric.
func newFusionTuner(env Env, spec *settings.Spec, f *fuse) (*tuner[fusedQuery], error) {
	if spec.Has("weights") {
		return nil, fault.Inputf(`keys "weights" and "tune" both set the weights: keep one`)
	}
	parsed, err := metrics.Parse(metrics.Builtins(), []string{spec.Text("tune")}, metrics.Options{})
	if err != nil {
		return nil, fmt.Errorf(`key "tune": %w`, err)
	}
	metric := parsed[0]
	if metric.Kind != metrics.Ranking || metric.Score == nil {
		return nil, fault.Inputf(`key "tune": %s does not score a ranking: name a metric such as MAP or nDCG@10`, metric.Name)
	}
	t, err := newTuner[fusedQuery](env, spec)
	if err != nil {
		return nil, err
	}
	t.example = func(ctx context.Context, judged Judged) (fusedQuery, bool, error) {
		rankings, err := searchEach(ctx, f.members, judged.Query)
		if err != nil {
			return fusedQuery{}, false, err
		}
		query := newFusedQuery(f.fusion, rankings, judged.Relevance)
		return query, slices.ContainsFunc(query.judged, func(d int) bool { return judged.Relevance[query.ids[d]] > 0 }), nil
	}
	t.fit = func(ctx context.Context, queries []fusedQuery) (tuned, error) {
		weights := ascend(len(f.members), func(weights []float64) (total float64) {
			for _, query := range queries {
				if ctx.Err() != nil {
					break
				}
				prediction := answers.Prediction{Ranking: query.ranking(weights, spec.Int("depth"))}
				total += metric.Score(metrics.Case{Gold: answers.Gold{Relevance: query.relevance}, Prediction: prediction})
			}
			return total
		})
		return tuned{weights: weights, note: wordWeights(memberNames(spec), weights)}, context.Cause(ctx)
	}
	return t, nil
}

// ascend finds n weights with a sum of 1 by coordinate ascent (Metzler and Croft, 2007). From equal weights, it gives each
// in turn its best share while the others keep their proportions, until no change raises the value.
func ascend(n int, value func(weights []float64) float64) []float64 {
	best := slices.Repeat([]float64{1 / float64(n)}, n)
	highest := value(best)
	for improved := true; improved; {
		improved = false
		for i := range n {
			from := best
			for step := range weightSteps + 1 {
				tried := withShare(from, i, float64(step)/weightSteps)
				v := value(tried)
				if v > highest+1e-9 { // and not by rounding alone
					best, highest, improved = tried, v, true
				}
			}
		}
	}
	return best
}

// withShare returns weights of which the ith is share, and the others divide the rest as they did.
func withShare(weights []float64, i int, share float64) []float64 {
	others := 0.0
	for j, weight := range weights {
		if j != i {
			others += weight
		}
	}
	changed := make([]float64, len(weights))
	for j, weight := range weights {
		switch {
		case j == i:
			changed[j] = share
		case others == 0:
			changed[j] = (1 - share) / float64(len(weights)-1)
		default:
			changed[j] = (1 - share) * weight / others
		}
	}
	return changed
}

// A fusedQuery is a training query's documents, ready to be ranked under any weights.
type fusedQuery struct {
	ids       []string
	shares    []float64 // for each document, one from each ranking
	judged    []int     // the documents that have a grade
	relevance map[string]int
}

func newFusedQuery(f fusion, rankings [][]answers.Hit, relevance map[string]int) fusedQuery {
	q, places := fusedQuery{relevance: relevance}, map[string]int{}
	for i, ranking := range rankings {
		for rank, hit := range ranking {
			d, known := places[hit.ID]
			if !known {
				d = len(q.ids)
				places[hit.ID], q.ids = d, append(q.ids, hit.ID)
				q.shares = append(q.shares, make([]float64, len(rankings))...)
			}
			q.shares[d*len(rankings)+i] = f.share(ranking, rank)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(relevance)) {
		if d, found := places[id]; found {
			q.judged = append(q.judged, d)
		}
	}
	return q
}

func (q fusedQuery) hit(d int, weights []float64) answers.Hit {
	hit := answers.Hit{ID: q.ids[d]}
	for i, share := range q.shares[d*len(weights):][:len(weights)] {
		hit.Score += float64(weights[i] * share)
	}
	return hit
}

// ranking returns the fused ranking down to its last judged document, with an empty hit for each one that
// is not judged. That is all that a metric reads, and it takes no sorting of the others.
func (q fusedQuery) ranking(weights []float64, depth int) []answers.Hit {
	judged := make([]answers.Hit, len(q.judged))
	for j, d := range q.judged {
		judged[j] = q.hit(d, weights)
	}
	slices.SortFunc(judged, answers.Compare)
	above := make([]int, len(judged)) // the other documents between each and the one before it
	lowest := judged[len(judged)-1].Score
	for d := range q.ids {
		hit := q.hit(d, weights)
		if hit.Score < lowest {
			continue
		}
		j, isJudged := slices.BinarySearchFunc(judged, hit, answers.Compare)
		if !isJudged && j < len(judged) {
			above[j]++
		}
	}
	var ranking []answers.Hit
	for j, hit := range judged {
		if len(ranking)+above[j] >= depth {
			break
		}
		ranking = append(append(ranking, make([]answers.Hit, above[j])...), hit)
	}
	return ranking
}
