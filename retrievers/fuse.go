package retrievers

import (
	"context"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/settings"
)

// The rules of fusion.
const (
	fuseReciprocalRank = "reciprocal-rank"
	fuseSum            = "sum"
	fuseNormalized     = "normalized-sum"
)

// usualRankOffset is the k of Cormack, Clarke and Büttcher (2009).
const usualRankOffset = 60

func fuseDefinition() Definition {
	return Definition{
		Name: "fuse",
		Help: "several retrievers' rankings, merged",
		Keys: []settings.Key{
			{Name: "of", Kind: settings.Retrievers, Required: true, Help: "the retrievers to merge"},
			{
				Name: "rule", Kind: settings.Text, Default: fuseReciprocalRank,
				Choices: []string{fuseReciprocalRank, fuseSum, fuseNormalized},
				Help:    "what each retriever adds to a document's score",
			},
			{Name: "weights", Kind: settings.Floats, Range: settings.AtLeast(0), Help: "a weight for each retriever; 1 if unset"},
			{Name: "tune", Kind: settings.Text, Help: "a metric, such as MAP@5, for which the weights are tuned on the training queries"},
			{
				Name: "rank_offset", Kind: settings.Float, Default: usualRankOffset, Range: settings.AtLeast(0),
				When: settings.When{Key: "rule", Is: []string{fuseReciprocalRank}},
				Help: "the k of 1/(k + rank)",
			},
		},
		Build:    buildFuse,
		MaxCalls: memberCalls,
	}
}

func buildFuse(env Env, spec *settings.Spec) (Retriever, error) {
	n := len(spec.Specs("of"))
	if n < 2 {
		return nil, fault.Inputf(`key "of": fusion needs two retrievers or more, not %d`, n)
	}
	weights, err := weightsOf(spec, n, "retrievers")
	if err != nil {
		return nil, err
	}
	f := &fuse{fusion: fusion{spec.Text("rule"), spec.Float("rank_offset"), weights}}
	f.members, err = membersOf(env, spec)
	if err == nil && spec.Has("tune") {
		f.tuner, err = newFusionTuner(env, spec, f)
	}
	return f, err
}

// fuse merges the rankings of several retrievers.
type fuse struct {
	fusion
	members []member
	tuner   *tuner[fusedQuery] // nil if the weights are given
}

func (f *fuse) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	how := f.fusion
	var rankings [][]answers.Hit
	err := ask.All(func() (err error) {
		if f.tuner != nil {
			how.weights, err = f.tuner.weights(ctx)
		}
		return err
	}, func() (err error) {
		rankings, err = searchEach(ctx, f.members, query)
		return err
	})
	if err != nil {
		return nil, err
	}
	hits := how.merge(rankings)
	if slices.ContainsFunc(hits, func(hit answers.Hit) bool { return math.IsNaN(hit.Score) || math.IsInf(hit.Score, 0) }) {
		return nil, fault.Inputf("fuse: the scores or weights are too large to add: scale them down, or set rule = %q", fuseReciprocalRank)
	}
	return hits[:min(query.Limit, len(hits))], nil
}

// FuseByReciprocalRank merges sorted rankings as the retriever "fuse" does by default.
func FuseByReciprocalRank(rankings [][]answers.Hit) []answers.Hit {
	return fusion{fuseReciprocalRank, usualRankOffset, slices.Repeat([]float64{1}, len(rankings))}.merge(rankings)
}

// A fusion scores a document by the weighted sum of its shares in several
// rankings. A ranking that lacks the document adds nothing.
type fusion struct {
	rule       string
	rankOffset float64
	weights    []float64 // of each ranking
}

func (f fusion) merge(rankings [][]answers.Hit) []answers.Hit {
	scores := map[string]float64{}
	for i, ranking := range rankings {
		for rank, hit := range ranking {
			// The conversion keeps the compiler from fusing multiply and add.
			scores[hit.ID] += float64(f.weights[i] * f.share(ranking, rank))
		}
	}
	hits := make([]answers.Hit, 0, len(scores))
	for id, score := range scores {
		hits = append(hits, answers.Hit{ID: id, Score: score})
	}
	slices.SortFunc(hits, answers.Compare)
	return hits
}

// share is what the i-th hit of a ranking adds, before the ranking's weight:
//
//	reciprocal-rank  1 / (k + rank), ranks from 1
//	sum              its score
//	normalized-sum   (score − lowest) / (highest − lowest), or 1 when all scores are equal
func (f fusion) share(ranking []answers.Hit, i int) float64 {
	highest, lowest := ranking[0].Score, ranking[len(ranking)-1].Score
	switch {
	case f.rule == fuseReciprocalRank:
		return 1 / (f.rankOffset + float64(i+1))
	case f.rule == fuseSum:
		return ranking[i].Score
	case highest == lowest:
		return 1
	default:
		return (ranking[i].Score - lowest) / (highest - lowest)
	}
}
