package models

import (
	"context"
	"fmt"
	"reflect"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/trace"
)

// An EmbedRequest asks an embedding model for one vector a text.
type EmbedRequest struct {
	Step  string // names the calls in the record; never sent
	Texts []string

	// TaskType says what the vectors are for, in Google's terms, such as
	// "RETRIEVAL_DOCUMENT". With a provider that cannot send it, the record gets a warning.
	TaskType string
}

// Embed returns the vector of each text, in order and all of one length, and
// records a call for each text. The vectors are the caller's to change.
//
// A text that is empty or all white space is neither sent nor recorded. Its
// vector is all zeros, and has no length if every text is like that.
//
// A text that is too long for the model is cut and counted, unless its key truncate is false.
//
// If any text fails, so does Embed, but the others' vectors are in the cache.
func (m *Model) Embed(ctx context.Context, request EmbedRequest) ([][]float32, error) {
	if m.endpoint.Embed == nil {
		return nil, m.misuse(fmt.Errorf("provider %q has no embedding models", m.spec.Type))
	}
	job, err := m.newJob(ctx, endpoint.Embed, func() (any, error) { return m.endpoint.Embed(request.TaskType) })
	if err != nil {
		return nil, err
	}
	if plain, _ := m.endpoint.Embed(""); request.TaskType != "" && reflect.DeepEqual(plain, job.Worded) {
		trace.Warn(ctx, fmt.Sprintf("model %q is sent no task type, as provider %q has no field for one", m.name, m.spec.Type))
	}
	answers, err := m.answerTexts(ctx, request.Step, job, request.Texts)
	if err != nil {
		return nil, err
	}
	return m.vectorsOf(job, answers)
}

// vectorsOf checks that the vectors agree in length, and fills in those of blank texts.
func (m *Model) vectorsOf(job relay.Job, answers []textAnswer) ([][]float32, error) {
	dimensions := 0
	for _, answer := range answers {
		dimensions = max(dimensions, len(answer.Vector))
	}
	vectors := make([][]float32, len(answers))
	for i, answer := range answers {
		if !answer.blank && (len(answer.Vector) != dimensions || dimensions == 0) {
			return nil, Failf(Errored, "model %q has vectors of %d and of %d dimensions, so other weights have answered as %q: "+
				"give these an identity of their own", m.name, len(answer.Vector), dimensions, job.Identity)
		}
		vectors[i] = make([]float32, dimensions)
		copy(vectors[i], answer.Vector)
	}
	return vectors, nil
}
