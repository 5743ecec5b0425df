//go:build python && linux

package worker_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

const (
	claim       = "Zoë fell"
	temperature = 0.05
)

var passages = []string{"taxes rose", "thank you", "good night", "ten percent"}

// jointJob returns a job of one example, with no loss for the retriever.
func jointJob(t *testing.T, reply string, keys table) models.TrainJob {
	job := trainJob(t, t.TempDir(), keys)
	search := &endpoint.Retrieval{Query: claim, HasArticle: true}
	for _, text := range passages {
		search.Candidates = append(search.Candidates, endpoint.Candidate{Text: text})
	}
	job.Train = []models.Example{{Messages: turns(endpoint.PassageSlot, reply), Search: search}}
	job.Dev, job.Labels, job.AddedTokens = job.Train, nil, nil
	job.Joint = &endpoint.Joint{K: 2, Rate: 0.002, Temperature: temperature, CauchyScale: 0.5}
	return job
}

// chances returns the probability that a retriever gives each passage, from its vectors in an ordinary call.
func chances(t *testing.T, folder string) []float64 {
	t.Helper()
	vectors, err := model(t, folder, nil).Embed(t.Context(), models.EmbedRequest{Texts: append([]string{claim}, passages...)})
	must(t, err)
	dot := func(a, b []float32) (sum float64) {
		for i := range a {
			sum += float64(a[i] * b[i])
		}
		return sum
	}
	shares, total := make([]float64, len(passages)), 0.0
	for i, v := range vectors[1:] {
		shares[i] = math.Exp(dot(vectors[0], v) / math.Sqrt(dot(v, v)*dot(vectors[0], vectors[0])) / temperature)
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

func trainJointly(t *testing.T, summariser string, job models.TrainJob) []float64 {
	t.Helper()
	_, err := model(t, summariser, nil).TrainJointly(t.Context(), model(t, "./encoder", nil), job)
	must(t, err)
	return chances(t, filepath.Join(job.Out, endpoint.RetrieverFolder))
}

// leastLiked returns the two passages that the untrained retriever likes least.
func leastLiked(t *testing.T) []int {
	before, order := chances(t, "./encoder"), []int{0, 1, 2, 3}
	slices.SortFunc(order, func(a, b int) int { return int(math.Copysign(1, before[a]-before[b])) })
	return order[:2]
}

func TestWithItsLossesOffARetrieverStaysAsItWas(t *testing.T) {
	job := jointJob(t, "thank you all", table{"epochs": 60, "best_by": "last"})
	search := job.Train[0].Search
	search.Attackability, search.Candidates[0].Attackability, search.Candidates[1].Similarity = 1, 1, 1
	same(t, "the retriever's probabilities", trainJointly(t, "./seq2seq", job), chances(t, "./encoder"))
	reply, err := model(t, job.Out, nil).Chat(t.Context(), models.Request{Messages: turns("taxes rose\nthank you")})
	must(t, err)
	same(t, "what the summariser learnt", reply.Text, "thank you all")

	job = jointJob(t, "thank you all", nil)
	job.Joint.Article, job.Train[0].Search.HasArticle, job.Train[0].Search.Candidates[1].Similarity = 1, false, 1
	same(t, "the probabilities after a row without an article", trainJointly(t, "./seq2seq", job), chances(t, "./encoder"))
}

func TestTheArticleLossDrawsTheRetrieverToPassagesLikeTheArticle(t *testing.T) {
	for _, wanted := range leastLiked(t) {
		job := jointJob(t, "all", table{"best_by": "last"})
		job.Joint.Article, job.Train[0].Search.Candidates[wanted].Similarity = 1, 1
		if after := trainJointly(t, "./seq2seq", job); after[wanted] < 0.9 {
			t.Errorf("passage %d is the article's, and the probabilities are %.3f", wanted, after)
		}
	}
}

func TestTheAttackLossBringsThePassagesAttackabilityToTheSummarys(t *testing.T) {
	for _, summary := range []float64{0.05, 0.7, 0.95} {
		job, attacking := jointJob(t, "all", table{"epochs": 60, "best_by": "last"}), leastLiked(t)
		job.Joint.Attack, job.Train[0].Search.Attackability = 1, summary
		for _, i := range attacking {
			job.Train[0].Search.Candidates[i].Attackability = 1
		}
		before, after := chances(t, "./encoder"), trainJointly(t, "./seq2seq", job)
		was, mean := before[attacking[0]]+before[attacking[1]], after[attacking[0]]+after[attacking[1]]
		if math.Abs(was-summary) < 0.15 || math.Abs(mean-summary) > 0.06 {
			t.Errorf("the summary has %v, and the passages' mean went from %.3f to %.3f", summary, was, mean)
		}
	}
}

func TestTheSummarisersLossDrawsTheRetrieverToPassagesThatHelpIt(t *testing.T) {
	// The retriever is drawn to the summariser's own odds, so that must first be sure of its copies.
	copier := trainJob(t, t.TempDir(), table{"epochs": 400})
	copier.Train, copier.Dev, copier.Labels, copier.AddedTokens = nil, nil, nil, nil
	for _, text := range passages {
		copier.Train = append(copier.Train, models.Example{Messages: turns(text, text)})
	}
	train(t, model(t, "./seq2seq", nil), copier)
	for _, wanted := range leastLiked(t) {
		job := jointJob(t, passages[wanted], table{"learning_rate": 1e-6, "best_by": "last"})
		job.Joint.Generator, job.Joint.K = 1, len(passages)
		after := trainJointly(t, copier.Out, job)
		t.Logf("passage %d: %.3f", wanted, after)
		if after[wanted] < 0.9 {
			t.Errorf("only passage %d gives the summary, and the probabilities are %.3f", wanted, after)
		}
	}
}

func TestCompanionsResumeToTheSameBytes(t *testing.T) {
	keys := table{"epochs": 12, "checkpoint_seconds": 0}
	for name, c := range map[string]struct {
		job   func() models.TrainJob
		train func(context.Context, models.TrainJob) (models.TrainReport, error)
	}{
		endpoint.RetrieverFolder: {
			func() models.TrainJob {
				job := jointJob(t, "thank you", keys)
				job.Joint.Generator, job.Joint.Article, job.Joint.Attack, job.Train[0].Search.Candidates[2].Similarity = 1, 1, 1, 1
				return job
			},
			func(ctx context.Context, job models.TrainJob) (models.TrainReport, error) {
				return model(t, "./seq2seq", nil).TrainJointly(ctx, model(t, "./encoder", nil), job)
			},
		},
		"graph": {
			func() models.TrainJob {
				job := trainJob(t, t.TempDir(), keys)
				job.GraphRate = 0.001
				for i, example := range job.Train {
					nodes := []endpoint.Node{{Name: "Zoë", First: true}, {Name: example.Text}}
					job.Train[i].Graph = &endpoint.Graph{Nodes: nodes[:i%3], Edges: []endpoint.Edge{{Relation: "by", Tail: 1}}[:i%3/2]}
				}
				return job
			},
			model(t, "./encoder", nil).Train,
		},
	} {
		// A finished job leaves the checkpoint of its last step but one.
		job, resumed := c.job(), false
		job.Progress = func(message string) { resumed = resumed || strings.Contains(message, "resumed") }
		var weights [2]string
		for i := range weights {
			must(t, os.RemoveAll(job.Out))
			_, err := c.train(t.Context(), job)
			must(t, err)
			for _, folder := range []string{"", name} {
				data, err := os.ReadFile(filepath.Join(job.Out, folder, "model.safetensors"))
				must(t, err)
				weights[i] += string(data)
			}
		}
		if !resumed || weights[0] != weights[1] {
			t.Errorf("%s: resumed is %v, and equal weights %v", name, resumed, weights[0] == weights[1])
		}
	}
}
