package endpoint

import (
	"context"

	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Trainer is a Caller that can fine-tune its model. Train is called outside
// the timeout, retries and limits of requests. Called again with the same job,
// it takes up what it left in job.Work.
type Trainer interface {
	Train(ctx context.Context, job TrainJob) (TrainReport, error)
}

// An Evaluator is a Caller that can score a model folder on job.Dev.
type Evaluator interface {
	Evaluate(ctx context.Context, folder string, job TrainJob) (Evaluation, error)
}

// An Example is a chat that ends in the assistant's turn, a labelled text, or a query with documents.
type Example struct {
	Messages []trace.Message `json:"messages,omitempty"`
	Text     string          `json:"text,omitempty"`
	Second   string          `json:"second,omitempty"` // the other text of a pair
	Label    string          `json:"label,omitempty"`

	Graph  *Graph     `json:"graph,omitempty"`  // in a job with a GraphRate
	Search *Retrieval `json:"search,omitempty"` // in a job with a Joint

	*Contrast // in a job with a Ranker
}

// A TrainJob is one fine-tuning of a model.
type TrainJob struct {
	Train, Dev  []Example // without Dev, the last step is kept
	Labels      []string  // set for a classifier, nil for a chat model
	AddedTokens []string
	Recipe      *settings.Spec // decoded with the provider's TrainKeys

	// Ranker, if set, is the kind of model that is trained, in place of a classifier or a chat model.
	Ranker Ranker

	// GraphRate, if above zero, gives a classifier a graph-attention branch that learns at this rate.
	GraphRate float64

	// Joint, if set, has the embedding model that Retriever calls trained with a
	// chat model. The result goes in the subfolder RetrieverFolder of Out.
	Joint     *Joint
	Retriever Caller

	Work string // a folder that outlives a kill: checkpoints, or the hosted job's id
	Out  string // an empty folder for the finished model; unused by hosted providers

	Progress func(message string) // never nil when a Trainer sees it
}

// A TrainReport says what came of a TrainJob.
type TrainReport struct {
	Model       string       `json:"model,omitempty"` // a hosted id, or "" for the job's Out
	DevLoss     float64      `json:"dev_loss"`        // of the step kept
	Steps       int          `json:"steps,omitempty"`
	KeptStep    int          `json:"kept_step,omitempty"`
	Truncated   int          `json:"truncated,omitempty"` // examples that were cut to fit
	Evaluations []Evaluation `json:"evaluations,omitempty"`
}

// An Evaluation is a model's score on the dev examples. Only a classifier has
// more than a loss.
type Evaluation struct {
	Step     int                `json:"step,omitempty"`
	Loss     float64            `json:"loss"` // the mean cross-entropy of a label or of a reply's token, without class weights
	Accuracy float64            `json:"accuracy,omitempty"`
	MacroF1  float64            `json:"macro_f1,omitempty"`
	F1       map[string]float64 `json:"f1,omitempty"` // by label

	// Score is the figure that the recipe chooses by, signed so that higher is better.
	Score float64 `json:"score"`
}
