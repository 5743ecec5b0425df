package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/rehearsal"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// A workspace is what the jobs of one run share.
type workspace struct {
	env     runners.Env
	trainer *training.Trainer
	shared  *trace.Trace // of the stages, which belong to no item

	ctx  context.Context
	note func(message string) // tells the user how slow work goes

	earlierReaders map[string][]*split // of run files, by checksum

	planning bool   // no model is called, and data may be absent
	skipped  []*job // in a plan, for want of a file

	live      bool // the steps of datasets are run, and not just checked
	rows      map[rowsKey]*splitRows
	trainings map[string]*runners.Training
}

func (e *Experiment) newWorkspace(ctx context.Context, options RunOptions) *workspace {
	ctx, shared := trace.Start(ctx)
	stored := cmp.Or(options.Stages, filepath.Join(options.Cache, "stages"))
	graph := stages.NewGraph(ctx, stored)
	options.Models.Cache, options.Models.Offline, options.Models.Budget = options.Cache, options.Offline, options.Budget
	options.Models.Dir = cmp.Or(options.Models.Dir, e.files.configDir)
	options.Models.Repeated = options.Offline && e.options.Repeat != nil
	hub := models.NewHub(training.Guard(e.registry.Providers), options.Models)
	w := &workspace{
		env: runners.Env{Env: retrievers.NewEnv(e.registry.Retrievers, graph, hub)}, shared: shared, ctx: ctx, note: options.Training,
		rows: map[rowsKey]*splitRows{}, trainings: map[string]*runners.Training{},
	}
	w.earlierReaders = e.earlierReaders(options.Out)
	if w.note == nil {
		w.note = func(string) {}
	}
	w.trainer = training.NewTrainer(graph, hub, e.registry.Providers, training.Options{
		Stages: stored, Jobs: filepath.Join(options.Cache, "jobs"),
		Budgeted: options.Budget != nil, Progress: options.Training,
	})
	for _, def := range e.registry.Retrievers {
		if def.Cosine {
			w.env.Cosine = append(w.env.Cosine, def.Name)
		}
	}
	return w
}

// close ends the shared work. Only then may its trace be read.
func (w *workspace) close() error {
	return errors.Join(w.env.Stages.Close(), w.env.Models.Close())
}

// A pass is a job that is ready to run.
type pass struct {
	*job
	items   []datasets.Item
	folds   []int // of each item, from 1; nil without cross-validation
	labels  []string
	metrics []metrics.Metric // none if the split has no gold
	runner  runners.Method
	checks  []check
	lent    []lentRows       // all that its method was given to learn from
	seen    map[string]bool  // by item id, whether its gold is a training item's too; nil if unknown
	models  []*settings.Spec // all that it may call
	derived []*training.Derived
	caveats []string // for each of its cells

	draft      bool  // some of its rows have yet to go through their dataset's steps
	unready    error // why some are stand-ins, after the steps
	unprepared bool  // its own items are among them
}

// prepare loads the data and builds the method of every chosen job. It reports
// all that is wrong at once, and notes what is merely odd in e.warnings. It
// spends nothing, so the rows of a dataset with steps are drafts until complete.
func (e *Experiment) prepare(w *workspace) ([]*pass, error) {
	var passes []*pass
	var faults []string
	for _, j := range e.jobs {
		if !j.chosen {
			continue
		}
		p, err := e.preparePass(w, j)
		switch {
		case err == nil:
			passes = append(passes, p)
		case w.planning && errors.As(err, new(absentError)):
			w.skipped = append(w.skipped, j)
		case fault.EndsRun(err) && !fault.IsInput(err):
			return nil, err
		default:
			faults = lists.AppendNew(faults, e.inputError(err).Error())
		}
	}
	if len(faults) > 0 {
		return nil, fault.Inputf("%s", strings.Join(faults, "\n"))
	}
	for _, warning := range w.env.Models.Warnings() {
		e.warn("%s", warning)
	}
	return passes, nil
}

// complete runs the steps of the datasets that the passes read, and builds
// those passes again on what comes out. A pass with no rows left is dropped.
func (e *Experiment) complete(w *workspace, passes []*pass) ([]*pass, error) {
	if !slices.ContainsFunc(passes, func(p *pass) bool { return p.draft }) {
		return passes, nil
	}
	w.live = true
	var completed []*pass
	for _, p := range passes {
		if p.draft {
			again, err := e.preparePass(w, p.job)
			if w.ctx.Err() != nil {
				return nil, context.Cause(w.ctx)
			} else if errors.Is(err, errNoRowsLeft) {
				e.warn("%v: %v, so it has no cells", p.split, errNoRowsLeft)
				p.chosen = false
				continue
			} else if fault.EndsRun(err) && !fault.IsInput(err) {
				return nil, err
			} else if err != nil {
				return nil, e.inputError(err)
			}
			p = again
			p.await(w.planning)
		}
		completed = append(completed, p)
	}
	return completed, checkDeployments(w.ctx, completed)
}

