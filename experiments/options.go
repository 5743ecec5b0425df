package experiments

import (
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// RunOptions says where and how an experiment runs. Run needs Out and Cache.
type RunOptions struct {
	Out   string // the results folder
	Note  string // kept with the run in the folder's history
	Cache string // the folder of model replies, indexes and trained models

	// Stages is the folder of indexes and trained models, if it is not the one in the cache.
	Stages string

	Offline bool     // makes no model call, and needs no key
	Budget  *float64 // if set, the most to spend, in the currency of the config's prices

	// Recompute computes even the cells that Out has from the same settings, data, executable and replies.
	Recompute bool

	// Batch sends the missing calls as batch jobs where a model's service takes those, and waits for them.
	Batch bool

	// PayOnlyFor limits some jobs to paying for the items with the given ids. Their
	// other items are answered from the cache or fail, as in an offline run.
	PayOnlyFor map[*grid.Job][]string

	// Share is for a run that is one of several which do one piece of work.
	Share Share

	// Progress, if set, is told how many items are done, first with none and then after
	// each. Called, if set, is told of every model call, so all cells are computed. Neither is called twice at once.
	Progress func(done, total int)
	Called   func(trace.Call)

	// Notify, if set, is told what the user should know at once, such as that a model has halted
	// or how a training goes. It may be called from several goroutines at once.
	Notify func(message string)

	longRunning bool // see OpenLongRunning
	batches     *models.Batches
	changes     *changeFinder // nil unless unchanged jobs are sought
}

// payable returns the test of which of a job's items may pay for calls, by their ids.
func (o RunOptions) payable(job *grid.Job) func(id string) bool {
	ids, limited := o.PayOnlyFor[job]
	listed := map[string]bool{}
	for _, id := range ids {
		listed[id] = true
	}
	return func(id string) bool { return !limited || listed[id] }
}

// A Share says how a run divides a grid, a budget and rate limits with other runs. Each field is optional.
type Share struct {
	// Shard says which part of a grid the chosen jobs are. It is stored with the
	// summary, and the results folder then keeps no cells of an earlier run.
	Shard *results.Shard

	// Spent is what earlier runs have used of the budget.
	Spent float64

	// Committed is told the most that the run may have spent under its budget, before each
	// request is sent and after each has ended. If it fails, the run ends.
	Committed func(amount float64) error

	// Callers returns how many processes may be calling a model at once, this one
	// included. The model's rate limits are divided among them.
	Callers func(model *settings.Spec) int
}
