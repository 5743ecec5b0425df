package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster/slurm"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/filelock"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// The entries of slurmFolder, beside a folder for each taskList.
const (
	logsFolder = "logs"
	jobsFolder = "jobs" // a file for each job, with the job's name
	submitFile = "submit.claims"
)

// Submit hands Slurm the parts of the run that are neither finished nor queued,
// and tells options.Notify what it did. It does not wait for them. If
// the run is finished and merged, it returns the summary.
//
// Each task runs command with the name of a file, which it must pass to RunTask.
func Submit(ctx context.Context, e *experiments.Experiment, options experiments.RunOptions, command []string) (*results.Summary, error) {
	options.Out = paths.Absolute(options.Out)
	s := &submission{tasks: newTaskList(e, options.Out), options: options, command: command, queued: map[phase]map[int]slurm.Task{}}
	if err := s.check(ctx); err != nil {
		return nil, err
	}
	held := filelock.New(s.path(submitFile))
	defer held.Close()
	if err := held.Wait(ctx, "submit"); err != nil {
		return nil, err
	}
	// The queue is read first, so that a task that ends meanwhile is not taken for lost.
	if err := s.readQueue(ctx); err != nil {
		return nil, err
	}
	if merge, queued := s.queued[mergePhase][1]; queued && !merge.Blocked {
		s.tell("%s: job %s is under way", mergePhase, merge.JobID)
		return nil, nil
	}
	progress := s.tasks.progress()
	if len(s.queued) == 0 && s.tasks.isMerged(progress) {
		s.tell("Every cell is finished, so nothing was submitted.")
		return progress.whole.Summary, nil
	}
	s.shards = progress.shardsToRun()
	budgeted := options.Budget != nil
	if budgeted && len(s.queued) > 0 { // what they leave of their parts is not known yet
		for _, p := range []phase{preparePhase, trainPhase, cellsPhase, mergePhase} {
			s.announce(p, 0, nil, nil)
		}
		s.tell("With --budget, nothing is submitted until these jobs have ended. They keep the budget that they were submitted with, if any.")
		return nil, nil
	}
	if budgeted {
		if err := s.tellSpending(); err != nil {
			return nil, err
		}
	}
	if err := s.submit(ctx); err != nil {
		return nil, fmt.Errorf("%w\nthe same command submits what is still lacking", err)
	}
	again := "tells how far the run is, and submits what has failed"
	if budgeted {
		again = "tells how far the run is while these jobs last. After that it submits what is unfinished, with what is left of the budget"
	}
	s.tell("The logs are in %s. The same command %s.", s.path(logsFolder), again)
	return nil, nil
}

// tellSpending says how much of the budget earlier submissions have used.
func (s *submission) tellSpending() error {
	spendings, err := readSpendings(s.options.Out)
	spent, budget := 0.0, *s.options.Budget
	for _, earlier := range spendings {
		spent += earlier.Amount
	}
	if spent > 0 {
		s.tell("Earlier tasks in this folder have used %.4g of the budget of %g, which leaves %.4g. To spend more, raise --budget.",
			spent, budget, max(0, budget-spent))
	}
	return err
}

// A submission is one call of Submit.
type submission struct {
	tasks   *taskList
	options experiments.RunOptions
	command []string
	largest int // the size of the largest array that the cluster allows

	shards  []int // that are unfinished
	queued  map[phase]map[int]slurm.Task
	awaited []string // the ids of the jobs and tasks that later phases need to succeed
}

func (s *submission) path(names ...string) string {
	return filepath.Join(s.options.Out, slurmFolder, filepath.Join(names...))
}

func (s *submission) tell(format string, args ...any) {
	if notify := s.options.Notify; notify != nil {
		notify(fmt.Sprintf(format, args...))
	}
}

