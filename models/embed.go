package models

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/models/internal/tokens"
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
	places := m.addTexts(ctx, &job, request.Texts)
	answers, err := m.answerEach(ctx, request.Step, job, places, request.Texts)
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(places))
	for i, answer := range answers {
		vectors[i] = slices.Clone(answer.Vector)
	}
	return m.fillBlanks(job, vectors, places)
}

// answerEach sends a job of texts, and records a call for each that has a place in it.
// Those that are too long are sent again in a shorter form, where that is allowed.
func (m *Model) answerEach(ctx context.Context, step string, job relay.Job, places []int, texts []string) ([]endpoint.Answer, error) {
	answers, sent, failures := m.answerFitting(ctx, step, job, places)
	var failure error
	for i, err := range failures {
		triedWhole := places[i] != blank && job.Inputs[places[i]].Text == texts[i] // or else addTexts has counted it
		if triedWhole && sent[i] != texts[i] {
			m.noteCut(ctx)
		}
		if failure == nil || fault.EndsRun(err) {
			failure = m.nameText(err, texts[i], job)
		}
	}
	return answers, failure
}

// answerOnce sends a job once, and returns for each place its answer, the text that was sent and its failure.
func (m *Model) answerOnce(ctx context.Context, step string, job relay.Job, places []int) ([]endpoint.Answer, []string, []error) {
	var results []relay.Result
	if len(job.Inputs) > 0 {
		results = m.sendTexts(ctx, job)
	}

	answers, sent, failures := make([]endpoint.Answer, len(places)), make([]string, len(places)), make([]error, len(places))
	calls := make([]trace.Call, 0, len(places))
	for i, place := range places {
		if place == blank {
			continue
		}
		result := &results[place]
		err := m.outcome(ctx, job, *result)
		call := m.record(step, job, job.Inputs[place], *result, err)
		if err == nil && (job.Kind == endpoint.Classify || job.Kind == endpoint.ClassifyPair) {
			call.Reply = result.Text
		}
		calls = append(calls, call)
		answers[i], sent[i], failures[i] = result.Answer, job.Inputs[place].Text, err
		result.Origin = repeated(result.Origin)
	}
	trace.AddCalls(ctx, calls...)
	return answers, sent, failures
}

// blank is the place of a text that is not sent.
const blank = -1

// addTexts gives the job each distinct text once, and returns the place of every text among them.
func (m *Model) addTexts(ctx context.Context, job *relay.Job, texts []string) []int {
	key, places, seen := job.Keyer(), make([]int, len(texts)), make(map[string]int, len(texts))
	for i, text := range texts {
		if m.cutsBeforehand(*job) {
			text = tokens.Cut(text, m.room())
		}
		if text != texts[i] {
			m.noteCut(ctx)
		}
		place, found := seen[text]
		switch {
		case job.Kind == endpoint.Embed && strings.TrimSpace(text) == "":
			place = blank
		case !found:
			place, seen[text] = len(job.Inputs), len(job.Inputs)
			job.Inputs = append(job.Inputs, relay.Input{Key: key(text), Text: text, Tokens: EstimateTokens(text)})
		}
		places[i] = place
	}
	return places
}

// repeated returns the origin of a text that has come up before.
func repeated(origin trace.Origin) trace.Origin {
	switch origin {
	case trace.Endpoint:
		return trace.Cache
	case trace.Missing:
		return trace.Pending
	}
	return origin
}

// nameText says which text is at fault, where one is.
func (m *Model) nameText(err error, text string, job relay.Job) error {
	status := StatusOf(err)
	switch {
	case status == TooLong && !m.mayCut(job):
		return Failf(status, "%v. The text begins %.40q; with truncate = true, such texts are cut", err, text)
	case status == TooLong, status == Filtered:
		return Failf(status, "%v. The text begins %.40q", err, text)
	}
	return err
}

// fillBlanks checks that the vectors agree in length, and fills in those of blank texts.
func (m *Model) fillBlanks(job relay.Job, vectors [][]float32, places []int) ([][]float32, error) {
	dimensions := 0
	for _, vector := range vectors {
		dimensions = max(dimensions, len(vector))
	}
	for i, vector := range vectors {
		if places[i] == blank {
			vectors[i] = make([]float32, dimensions)
		} else if len(vector) != dimensions || dimensions == 0 {
			return nil, Failf(Errored, "model %q has vectors of %d and of %d dimensions, so other weights have answered as %q: "+
				"give these an identity of their own",
				m.name, len(vector), dimensions, job.Identity)
		}
	}
	return vectors, nil
}
