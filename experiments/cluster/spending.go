package cluster

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
)

// spendingFolder holds, in slurmFolder, a file for each start of a task that had
// a budget. One budget covers all those tasks, however often they are submitted.
const spendingFolder = "spent"

// spendingSteps bounds how often a task writes down its spending. Each time it rounds up by that fraction of its part.
const spendingSteps = 100

// A spending is what one start of a task has spent. Until the task has ended well,
// it is the most that it may have spent, so a task that is killed is counted in full.
type spending struct {
	Batch  string  `json:"batch"` // of its job file
	Task   int     `json:"task"`
	Amount float64 `json:"amount"`
}

func readSpendings(out string) ([]spending, error) {
	dir := filepath.Join(out, slurmFolder, spendingFolder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []spending
	for _, entry := range entries {
		if atomicfile.IsPartial(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var s spending
		if err := json.Unmarshal(text, &s); err != nil {
			return nil, fmt.Errorf("%s is damaged, so what is left of the budget is not known: "+
				"delete it, and lower --budget by what its task spent", path)
		}
		all = append(all, s)
	}
	return all, nil
}

// takeBudget gives a task its part of what is left of the budget, in proportion to its
// weight among its peers. The task must call settle when its models are closed.
func takeBudget(job *jobFile, task int, weights map[int]float64, options *experiments.RunOptions) (settle func() error, err error) {
	if job.Budget == nil {
		return func() error { return nil }, nil
	}
	spendings, err := readSpendings(job.Out)
	if err != nil {
		return nil, err
	}
	left, restarted := *job.Budget, 0.0
	for _, s := range spendings {
		if s.Batch != job.Batch {
			left -= s.Amount
		} else if s.Task == task { // Slurm starts a preempted task again
			restarted += s.Amount
		}
	}
	share := max(0, *portion(&left, weights, task)-restarted)

	file := filepath.Join(job.Out, slurmFolder, spendingFolder, fmt.Sprintf("%s-%d-%s.json", job.Phase, task, rand.Text()[:8]))
	var committed, written float64
	write := func(amount float64) error {
		if err := writeJSON(file, spending{job.Batch, task, amount}); err != nil {
			return err
		}
		written = amount
		return nil
	}
	options.Budget = &share
	options.Share.Committed = func(amount float64) error {
		committed = amount
		if amount <= written {
			return nil
		}
		return write(max(amount, min(share, amount+share/spendingSteps)))
	}
	return func() error { return write(committed) }, nil
}