// check finds what would fail every task, before any waits in the queue.
func (s *submission) check(ctx context.Context) (err error) {
	if err := s.tasks.shards.experiment.Check(ctx, s.options); err != nil {
		return err
	}
	s.largest, err = slurm.LargestArray(ctx)
	if err != nil {
		return err
	}
	if err := folders.Mark(s.options.Out); err != nil {
		return err
	}
	// The cache may be on this host's own disk, which the others reach over the network.
	if !s.options.Offline {
		err = cache.Share(s.options.Cache, func(notice string) { s.tell("%s", notice) })
	}
	return errors.Join(err, os.MkdirAll(s.path(logsFolder), 0o777), os.MkdirAll(s.path(jobsFolder), 0o777))
}

// readQueue finds the folder's tasks by the names of their jobs, which were
// written down before submitting. So none is lost if that was interrupted.
func (s *submission) readQueue(ctx context.Context) error {
	entries, err := os.ReadDir(s.path(jobsFolder))
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	tasks, err := slurm.Queued(ctx, names)
	if err != nil {
		return err
	}
	files := map[string]*jobFile{}
	var foreign []string
	for _, task := range tasks {
		file := files[task.JobName]
		if file == nil {
			file, err = readJobFile(s.path(jobsFolder, task.JobName+".json"))
			if err != nil {
				return err
			}
			files[task.JobName] = file
		}
		if file.Digest != s.tasks.digest || task.Index >= len(file.Tasks) {
			foreign = lists.AppendNew(foreign, task.JobID)
			continue
		}
		if s.queued[file.Phase] == nil {
			s.queued[file.Phase] = map[int]slurm.Task{}
		}
		s.queued[file.Phase][file.Tasks[task.Index]] = task
	}
	if foreign != nil {
		return fault.Inputf("%s has jobs in the queue from another config, other data or other flags: "+
			`wait for them, end them with "scancel %s", or choose another folder with --out`, s.options.Out, strings.Join(foreign, " "))
	}
	for _, name := range names {
		if files[name] == nil {
			_ = os.Remove(s.path(jobsFolder, name+".json")) // its job has ended
		}
	}
	return nil
}

func (s *submission) submit(ctx context.Context) error {
	if err := s.submitShared(ctx, preparePhase, []phase{trainPhase, cellsPhase}); err != nil {
		return err
	}
	if err := s.submitShared(ctx, trainPhase, []phase{cellsPhase}); err != nil {
		return err
	}
	tasks := s.unqueued(cellsPhase, s.shards)
	if len(tasks) > 0 { // the merge must wait for these too
		if err := s.withdraw(ctx, mergePhase); err != nil {
			return err
		}
	}
	ids, err := s.submitPhase(ctx, cellsPhase, tasks, slurm.Job{Resources: slurm.ForCells(s.tasks.grid.Slurm), AfterSuccess: s.awaited})
	if err != nil {
		return err
	}
	_, err = s.submitPhase(ctx, mergePhase, s.unqueued(mergePhase, []int{1}), slurm.Job{
		Resources: slurm.ForMerging(s.tasks.grid.Slurm), AfterEnd: append(s.jobIDs(cellsPhase), ids...),
	})
	return err
}

// submitShared submits the unfinished tasks of a phase that prepares or trains.
func (s *submission) submitShared(ctx context.Context, p phase, later []phase) error {
	tasks := s.unqueued(p, s.tasks.unfinishedSharedTasks(p, s.shards))
	for _, next := range later {
		if slices.ContainsFunc(slices.Collect(maps.Values(s.queued[next])), func(task slurm.Task) bool { return !task.Blocked }) {
			tasks = nil // a later phase has begun, and its tasks do whatever is still lacking
		}
	}
	if len(tasks) > 0 { // what waits for a task that has failed would never start
		if err := s.withdraw(ctx, append(later, mergePhase)...); err != nil {
			return err
		}
	}
	for _, task := range tasks {
		_ = os.Remove(s.tasks.outputOf(p, task)) // the outcome of its last try
	}
	ids, err := s.submitPhase(ctx, p, tasks, slurm.Job{Resources: slurm.ForPreparing(s.tasks.grid.Slurm), AfterSuccess: s.awaited})
	s.awaited = append(s.awaited, ids...)
	for _, task := range slices.Sorted(maps.Keys(s.queued[p])) {
		s.awaited = append(s.awaited, s.queued[p][task].ID)
	}
	return err
}

