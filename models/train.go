package models

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
)

// The vocabulary of fine-tuning, which providers share.
type (
	// An Example is a chat that ends in the assistant's turn, a labelled text, or a query with documents.
	Example = endpoint.Example
	// A TrainJob is one fine-tuning of a model.
	TrainJob = endpoint.TrainJob
	// A TrainReport says what came of a TrainJob.
	TrainReport = endpoint.TrainReport
	// An Evaluation is a model's score on the dev examples.
	Evaluation = endpoint.Evaluation
)

// Train fine-tunes the model, or takes up the training that job.Work holds.
// Nothing is cached here: keeping the result is the caller's part. In an
// offline run it fails with NotCached.
func (m *Model) Train(ctx context.Context, job TrainJob) (TrainReport, error) {
	if len(job.Train) == 0 {
		return TrainReport{}, m.misuse(errors.New("there are no examples to train on"))
	}
	trainer, err := callerFor[endpoint.Trainer](ctx, m, "fine-tune a model", &job)
	if err != nil {
		return TrainReport{}, err
	}
	report, err := trainer.Train(ctx, job)
	return report, m.withoutKey(err)
}

// TrainJointly is Train for a job with a Joint, which tunes the retriever's
// embedding model too. The two must have one provider.
func (m *Model) TrainJointly(ctx context.Context, retriever *Model, job TrainJob) (TrainReport, error) {
	var err error
	job.Retriever, err = callerFor[endpoint.Caller](ctx, retriever, "fine-tune a model", &job)
	if err != nil {
		return TrainReport{}, err
	}
	return m.Train(ctx, job)
}

// Evaluate scores the model in a folder on job.Dev, as Train scores its checkpoints.
func (m *Model) Evaluate(ctx context.Context, folder string, job TrainJob) (Evaluation, error) {
	job.Train = nil
	if len(job.Dev) == 0 {
		return Evaluation{}, m.misuse(errors.New("there are no dev examples to evaluate on"))
	}
	evaluator, err := callerFor[endpoint.Evaluator](ctx, m, "evaluate a model folder", &job)
	if err != nil {
		return Evaluation{}, err
	}
	evaluation, err := evaluator.Evaluate(ctx, folder, job)
	return evaluation, m.withoutKey(err)
}

// callerFor checks a job, and returns the model's Caller as the interface T that can do it.
func callerFor[T any](ctx context.Context, m *Model, task string, job *TrainJob) (T, error) {
	var none T
	if m.hub.options.Offline {
		return none, Failf(NotCached, "model %q: an offline run does not %s", m.name, task)
	}
	if err := checkJob(job); err != nil {
		return none, m.misuse(err)
	}
	connection, err := m.connect(ctx)
	if err != nil {
		return none, err
	}
	caller, ok := connection.Caller.(T)
	if !ok {
		return none, m.misuse(fmt.Errorf("provider %q cannot %s", m.spec.Type, task))
	}
	if job.Progress == nil {
		job.Progress = func(string) {}
	}
	return caller, nil
}

func checkJob(job *TrainJob) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(job.Labels)))
	switch {
	case job.Recipe == nil:
		return errors.New("the training has no recipe")
	case job.Labels != nil && (len(distinct) < 2 || len(distinct) < len(job.Labels)):
		return fmt.Errorf("a classifier needs two or more distinct labels, and has %q", job.Labels)
	}
	for i, example := range slices.Concat(job.Train, job.Dev) {
		place := fmt.Sprintf("training example %d", i+1)
		if i >= len(job.Train) {
			place = fmt.Sprintf("dev example %d", i+1-len(job.Train))
		}
		switch turns := len(example.Messages); {
		case job.Labels != nil && !slices.Contains(job.Labels, example.Label):
			return fmt.Errorf("%s has the label %q, which is none of %q", place, example.Label, job.Labels)
		case job.Ranker != "" && example.Contrast == nil:
			return fmt.Errorf("%s has no query with documents", place)
		case job.Ranker == "" && job.Labels == nil && (turns < 2 || example.Messages[turns-1].Role != "assistant"):
			return fmt.Errorf("%s is not a prompt followed by the assistant's turn", place)
		case job.GraphRate > 0 && example.Graph == nil:
			return fmt.Errorf("%s has no graph", place)
		case job.Joint != nil && (example.Search == nil || len(example.Search.Candidates) == 0):
			return fmt.Errorf("%s has no passages to choose from", place)
		}
	}
	return nil
}

// withoutKey clears the API key from a server's error.
func (m *Model) withoutKey(err error) error {
	c, _ := m.credentials()
	if failure, ok := errors.AsType[*endpoint.Error](err); ok {
		failure.Message = secret.FromError(failure.Message, c.secrets...)
	}
	return err
}
