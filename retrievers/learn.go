package retrievers

import (
	"context"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/retrievers/internal/listnet"
	"github.com/claimgrid/claimgrid/settings"
)

func learnDefinition() Definition {
	return Definition{
		Name: "learn-to-rank",
		Help: "a linear model of several retrievers' scores, fitted to the training queries",
		Keys: []settings.Key{
			{Name: "of", Kind: settings.Retrievers, Required: true, Help: "the retrievers whose scores are the features"},
			{
				Name: "candidates", Kind: settings.Int, Default: 100, Range: settings.AtLeast(1),
				Help: "how many of each retriever's best documents are ranked, unless a rerank gives the candidates",
			},
			{
				Name: "c", Kind: settings.Float, Default: 1, Range: settings.Between(1e-6, 1e6),
				Help: "the inverse of the strength of the L2 penalty",
			},
		},
		Build: buildLearn,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			if scope.Among > 0 {
				return memberCalls(env, spec, scope)
			}
			among := scope
			among.Among = spec.Int("candidates") * len(spec.Specs("of"))
			return memberCalls(env, spec, scope).Plus(memberCalls(env, spec, among))
		},
	}
}

func buildLearn(env Env, spec *settings.Spec) (Retriever, error) {
	if len(spec.Specs("of")) < 2 {
		return nil, fault.Inputf(`key "of": learning to rank needs two retrievers or more, not %d`, len(spec.Specs("of")))
	}
	members, err := membersOf(env, spec)
	if err != nil {
		return nil, err
	}
	l := &learn{members: members, candidates: spec.Int("candidates")}
	l.tuner, err = newTuner[listnet.List](env, spec)
	if err != nil {
		return nil, err
	}
	l.tuner.example = l.example
	l.tuner.fit = func(ctx context.Context, examples []listnet.List) (tuned, error) {
		model, err := listnet.Fit(ctx, examples, spec.Float("c"))
		if err != nil {
			return tuned{}, fault.Inputf("%s: %w", spec.Type, err)
		}
		for i, weight := range model.Weights { // the last digits are the processor's, and a replay must give the same scores on another
			model.Weights[i], _ = strconv.ParseFloat(strconv.FormatFloat(weight, 'g', 5, 64), 64)
		}
		return tuned{weights: model.Weights, note: wordWeights(memberNames(spec), model.Scaled)}, nil
	}
	return l, nil
}

// learn ranks a query's candidates by a weighted sum of the scores that its members give them.
type learn struct {
	members    []member
	candidates int
	tuner      *tuner[listnet.List]
}

func (l *learn) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	var weights []float64
	var ids []string
	var features [][]float64
	err := ask.All(func() (err error) {
		weights, err = l.tuner.weights(ctx)
		return err
	}, func() (err error) {
		ids, features, err = l.features(ctx, query)
		return err
	})
	if err != nil {
		return nil, err
	}
	hits := make([]answers.Hit, len(ids))
	for d, id := range ids {
		hits[d] = answers.Hit{ID: id, Score: listnet.Score(weights, features[d])}
	}
	slices.SortFunc(hits, answers.Compare)
	return hits[:min(query.Limit, len(hits))], nil
}

func (l *learn) example(ctx context.Context, judged Judged) (listnet.List, bool, error) {
	ids, features, err := l.features(ctx, judged.Query)
	list, useful := listnet.List{Features: features, Grades: make([]float64, len(ids))}, false
	for d, id := range ids {
		list.Grades[d] = float64(max(0, judged.Relevance[id]))
		useful = useful || list.Grades[d] > 0
	}
	return list, useful, err
}

// features returns a query's candidates, each with a row of its scores.
func (l *learn) features(ctx context.Context, query Query) (ids []string, features [][]float64, err error) {
	if query.Among == nil {
		query.Among, err = l.bestOfEach(ctx, query)
	}
	if err != nil || len(query.Among) == 0 {
		return nil, nil, err
	}
	rankings, err := searchEach(ctx, l.members, query)
	if err != nil {
		return nil, nil, err
	}
	features = make([][]float64, len(query.Among))
	for _, ranking := range rankings {
		for d, score := range scoresOf(query.Among, ranking) {
			features[d] = append(features[d], score)
		}
	}
	return query.Among, features, nil
}

func (l *learn) bestOfEach(ctx context.Context, query Query) ([]string, error) {
	shallow := slices.Clone(l.members)
	for i := range shallow {
		shallow[i].depth = min(shallow[i].depth, l.candidates)
	}
	rankings, err := searchEach(ctx, shallow, query)
	return slices.Compact(slices.Sorted(slices.Values(idsOf(slices.Concat(rankings...))))), err
}

// scoresOf returns the score of each id in a ranking. One that the ranking lacks gets 0, or the lowest score if that is less.
func scoresOf(ids []string, ranking []answers.Hit) []float64 {
	byID, missing := make(map[string]float64, len(ranking)), 0.0
	for _, hit := range ranking {
		byID[hit.ID], missing = hit.Score, min(missing, hit.Score)
	}
	scores := make([]float64, len(ids))
	for d, id := range ids {
		score, ranked := byID[id]
		if !ranked {
			score = missing
		}
		scores[d] = score
	}
	return scores
}