// await keeps a pass whose rows are not all prepared from calling any model.
// Its items fail, but in a plan they go on with stand-ins, to count the calls.
func (p *pass) await(planning bool) {
	if p.unready == nil {
		return
	}
	method := p.runner
	if planning = planning && models.StatusOf(p.unready) == models.NotCached; !planning {
		p.derived, p.caveats = nil, nil
	}
	p.runner = runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
		if !planning {
			return nil, p.unready
		}
		trace.Guess(ctx)
		return method.Predict(rehearsal.WithStandIns(ctx), in)
	})
}

func (e *Experiment) preparePass(w *workspace, j *job) (*pass, error) {
	p := &pass{job: j}
	if err := cmp.Or(j.carried, e.carriedFrom(w.earlierReaders, j)); err != nil {
		return nil, fmt.Errorf("system %q: %w", j.system, err)
	}
	if err := e.checkDatasetKeys(j); err != nil {
		return nil, fmt.Errorf("system %q: %w", j.system, err)
	}
	if err := retrievers.CheckLanguage(j.spec, j.dataset.language); err != nil {
		return nil, fmt.Errorf("system %q on dataset %q: %w", j.system, j.dataset.name, err)
	}
	limit := e.options.Limit
	if j.split.folds() > 0 { // any row may be learnt from
		limit = 0
	}
	split, err := e.rowsOf(w, p, j.split, limit)
	if err != nil {
		return nil, err
	} else if split.emptied {
		return nil, errNoRowsLeft
	}
	p.items, p.labels, p.unprepared = split.Items, split.Labels, split.unready != nil
	if train := j.dataset.split(trainSplit); len(p.labels) == 0 && !split.HasGold && train != nil {
		if loaded, err := train.load(); err == nil { // a file without gold may not show its labels
			p.labels = loaded.Labels
		}
	}
	if split.HasGold {
		if p.metrics, err = e.metricsOf(p); err != nil {
			return nil, fmt.Errorf("dataset %q: %w", j.dataset.name, err)
		}
		if predicts := j.method.Predicts; predicts != nil {
			p.metrics = slices.DeleteFunc(p.metrics, func(m metrics.Metric) bool { return !slices.Contains(predicts(j.spec), m.Kind) })
		}
		if err := e.keepScorable(p); err != nil {
			return nil, err
		}
	} else {
		e.warn("dataset %q has no gold for split %s: its predictions are stored but not scored", j.dataset.name, j.split.name)
	}

	err = e.buildPass(w, p, split)
	if inSplit, ok := errors.AsType[splitError](err); ok {
		return nil, inSplit
	} else if err != nil {
		return nil, fmt.Errorf("system %q: %w", j.system, err)
	}
	if p.draft { // it was built to be checked
		p.runner = runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
			return nil, fault.Fatal(errors.New("a method was run before its data was prepared"))
		})
	}
	if len(p.models) > 0 && languages.IsUnknownCode(j.dataset.language) {
		e.warn("dataset %q: %q is no language code that claimgrid knows, and a prompt would show it as it is: give a code such as deu, or the language's name",
			j.dataset.name, j.dataset.language)
	}
	return p, nil
}

// buildPass checks the files that a pass's system reads, and builds its method: once, or for each fold.
func (e *Experiment) buildPass(w *workspace, p *pass, split *splitRows) error {
	if err := e.files.check(p.spec); err != nil {
		return err
	}
	if err := e.checkRunFiles(w, p.job); err != nil {
		return err
	}
	if split.folds != nil {
		return e.buildFolds(w, p, split)
	}
	return (&tutor{Experiment: e, w: w, pass: p}).build()
}

func (e *Experiment) warn(format string, args ...any) {
	e.warnings = lists.AppendNew(e.warnings, fmt.Sprintf(format, args...))
}

// metricsOf returns the experiment's metrics for a pass. The defaults follow all of its split's file, whatever part is run.
func (e *Experiment) metricsOf(p *pass) ([]metrics.Metric, error) {
	loaded, err := p.split.load()
	if err != nil {
		return nil, err
	}
	return e.parseOr(tasks.MetricsFor(e.task, p.labels, loaded.Items), metrics.Options{
		Labels: p.labels, Language: p.dataset.language, Depth: p.split.format.Depth,
		Ranked: finalDepth(p.spec), IDsAgree: sync.OnceValue(p.idsAgree),
	})
}

// parseOr returns the metrics that the config names, or else the defaults.
func (e *Experiment) parseOr(defaults []string, options metrics.Options) ([]metrics.Metric, error) {
	names := slices.DeleteFunc(slices.Clone(e.metrics), e.isCheck)
	if len(e.metrics) == 0 {
		names = defaults
	}
	parsed, err := metrics.Parse(e.registry.Metrics, names, options)
	if err != nil {
		return nil, fmt.Errorf(`key "metrics": %w`, err)
	}
	for _, metric := range parsed {
		if kinds := tasks.MetricKinds(e.task); kinds != nil && !slices.Contains(kinds, metric.Kind) {
			return nil, fmt.Errorf(`key "metrics": %s scores a %s, which the task %s does not predict`, metric.Name, metric.Kind, e.task)
		}
	}
	return parsed, nil
}