func (s *submission) unqueued(p phase, tasks []int) []int {
	return slices.DeleteFunc(slices.Clone(tasks), func(task int) bool { return s.queued[p][task].ID != "" })
}

// jobIDs returns those of the jobs that a phase had in the queue.
func (s *submission) jobIDs(p phase) (ids []string) {
	for _, task := range s.queued[p] {
		ids = lists.AppendNew(ids, task.JobID)
	}
	slices.Sort(ids)
	return ids
}

// withdraw cancels the queued jobs of some phases, none of which has begun.
func (s *submission) withdraw(ctx context.Context, phases ...phase) error {
	var ids []string
	for _, p := range slices.Backward(phases) { // the merge goes first, or the others' end would start it
		ids = append(ids, s.jobIDs(p)...)
		delete(s.queued, p)
	}
	return slurm.Cancel(ctx, ids)
}

// submitPhase queues tasks in as few arrays as the cluster allows, and returns the jobs' ids.
func (s *submission) submitPhase(ctx context.Context, p phase, tasks []int, job slurm.Job) (ids []string, err error) {
	file := jobFile{
		Format: results.Format, Digest: s.tasks.digest, Phase: p, Config: s.tasks.grid.Path, Options: s.tasks.grid.Options,
		Out: s.options.Out, Cache: s.options.Cache, Stages: s.options.Stages, Offline: s.options.Offline,
		Shards: s.shards, Budget: s.options.Budget, Peers: tasks, Batch: rand.Text(), Note: s.options.Note,
	}
	file.Options.Text = s.tasks.grid.Text
	job.Parallel, job.Logs = s.tasks.grid.Slurm.Int("parallel"), s.path(logsFolder)
	defer func() { s.announce(p, len(tasks), ids, err) }()

	for chunk := range slices.Chunk(tasks, s.largest) {
		file.Tasks = chunk
		job.Name, job.Tasks = fmt.Sprintf("claimgrid-%s-%s", p, strings.ToLower(rand.Text()[:8])), len(file.Tasks)
		path := s.path(jobsFolder, job.Name+".json")
		job.Command = append(slices.Clone(s.command), path)
		if job.Parallel > 0 && p != mergePhase { // Slurm holds the limit only within one array
			job.AfterEnd = append(s.jobIDs(p), ids[max(0, len(ids)-1):]...)
		}
		if err := writeJSON(path, file); err != nil {
			return ids, err
		}
		id, err := slurm.Submit(ctx, job)
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// announce tells the user how a phase stands, and which of its tasks have just been submitted.
func (s *submission) announce(p phase, submitted int, ids []string, err error) {
	jobs := func(ids []string) string {
		return english.PluralWord(len(ids), "job", "") + " " + lists.FirstFew(ids, mostListed)
	}
	var parts []string
	if done := s.tasks.shards.count - len(s.shards); p == cellsPhase && done > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d tasks finished", done, s.tasks.shards.count))
	}
	if n := len(s.queued[p]); n > 0 {
		parts = append(parts, fmt.Sprintf("%s still queued or running in %s", english.Plural(n, "task", ""), jobs(s.jobIDs(p))))
	}
	if len(ids) > 0 && err != nil {
		parts = append(parts, "some tasks submitted as "+jobs(ids))
	} else if len(ids) > 0 {
		parts = append(parts, fmt.Sprintf("%s submitted as %s", english.Plural(submitted, "task", ""), jobs(ids)))
	}
	if parts != nil {
		s.tell("%s: %s", p, strings.Join(parts, "; "))
	}
}
