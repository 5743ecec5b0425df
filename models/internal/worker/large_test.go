//go:build python && linux

package worker_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/models"
)

// The tiny models' tokenizers name 32 tokens, and all but T5 have only that many positions.
func TestAnExplicitWindowWinsAsFarAsThereArePositions(t *testing.T) {
	long := models.Request{Messages: turns(strings.Repeat("taxes ", 40))}
	_, err := model(t, "./seq2seq", table{"context_window": 41}).Chat(t.Context(), long)
	wantStatus(t, err, models.TooLong, "it has 42 tokens, and the model takes 41")
	_, err = model(t, "./causal", table{"context_window": 64}).Chat(t.Context(), long)
	wantStatus(t, err, models.TooLong, "the model takes 31")

	// This model is used with 256 tokens, and has 512 positions.
	for window, want := range map[int]string{300: "takes 300", 4096: "takes 512"} {
		m := model(t, "sentence-transformers/all-MiniLM-L6-v2", table{"context_window": window, "truncate": false})
		_, err := m.Embed(t.Context(), models.EmbedRequest{Texts: []string{strings.Repeat("tax ", 600)}})
		wantStatus(t, err, models.TooLong, want)
	}
}

func TestADeviceMapChangesNoAnswer(t *testing.T) {
	// Each window makes a request that no other test has cached.
	spread := table{"device_map": "auto", "context_window": 31}
	classes, err := model(t, "./nli", spread).Classify(t.Context(), "", expected.Texts[:1])
	must(t, err)
	near(t, "neutral", classes[0]["neutral"], expected.Classes[0]["neutral"])
	vectors, err := model(t, "sentence-transformers/all-MiniLM-L6-v2", spread).Embed(t.Context(), models.EmbedRequest{Texts: expected.Texts[:1]})
	must(t, err)
	near(t, "a coordinate", float64(vectors[0][0]), expected.Vectors[0][0])
}

func TestQuantisedWeightsGiveOtherAnswersThatAreNear(t *testing.T) {
	for size, least := range map[string]float64{"8bit": 0.995, "4bit": 0.9} {
		m := model(t, "sentence-transformers/all-MiniLM-L6-v2", table{"quantize": size})
		vectors, err := m.Embed(t.Context(), models.EmbedRequest{Texts: expected.Texts[:1]})
		must(t, err)
		cosine := 0.0
		for i, x := range vectors[0] {
			cosine += float64(x) * expected.Vectors[0][i]
		}
		if cosine < least || math.Abs(cosine-1) < 1e-6 {
			t.Errorf("%s: the cosine with the exact vector is %v", size, cosine)
		}
	}
}

// chatJob returns a job that teaches one reply.
func chatJob(t *testing.T, keys table) models.TrainJob {
	job := trainJob(t, t.TempDir(), keys)
	job.Train = []models.Example{{Messages: turns("taxes rose", "thank you all")}}
	job.Dev, job.Labels, job.AddedTokens = nil, nil, nil
	return job
}

func TestAQuantisedModelLearnsAdaptersThatAreKeptApart(t *testing.T) {
	keys := table{"quantize": "4bit", "device_map": "auto", "max_tokens": 6}
	job := chatJob(t, table{"epochs": 60, "gradient_checkpointing": true})
	_, err := model(t, "./wide", keys).Train(t.Context(), job)
	must(t, err)
	_, err = os.Stat(filepath.Join(job.Out, "adapter_model.safetensors"))
	must(t, err)
	tuned := model(t, job.Out, keys)
	reply, err := tuned.Chat(t.Context(), models.Request{Messages: turns("taxes rose")})
	must(t, err)
	same(t, "what it learnt", reply.Text, "thank you all")
	if _, err := tuned.Train(t.Context(), chatJob(t, nil)); err == nil || !strings.Contains(err.Error(), "holds only adapters") {
		t.Errorf("training the adapters again: %v", err)
	}
}

func TestGradientCheckpointingChangesNoWeight(t *testing.T) {
	for name, job := range map[string]func(table) models.TrainJob{
		"./causal":  func(keys table) models.TrainJob { return chatJob(t, keys) },
		"./encoder": func(keys table) models.TrainJob { return trainJob(t, t.TempDir(), keys) },
	} {
		_, plain := train(t, model(t, name, nil), job(table{"epochs": 4}))
		_, recomputed := train(t, model(t, name, nil), job(table{"epochs": 4, "gradient_checkpointing": true}))
		same(t, name, recomputed, plain)
	}
}
