//go:build python && linux

package worker_test

import (
	"math"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

func contrast(query, positive string, negatives ...string) models.Example {
	c := &endpoint.Contrast{Query: query, Positive: endpoint.Document{Text: positive, Group: positive}}
	for _, text := range negatives {
		c.Negatives = append(c.Negatives, endpoint.Document{Text: text, Group: text})
	}
	return models.Example{Contrast: c}
}

func rankerJob(t *testing.T, kind endpoint.Ranker, keys table, examples ...models.Example) models.TrainJob {
	job := trainJob(t, t.TempDir(), keys)
	job.Ranker, job.Train, job.Dev, job.Labels, job.AddedTokens = kind, examples, examples, nil, nil
	return job
}

// rankerScores returns what training takes the softmax of, from the calls of an ordinary search.
func rankerScores(t *testing.T, kind endpoint.Ranker, folder, query string, documents ...string) []float64 {
	t.Helper()
	if kind == endpoint.CrossEncoder {
		scores, err := model(t, folder, nil).Rerank(t.Context(), "", query, documents)
		must(t, err)
		return scores
	}
	vectors, err := model(t, folder, nil).Embed(t.Context(), models.EmbedRequest{Texts: append([]string{query}, documents...)})
	must(t, err)
	var scores []float64
	for _, vector := range vectors[1:] {
		var dot, a, b float64
		for i, x := range vectors[0] {
			x, y := float64(x), float64(vector[i])
			dot, a, b = dot+x*y, a+x*x, b+y*y
		}
		scores = append(scores, dot/math.Sqrt(a*b)/temperature)
	}
	return scores
}

func TestARankersLossIsThatOfItsSearches(t *testing.T) {
	copied := contrast("thank you", "good night", "all fell", "ten percent fell")
	copied.Negatives[1].Group = "ten percent" // so it is relevant to the other query
	examples := []models.Example{contrast(claim, "taxes rose", "all fell"), contrast(claim, "ten percent", "good night", "all fell")}
	for _, test := range []struct {
		kind     endpoint.Ranker
		folder   string
		examples []models.Example
		choices  [][]string // the query, the positive and the negatives of each example that counts
	}{
		{endpoint.CrossEncoder, root + "/ranker", examples, [][]string{
			{claim, "taxes rose", "all fell"}, {claim, "ten percent", "good night", "all fell"},
		}},
		{endpoint.BiEncoder, root + "/encoder", examples, [][]string{
			{claim, "taxes rose", "good night", "all fell"}, {claim, "ten percent", "good night", "all fell"},
		}},
		{endpoint.BiEncoder, root + "/encoder", []models.Example{examples[1], copied}, [][]string{
			{claim, "ten percent", "good night", "all fell"}, {"thank you", "good night", "all fell", "ten percent"},
		}},
	} {
		want := 0.0
		for _, choice := range test.choices {
			scores, total := rankerScores(t, test.kind, test.folder, choice[0], choice[1:]...), 0.0
			for _, score := range scores {
				total += math.Exp(score - scores[0])
			}
			want += math.Log(total) / float64(len(test.choices))
		}
		got, err := model(t, test.folder, nil).Evaluate(t.Context(), test.folder, rankerJob(t, test.kind, nil, test.examples...))
		must(t, err)
		near(t, "the loss of a "+string(test.kind), got.Loss, want)
	}
}

func TestARankerLearnsAndRepeatsItself(t *testing.T) {
	documents := []string{"thank you", "good night", "taxes rose"}
	queries := []string{"taxes fell", "thank all", "good Zoë"} // each shares a word with another's document
	var examples []models.Example
	for i, query := range queries {
		examples = append(examples, contrast(query, documents[i], documents[(i+1)%3], documents[(i+2)%3]))
	}
	for _, test := range []struct {
		kind endpoint.Ranker
		base string
	}{{endpoint.BiEncoder, "./encoder"}, {endpoint.CrossEncoder, "./ranker"}, {endpoint.CrossEncoder, "./nli"}} {
		job := rankerJob(t, test.kind, table{"epochs": 200, "learning_rate": 0.003, "best_by": "last"}, examples...)
		train(t, model(t, test.base, nil), job)
		for i, query := range queries {
			if scores := rankerScores(t, test.kind, job.Out, query, documents...); scores[i] != slices.Max(scores) {
				t.Errorf("%v: %q gives the scores %v, want the best for document %d", test, query, scores, i)
			}
		}
		_, weights := train(t, model(t, test.base, nil), rankerJob(t, test.kind, table{"epochs": 3}, examples...))
		_, again := train(t, model(t, test.base, nil), rankerJob(t, test.kind, table{"epochs": 3}, examples...))
		same(t, "the weights of a second training", again, weights)
	}
}
