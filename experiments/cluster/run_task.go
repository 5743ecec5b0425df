package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster/slurm"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A jobFile tells the tasks of one Slurm job what to do. It holds the config's text, and no API key.
// Queued jobs may outlive an upgrade, so its fields keep their names.
type jobFile struct {
	Format int
	Digest string // of the taskList
	Phase  phase
	Tasks  []int // by their index in the array

	Config             string
	Options            experiments.Options
	Out, Cache, Stages string
	Offline            bool
	Note               string
	Shards             []int // that were unfinished

	// What all earlier tasks have left of the Budget is divided among the tasks in Peers.
	Budget *float64
	Peers  []int
	Batch  string // a name that the job files of those tasks share
}

func readJobFile(path string) (*jobFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	job := new(jobFile)
	err = json.Unmarshal(text, job)
	switch {
	case job.Format > results.Format:
		return nil, fault.Inputf("%s has format %d, and this claimgrid reads up to %d: %w", path, job.Format, results.Format, fault.ErrNewer)
	case err != nil || len(job.Tasks) == 0:
		return nil, fault.Inputf("%s is not a file that run --executor slurm wrote", path)
	}
	return job, nil
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, text)
}

// RunTask does one task of a job that Submit queued. Of options it uses only the functions that report
// progress. A task that runs cells or merges returns its summary, and the folder that holds it.
func RunTask(ctx context.Context, registry *components.Registry, path string, policy *trust.Policy, options experiments.RunOptions,
) (*results.Summary, string, error) {
	job, err := readJobFile(path)
	if err != nil {
		return nil, "", err
	}
	index, err := slurm.OwnIndex(len(job.Tasks))
	if err != nil {
		return nil, "", err
	}
	job.Options.Trust, job.Options.Cache = policy, job.Cache
	e, err := experiments.Load(job.Config, registry, job.Options)
	if err != nil {
		return nil, "", err
	}
	tasks, task := newTaskList(e, job.Out), job.Tasks[index]
	if tasks.digest != job.Digest {
		return nil, "", fault.Inputf("%s: the data, the prompts, a program or claimgrid itself changed after this task was submitted: "+
			"submit the run again", job.Config)
	}
	if job.Phase == mergePhase {
		summary, err := mergeTasks(tasks, job.Cache)
		return summary, job.Out, err
	}

	options.Out, options.Note = tasks.outputOf(job.Phase, task), job.Note
	options.Cache, options.Stages, options.Offline = job.Cache, job.Stages, job.Offline
	settle, err := takeBudget(job, task, peerWeights(tasks, job), &options)
	if err != nil {
		return nil, "", err
	}
	var summary *results.Summary
	if job.Phase == cellsPhase {
		options.Share.Callers = tasks.shards.callers(tasks.parallel())
		summary, err = tasks.shards.run(ctx, task, options)
	} else {
		err = doSharedWork(ctx, tasks, job, task, options)
	}
	return summary, options.Out, errors.Join(err, settle())
}

// peerWeights returns the proportions in which the peers of a job file share a budget.
func peerWeights(tasks *taskList, job *jobFile) map[int]float64 {
	ofShards, weights := tasks.shards.weights(), map[int]float64{}
	for _, task := range job.Peers {
		weights[task] = 1
		if job.Phase == cellsPhase {
			weights[task] = ofShards[task]
		}
	}
	return weights
}

// doSharedWork does a task that prepares or trains for the unfinished shards. What it makes stays in the cache.
func doSharedWork(ctx context.Context, tasks *taskList, file *jobFile, task int, options experiments.RunOptions) error {
	callers := 1
	if file.Phase == trainPhase {
		callers = min(tasks.parallel(), tasks.trainTasks)
	}
	options.Share.Callers = func(*settings.Spec) int { return callers }
	e := tasks.shards.experiment.Choose(func(job *grid.Job) bool {
		_, unfinished := slices.BinarySearch(file.Shards, tasks.shards.shardOf[job])
		return unfinished && tasks.sharedTaskOf(file.Phase, job) == task
	})

	session, err := e.Open(ctx, options) // which runs the datasets' steps
	if err != nil {
		return err
	}
	if file.Phase == trainPhase {
		err = trainIfNeeded(ctx, e, session, options.Cache)
	}
	if err := errors.Join(err, session.Close()); err != nil {
		return err
	}
	uses, answered := session.SharedUse()
	return writeJSON(options.Out, sharedWork{Finished: answered, Models: uses})
}

// trainIfNeeded trains a session's models, unless the cache has them or all their replies.
func trainIfNeeded(ctx context.Context, e *experiments.Experiment, session *experiments.Session, cache string) error {
	plan, err := e.Plan(ctx, cache)
	if err != nil || len(plan.Trainings) == 0 {
		return err
	}
	return session.Train(ctx)
}

// mergeTasks joins the shards that the tasks have left with the cells that the results folder has already.
func mergeTasks(tasks *taskList, cache string) (*results.Summary, error) {
	progress := tasks.progress()
	var dirs []string
	for shard := 1; shard <= tasks.shards.count; shard++ {
		if progress.ready[shard] || !progress.merged[shard] {
			dirs = append(dirs, tasks.outputOf(cellsPhase, shard))
		}
	}
	m := &merger{out: tasks.out, cache: cache, resumed: true}
	for task := 1; task <= tasks.trainTasks; task++ {
		m.sharedUses = append(m.sharedUses, tasks.readSharedWork(trainPhase, task).Models...)
	}
	m.sharedUses = append(m.sharedUses, tasks.readSharedWork(preparePhase, 1).Models...)
	summary, err := m.merge(dirs)
	if fault.IsInput(err) {
		logs := filepath.Join(tasks.out, slurmFolder, logsFolder)
		err = fmt.Errorf("%w\nthe tasks' logs are in %s, and the same run command submits what is unfinished", err, logs)
	}
	return summary, err
}
